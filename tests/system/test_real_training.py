"""Default settings must suit real references, which drawn scenes cannot show."""

import zipfile

import pytest

from benchmarks.training_data import unc_examples
from generators.settings import resolve
from tests.generators.world import fit


@pytest.mark.realdata
def test_the_attention_lstm_learns_refcoco_about_as_fast_as_the_plain_one(data, tmp_path):
    with zipfile.ZipFile(data / "text/full-unc-layout/refcoco.zip") as archive:
        archive.extractall(tmp_path)
    splits = unc_examples(tmp_path / "refcoco")
    training, validation = splits["train"][::2], splits["val"][:1000]
    cider = {}
    for arch in ("lstm", "lstm-att"):
        settings = resolve({"arch": arch, "features": "geometry", "epochs": 1}, targets=len(training))
        cider[arch] = fit(tmp_path / arch, settings, training, validation)["validation_cider"]
    assert cider["lstm"] > 0.4
    assert cider["lstm-att"] > 0.7 * cider["lstm"]
