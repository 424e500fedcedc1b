from evalsite.storage.caches import Cache


def test_a_value_whose_class_an_upgrade_has_moved_counts_as_missing(settings, tmp_path):
    settings.HOME = tmp_path
    cache = Cache("reports", 60)
    cache.folder.mkdir(parents=True)
    (cache.folder / "module").write_bytes(b"cevalsite.reports.keeping\nResults\n.")
    (cache.folder / "name").write_bytes(b"cevalsite.errors\nGone\n.")
    assert [cache.get("module"), cache.get("name")] == [None, None]
