"""The real SigLIP, against the scores that Transformers' own processor and model give in float32."""

import pytest
import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

from generators.examples import Example, Thing
from generators.features.extraction import Workplace
from generators.listeners.siglip import MODEL, REVISION, Siglip
from generators.observer import Observer


def test_crops_score_as_in_the_published_pipeline_and_are_embedded_once(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)  # It may need downloading.
    picture, texts = Image.new("RGB", (200, 60), "red"), ["A RED wall", "blue " * 200]
    picture.paste("blue", (100, 0, 200, 60))
    picture.save(tmp_path / "walls.png")
    red, blue = Thing("wall", (0, 0, 110, 60)), Thing("wall", (90, 0, 110, 60))
    examples = [Example("1", "walls.png", 200, 60, blue, [red], texts)]
    place = Workplace(tmp_path, lambda name: (tmp_path / name).open("rb"), torch.device("cpu"), Observer())
    ours = torch.stack(Siglip(place).scores(examples))

    crops = [picture.crop((0, 0, 110, 60)), picture.crop((90, 0, 200, 60))]
    processor = AutoProcessor.from_pretrained(MODEL, revision=REVISION)
    inputs = processor(text=texts, images=crops, padding="max_length", truncation=True, return_tensors="pt")
    with torch.no_grad():
        theirs = AutoModel.from_pretrained(MODEL, revision=REVISION)(**inputs)
    expected = 100 * theirs.text_embeds @ theirs.image_embeds.T
    assert ours.numpy() == pytest.approx(expected.numpy(), abs=0.3)
    assert ours.argmax(1).tolist() == [0, 1]

    (tmp_path / "walls.png").unlink()
    assert torch.equal(torch.stack(Siglip(place).scores(examples)), ours)
