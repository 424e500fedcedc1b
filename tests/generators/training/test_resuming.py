import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from generators import checkpoints
from generators.errors import GeneratorError
from generators.history import read_history
from generators.locks import locked
from generators.training import run
from tests.generators.world import Listener, Stopped, examples, fit, said, tiny


def figures(folder):
    return [epoch | {"seconds": 0} for epoch in read_history(folder)]


def tensor_files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.safetensors")}


@pytest.mark.parametrize(
    ("arch", "objective"), [("lstm", "cross-entropy"), ("transformer", "cross-entropy"), ("lstm-att", "scst")]
)
def test_training_stopped_again_and_again_ends_with_the_same_bytes(tmp_path, arch, objective):
    settings, start = tiny(arch=arch), None
    if objective != "cross-entropy":
        fit(start := tmp_path / "first", settings)
        settings = tiny(settings, objective=objective)
    expected = fit(tmp_path / "whole", settings, start=start)
    for stop_at in (2, 3, 1, 3):
        with pytest.raises(Stopped):
            fit(tmp_path / "broken", settings, start=start, observer=Listener(stop_at))
    assert fit(tmp_path / "broken", settings, start=start, observer=(listener := Listener())) == expected
    assert len(listener.reports) < 6
    assert figures(tmp_path / "broken") == figures(tmp_path / "whole")
    assert tensor_files(tmp_path / "broken") == tensor_files(tmp_path / "whole")


def test_dying_at_any_write_leaves_a_folder_that_speaks_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "SAVE_EVERY", 0)
    settings = tiny(batch_size=16)
    expected = fit(tmp_path / "whole", settings)
    for fatal in count():
        folder, calls = tmp_path / str(fatal), count()

        def dying(descriptor, calls=calls, fatal=fatal):
            if next(calls) == fatal:
                raise Stopped

        monkeypatch.setattr(os, "fsync", dying)
        try:
            fit(folder, settings)
            break
        except Stopped:
            pass
        if read_history(folder):
            assert said(folder, examples(1))
        assert fit(folder, settings) == expected
        assert tensor_files(folder) == tensor_files(tmp_path / "whole")
    assert fatal > 20


def test_more_epochs_go_on_as_if_they_had_been_asked_for_at_first(tmp_path):
    fit(tmp_path / "raised", tiny(epochs=1))
    done = fit(tmp_path / "raised", tiny(epochs=4))
    assert done == fit(tmp_path / "whole", tiny(epochs=4))
    assert fit(tmp_path / "raised", tiny(epochs=2), observer=(listener := Listener())) == done
    assert listener.reports == []


def test_another_seed_gives_other_weights(tmp_path):
    assert (
        fit(tmp_path / "one", tiny(seed=1))["checkpoint"] != fit(tmp_path / "two", tiny(seed=2))["checkpoint"]
    )


def test_a_folder_refuses_other_settings_data_or_start(tmp_path):
    fit(folder := tmp_path / "model")
    before = tensor_files(folder)
    for change, message in [
        ({"settings": tiny(seed=2)}, "--seed 1, not 2"),
        (
            {"training": examples(32, seed=5), "settings": tiny(epochs=9)},
            "other training or validation targets",
        ),
        ({"start": folder}, "from random weights"),
    ]:
        with pytest.raises(GeneratorError, match=message):
            fit(folder, **change)
    assert tensor_files(folder) == before


def test_a_second_trainer_waits_for_the_first_and_can_be_cancelled_meanwhile(tmp_path):
    folder, listener = tmp_path / "model", Listener(stop_at=1)
    with locked(folder, Listener()), ThreadPoolExecutor() as pool, pytest.raises(Stopped):
        pool.submit(fit, folder, observer=listener).result()
    assert listener.reports == [("Waiting for another process", 0, 1)]
    assert not tensor_files(folder)


def test_a_reader_overtaken_by_training_gets_the_newer_weights(tmp_path, monkeypatch):
    fit(folder := tmp_path / "model", tiny(epochs=1), validation=[])
    read = checkpoints.read_tensors

    def overtaken(*given):
        fit(folder, tiny(epochs=2), validation=[])
        return read(*given)

    monkeypatch.setattr(checkpoints, "read_tensors", overtaken)
    assert checkpoints.read_best(folder)[1].epoch == 2
