"""Models of scripts without spaces. The texts are model-translated."""

import json

import pytest
import torch

from generators.manifest import read_manifest
from generators.models.speaker import EOS
from generators.tokens import length_for
from generators.vocabulary import FIRST_WORD, Vocabulary, common_words
from tests.generators.world import examples, fit, said, tiny

SIDES = {"left": "左边的", "right": "右边的"}


def chinese(count, seed=0):
    made = examples(count, seed, categories=("猫", "狗"), wording=["{side}"])
    return [each._replace(references=[SIDES[each.references[0]] + each.target.category]) for each in made]


def test_a_model_learns_chinese_by_character_and_writes_it_without_spaces(tmp_path):
    settings = tiny(epochs=25, width=32, learning_rate=0.02, dropout=0, decay=1, average=0)
    summary = fit(tmp_path / "model", settings, chinese(64), chinese(16, 1))
    assert set(read_manifest(tmp_path / "model").words) == set("左右边的猫狗")
    assert said(tmp_path / "model", chinese(8, 2)) == {each.id: each.references for each in chinese(8, 2)}
    assert summary["validation_cider"] == pytest.approx(10)


@pytest.mark.parametrize("text", ["穿polo shirt的第2个人", "ผู้ชายสีน้ำเงิน", "སྤོ་ལོ་དམར་པོ", "man 's hat"])
def test_a_vocabulary_writes_a_reference_as_it_was(text):
    vocabulary = Vocabulary(common_words([text], 1))
    assert vocabulary.texts(torch.tensor([[vocabulary.numbers(text, 50)]])) == [[text]]


def test_a_model_that_learnt_whole_runs_keeps_them_in_fine_tuning_and_speaking(tmp_path):
    fit(tmp_path / "first", first := tiny(), examples(32, wording=["{side} {category}"]))
    stored = json.loads((path := tmp_path / "first/model.json").read_bytes())
    del stored["by_character"]
    path.write_text(json.dumps(stored | {"words": (words := ["左边", "右边", "小猫", "小狗"])}))
    fit(tmp_path / "tuned", tiny(first, epochs=1), chinese(8), start=tmp_path / "first")
    vocabulary = Vocabulary.of(read_manifest(tmp_path / "tuned"))
    assert vocabulary.numbers("左边 小猫", 5) == [FIRST_WORD, FIRST_WORD + 2, EOS]
    [texts] = said(tmp_path / "first", examples(1), "sample", 20).values()
    assert {word for text in texts for word in text.split()} == set(words)


@pytest.mark.parametrize(
    ("word", "times", "length"), [("word ", 40, 15), ("人", 4, 15), ("人", 40, 40), ("人", 900, 200)]
)
def test_the_length_limit_grows_only_for_references_that_go_by_character(word, times, length):
    assert length_for(["man", word * times], 15) == length
