from django.urls import path

from evalsite.console.imports import views

urlpatterns = [
    path("judgments/upload/", views.upload, name="upload-judgments"),
    path("judgments/<str:name>/report/", views.page, name="import-report"),
    path("judgments/<str:name>/report/<slug:part>.<slug:format>", views.file, name="import-report-file"),
    path("judgments/<str:name>/export.zip", views.folder, name="import-export"),
]
