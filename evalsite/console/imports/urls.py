from django.urls import path

from evalsite.console.imports import views

urlpatterns = [
    path("judgments/upload/", views.upload, name="upload-judgments"),
    path("judgments/<str:name>/export.zip", views.folder, name="import-export"),
]
