from django.urls import path

from evalsite.recruiting import views

urlpatterns = [
    path("r/<str:key>/", views.posting_page, name="posting-page"),
]
