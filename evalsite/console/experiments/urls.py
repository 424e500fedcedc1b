from django.urls import include, path

from evalsite.console.experiments.views import editor, progress, results

of_one = [
    path("", progress.page, name="experiment"),
    path("steps/", progress.steps, name="experiment-steps"),
    path("resume/", progress.resume, name="resume-experiment"),
    path("cancel/", progress.cancel, name="cancel-experiment"),
    path("edit/", editor.edit, name="edit-experiment"),
    path("results/", results.page, name="experiment-results"),
    path("results/<slug:part>.<slug:format>", results.file, name="experiment-results-file"),
    path("write-up/", results.write_up, name="experiment-write-up"),
    path("write-up.<slug:format>", results.write_up_file, name="experiment-write-up-file"),
    path("file/", results.source, name="experiment-file"),
    path("experiment.toml", results.source_file, name="experiment-toml"),
    path("experiment.zip", results.folder, name="experiment-zip"),
]
urlpatterns = [
    path("experiments/", progress.listing, name="experiments"),
    path("experiments/new/", editor.new, name="new-experiment"),
    path("experiments/edit/", editor.edit, name="write-experiment"),
    path("experiments/<int:key>/", include(of_one)),
]
