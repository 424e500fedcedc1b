from django.urls import path

from evalsite.recruiting import views

urlpatterns = [
    path("r/<str:key>/", views.posting_page, name="posting-page"),
    path("api/recruit/join/", views.join),
    path("api/withdraw/", views.withdraw),
]
