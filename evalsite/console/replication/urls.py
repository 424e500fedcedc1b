from django.urls import path

from evalsite.console.replication import views

urlpatterns = [path("side-by-side/", views.side_by_side, name="beside")]
