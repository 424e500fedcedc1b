import json

from tests.samples import write_outputs, write_unc


def test_a_dataset_and_outputs_go_in_and_out(installation, tmp_path):
    folder = write_unc(tmp_path, pictures=2)
    min(tmp_path.rglob("*.jpg")).unlink()
    imported = installation.run("import_dataset", "blocks", folder)
    assert imported.stdout.splitlines()[-1].split() == ["testA", "2", "4", "8"]
    assert "COCO_train2014_000000001000.jpg was not found" in imported.stderr

    path = write_outputs(tmp_path / "out.json", [(0, "café"), (1, "blue"), (1, "blue")])
    assert "2 (50%)" in installation.run("import_outputs", "blocks", "ours", path).stdout
    exported = installation.run("export_outputs", "blocks", "ours").stdout
    assert json.loads(exported) == json.loads(path.read_text())

    refused = installation.run("import_outputs", "block", "ours", path, ok=False)
    assert "Choose from: blocks" in refused.stderr
