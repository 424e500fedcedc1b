from django.urls import path

from evalsite.console.results.views import exports, stimuli, write_up

urlpatterns = [
    path("studies/<str:name>/stimuli/", stimuli.page, name="stimuli"),
    path("studies/<str:name>/export.zip", exports.folder, name="export"),
    path("studies/<str:name>/export/<slug:part>.<slug:format>", exports.file, name="export-file"),
    path("studies/<str:name>/write-up/", write_up.page, name="write-up"),
    path("studies/<str:name>/write-up.<slug:format>", write_up.file, name="write-up-file"),
]
