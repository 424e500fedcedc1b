from django.urls import path

from evalsite.console.data import browsing, downloading, fetching, overview, uploading

urlpatterns = [
    path("datasets/", overview.datasets, name="datasets"),
    path("datasets/<int:key>/", overview.dataset, name="dataset"),
    path("datasets/<int:key>/browse/", browsing.browse, name="browse"),
    path("datasets/<int:key>/outputs.json", downloading.outputs, name="download-outputs"),
    path("datasets/<int:key>/pack/", downloading.pack, name="pack-dataset"),
    path("datasets/<int:key>/fetch/", fetching.fetch, name="fetch-pictures"),
    # Only addresses that start with one of asgi.TRANSFER_PATHS can stream.
    path("datasets/upload/", uploading.dataset, name="upload-dataset"),
    path("datasets/upload/<int:key>/", uploading.outputs, name="upload-outputs"),
    path("datasets/download/<int:key>.zip", downloading.packed, name="download-dataset"),
]
