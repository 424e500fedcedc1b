from django.urls import path

from evalsite.console.planner import views

urlpatterns = [path("planner/", views.planner, name="planner")]
