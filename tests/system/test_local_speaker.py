"""The speaker `hf:`, on a tiny random model. One file, since importing Transformers takes seconds."""

import json
import shutil
from collections import Counter
from functools import cache
from itertools import product

import httpx2
import pytest
import torch
from django.core.management import call_command
from huggingface_hub import errors
from PIL import Image

from evalsite.corpus.models import Dataset, System
from evalsite.corpus.outputs import export_outputs
from evalsite.errors import InputError
from evalsite.jobs import runner, states
from evalsite.jobs.models import Job
from generators.decoders import parse_decoder
from generators.errors import GeneratorError
from tests.conftest import signed_in
from tests.crowd import import_blocks

END = 1


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    from tests.tiny_vlm import save_model

    return save_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def local():
    from generators.vlm import local

    return local


@pytest.fixture(scope="module")
def model(local, folder):
    loaded = local.LocalModel(folder, torch.device("cpu"))
    assert loaded.model.dtype == torch.float32
    return loaded


@pytest.fixture(scope="module")
def turns(local):
    """Their prompts differ in length, so a batch of them is padded."""
    shown = [("red", (40, 30), "red"), ("the big blue one", (20, 50), "blue"), ("left", (30, 30), "white")]
    return [local.Turn(words, Image.new("RGB", *rest), seed) for seed, (words, *rest) in enumerate(shown)]


def next_logits(model, turn):
    """Give a function from the tokens so far to the next one's logits, by a plain forward pass."""
    given = model.processor(text=f"<image> {turn.prompt} the", images=[turn.picture], return_tensors="pt")

    @cache
    @torch.no_grad()
    def logits(said):
        ids = torch.tensor([[*given["input_ids"][0].tolist(), *said]])
        return model.model(input_ids=ids, pixel_values=given["pixel_values"]).logits[0, -1]

    return logits


def as_reply(model, said):
    finish = "stop" if END in said else "length"
    return model.processor.tokenizer.decode(said, skip_special_tokens=True), finish


def test_greedy_takes_the_likeliest_token_whatever_the_models_own_config_says(model, turns):
    expected = []
    for turn in turns:
        logits, said = next_logits(model, turn), ()
        while len(said) < 6 and END not in said:
            said += (int(logits(said).argmax()),)
        expected.append(as_reply(model, said))
    assert {finish for _, finish in expected} == {"stop", "length"}
    assert [each[0][:2] for each in model.answer(turns, parse_decoder("greedy"), 1, 6)] == expected


@pytest.mark.parametrize("temperature", [1, 4])
def test_a_wide_beam_gives_the_likeliest_texts_with_no_length_penalty(model, turns, temperature):
    logits, tokens = next_logits(model, turns[1]), range(len(model.processor.tokenizer))
    plain = [token for token in tokens if token not in (END, model.model.config.image_token_id)]

    def score(said):
        return sum((logits(said[:at]) / temperature).log_softmax(0)[token] for at, token in enumerate(said))

    best = sorted([(END,), *product(plain, tokens)], key=score, reverse=True)[:5]
    (found,) = model.answer(turns[1:2], parse_decoder(f"beam:width=15,temperature={temperature}"), 5, 2)
    assert [each[:2] for each in found] == [as_reply(model, said) for said in best]


@pytest.mark.parametrize(
    ("spec", "shares"),
    [
        ("sample", [0.1, 0.5, 0.2, 0.2]),
        ("sample:temperature=0.5", [1 / 34, 25 / 34, 4 / 34, 4 / 34]),
        ("top-k:k=2", [0, 5 / 7, 2 / 7, 0]),
        ("nucleus:q=0.5", [0, 1, 0, 0]),
        ("nucleus:q=0.71", [0, 5 / 9, 2 / 9, 2 / 9]),
    ],
)
def test_samplers_draw_in_the_right_shares(local, spec, shares):
    scores = torch.tensor([0.1, 0.5, 0.2, 0.2]).log().repeat(4000, 1)
    drawn = Counter(local.SeededDraw(parse_decoder(spec), range(4000))(None, scores).argmax(1).tolist())
    assert [drawn[token] / 4000 for token in range(4)] == pytest.approx(shares, abs=0.025)
    assert set(drawn) == {token for token in range(4) if shares[token]}


@pytest.mark.parametrize("spec", ["beam", "sample", "top-k:k=3", "nucleus"])
def test_a_text_does_not_depend_on_its_batch(model, turns, spec):
    together = model.answer(turns, parse_decoder(spec), 3, 6)
    assert together == [model.answer([each], parse_decoder(spec), 3, 6)[0] for each in turns]
    assert len({reply for replies in together for reply in replies}) > 3


