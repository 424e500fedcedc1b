from django.urls import path

from evalsite.console.data.views import uploads
from evalsite.console.results.views import report
from evalsite.judgments.models import Import

urlpatterns = [
    path("judgments/upload/", uploads.judgments, name="upload-judgments"),
    path("judgments/<str:name>/export.zip", report.export, {"model": Import}, name="import-export"),
]
