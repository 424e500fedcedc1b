from django.urls import path

from evalsite.console.results.views import listener, report

urlpatterns = [
    path("studies/<str:name>/stimuli/", report.stimuli, name="stimuli"),
    path("studies/<str:name>/listener/", listener.page, name="score-study"),
    path("studies/<str:name>/export.zip", report.export, name="export"),
    path("studies/<str:name>/export/<slug:part>.<slug:format>", report.export_file, name="export-file"),
    path("studies/<str:name>/write-up/", report.write_up, name="write-up"),
    path("studies/<str:name>/write-up.<slug:format>", report.write_up_file, name="write-up-file"),
]
