from django.urls import path

from evalsite.console.reading import exports, stimuli

urlpatterns = [
    path("studies/<str:name>/stimuli/", stimuli.page, name="stimuli"),
    path("studies/<str:name>/export.zip", exports.folder, name="export"),
    path("studies/<str:name>/export/<slug:part>.<slug:format>", exports.file, name="export-file"),
]
