from django.urls import path

from evalsite.console.data.views import browse, downloads, examples, overview, previews, uploads

urlpatterns = [
    path("datasets/", overview.datasets, name="datasets"),
    path("datasets/<int:key>/", overview.dataset, name="dataset"),
    path("datasets/<int:key>/browse/", browse.browse, name="browse"),
    path("datasets/<int:key>/examples/", examples.page, name="examples"),
    path("datasets/<int:key>/examples.<slug:format>", examples.file, name="examples-file"),
    path("datasets/<int:key>/outputs.json", downloads.outputs, name="download-outputs"),
    path("datasets/<int:key>/pack/", downloads.pack, name="pack-dataset"),
    path("datasets/<int:key>/fetch/", downloads.fetch, name="fetch-pictures"),
    path("pictures/<int:key>.jpg", browse.picture, name="dataset-picture"),
    path("upload/<int:key>/", previews.preview, name="upload"),
    # Only addresses that start with one of asgi.TRANSFER_PATHS can stream.
    path("datasets/upload/", uploads.dataset, name="upload-dataset"),
    path("datasets/upload/<int:key>/", uploads.outputs, name="upload-outputs"),
    path("datasets/upload/<int:key>/scores/", uploads.scores, name="upload-scores"),
    path("datasets/upload/replication/", uploads.replica, name="replicate"),
    path("datasets/download/<int:key>.zip", downloads.packed, name="download-dataset"),
]