@pytest.fixture
def generate(transactional_db, tmp_path, folder, settings):
    settings.HOME = tmp_path
    import_blocks(tmp_path, 2)

    def run(*words, speaker=f"hf:{folder}", system="ours"):
        usual = ["--split", "testA", "--system", system, "--decoder", "sample", "--n", "2"]
        return call_command("generate", "blocks", speaker, *usual[: 4 if "--decoder" in words else 8], *words)

    return run


def texts(system):
    return [row["sent"] for row in export_outputs("blocks", system)]


def test_the_command_and_the_page_store_the_same_system(generate, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder.parent)
    assert "Replies: 8, with 0 refused" in generate(speaker=f"hf:./{folder.name}")
    shutil.rmtree(tmp_path / "replies")
    typed = {"model": str(folder), "dataset": Dataset.objects.get().pk, "split": "testA", "system": "page"}
    signed_in("researcher").post("/models/with/hf/", typed | {"decoder": "sample", "n": 2, "batch_size": 1})
    runner.run(states.claim(states.waiting(needs_torch=True).get().pk, foreground=False))
    origin = System.objects.get(name="ours").origin
    assert (texts("page"), System.objects.get(name="page").origin) == (texts("ours"), origin)
    assert (origin["speaker"], origin["revision"][:7]) == (f"hf:{folder}", "sha256:")
    generate("--seed", "2", system="other")
    assert texts("other") != texts("ours")


def test_cut_off_replies_are_counted_and_stored_empty(generate):
    generate("--max-tokens", "4", "--decoder", "sample", "--n", "10")
    tally = System.objects.get(name="ours").origin["tallies"]["testA"]
    assert tally["cut_off"] > 0
    assert texts("ours").count("") == tally["cut_off"] + tally["empty"]


def test_a_full_memory_halves_the_batch_and_a_failed_job_resumes(generate, local, monkeypatch, tmp_path):
    sizes, answer = [], local.LocalModel.answer

    def flaky(self, turns, *rest):
        sizes.append(len(turns))
        if len(turns) > 2:
            raise torch.OutOfMemoryError
        if len(sizes) == 3:
            raise GeneratorError("The power went.")
        return answer(self, turns, *rest)

    generate(system="unhindered")
    shutil.rmtree(tmp_path / "replies")
    monkeypatch.setattr(local.LocalModel, "answer", flaky)
    with pytest.raises(InputError, match="The power went"):
        generate("--batch-size", "4")
    generate("--batch-size", "4")
    assert (sizes, texts("ours")) == ([4, 2, 2, 2], texts("unhindered"))


@pytest.mark.parametrize(
    ("speaker", "words", "said"),
    [
        ("hf:smol", [], "hf:OWNER/MODEL"),
        ("hf:a/b", ["--decoder", "diverse-beam"], "diverse-beam"),
        ("hf:a/b", ["--tiles", "many"], "--tiles must be off or on"),
        ("hf:a/b", ["--batch-size", "0"], "--batch-size must be a whole number"),
        ("hf:/a/b", ["--revision", "main"], "not a folder"),
    ],
)
def test_a_bad_request_stores_no_job(generate, speaker, words, said):
    with pytest.raises(InputError, match=said):
        generate(*words, speaker=speaker)
    assert not Job.objects.exists()


def test_without_the_extra_the_message_says_how_to_add_it(generate, monkeypatch):
    monkeypatch.setattr("evalsite.jobs.speakers.local.has_transformers", lambda: False)
    with pytest.raises(InputError, match=r"To add the extra \[transformers\], run: .*sentencepiece"):
        generate()


def changed_copy(folder, tmp_path, **config):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | config))
    return copy


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("llama", "cannot write about a picture"),
        ("homemade", "own code is never run"),
        ("idefics3", "no safet"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused(folder, tmp_path, kind, said):
    from generators.vlm.hub import find_files

    copy = changed_copy(folder, tmp_path, model_type=kind)
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    with pytest.raises(GeneratorError, match=said):
        find_files(str(copy))


def test_code_that_a_config_names_is_not_loaded(local, folder, tmp_path):
    own = {"AutoModelForImageTextToText": "own.Model", "AutoConfig": "own.Config"}
    copy = changed_copy(folder, tmp_path, auto_map=own, attn_implementation="own", _attn_implementation="own")
    (copy / "own.py").write_text("raise SystemExit")
    assert local.LocalModel(copy, torch.device("cpu")).model.config._attn_implementation == "sdpa"


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (errors.GatedRepoError, "a/b is gated"),
        (errors.RepositoryNotFoundError, "has no model a/b"),
        (errors.RevisionNotFoundError, "has no revision 'v2'"),
    ],
)
def test_the_hubs_refusals_are_explained(monkeypatch, error, said):
    from generators.vlm import hub

    def refuse(*_, **__):
        raise error("No.", response=httpx2.Response(404, request=httpx2.Request("GET", "http://127.0.0.1")))

    monkeypatch.setattr(hub, "hf_hub_download", refuse)
    with pytest.raises(GeneratorError, match=said):
        hub.find_files("a/b", "v2")
