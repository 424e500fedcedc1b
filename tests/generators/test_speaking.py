import hashlib
import json
import shutil

import pytest

from generators.decoders import TABLE_8
from generators.errors import GeneratorError
from generators.inference import speak
from generators.models.lstm import LstmSpeaker
from tests.generators.world import examples, fit, said, workplace


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    fit(folder := tmp_path_factory.mktemp("speaking") / "model")
    return folder


def test_what_is_drawn_depends_on_the_seed_and_the_target_but_not_on_its_company(model):
    targets = examples(70, seed=2)
    together = said(model, targets, "sample", 3)
    assert said(model, targets[::-7], "sample", 3) == {each.id: together[each.id] for each in targets[::-7]}
    assert said(model, targets, "sample", 3, seed=2) != together
    assert len({tuple(texts) for texts in together.values()}) > 35


def test_a_sweep_encodes_once_and_equals_its_decoders_run_alone(model, monkeypatch):
    targets, calls, encode = examples(4, seed=2), [], LstmSpeaker.encode
    monkeypatch.setattr(LstmSpeaker, "encode", lambda *given: calls.append(1) or encode(*given))
    spoken = speak(model, targets, TABLE_8, workplace(model), n=5, seed=1)
    assert len(calls) == 1
    assert spoken.sets == [said(model, targets, str(decoder), 5) for decoder in TABLE_8]
    [weights] = model.glob("weights-*.safetensors")
    assert spoken.origin["checkpoint"] == hashlib.sha256(weights.read_bytes()).hexdigest()


def test_another_datasets_categories_and_odd_boxes_are_described(model):
    [plain] = examples(1, categories=["okapi"])
    speck = plain._replace(id="speck", target=plain.target._replace(box=(1e6, -5, 0, 0)), references=())
    sets = said(model, [plain, speck])
    assert all(
        text and set(text.split()) <= {"cat", "dog", "on", "left", "right"} for [text] in sets.values()
    )
    assert list(sets) == [plain.id, "speck"]
    assert said(model, []) == {}


@pytest.mark.parametrize(
    ("pattern", "content", "message"),
    [
        ("weights-*", "", "damaged"),
        ("weights-*", None, "missing"),
        ("model.json", "[", "damaged"),
        ("model.json", json.dumps({"format": 99}), "format 99"),
        ("model.json", None, "no model here"),
    ],
)
def test_a_spoilt_folder_is_explained(model, tmp_path, pattern, content, message):
    [path] = shutil.copytree(model, tmp_path / "copy").glob(pattern)
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(GeneratorError, match=message):
        said(tmp_path / "copy", examples(1))
