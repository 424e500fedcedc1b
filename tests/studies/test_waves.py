"""Extending a study by further waves."""

import random
from collections import Counter

import pytest

from evalsite.audit.models import Action
from evalsite.corpus.models import Expression, System
from evalsite.corpus.withdrawal import erase_expressions
from evalsite.crowd import lifecycle
from evalsite.errors import InputError
from evalsite.inventory.systems import find_systems
from evalsite.reports.collect import collect
from evalsite.reports.waves import waves_of
from evalsite.studies.models import Slot, Stimulus, Study, Trial
from evalsite.studies.simulation.crowd import fill_directly
from evalsite.studies.waves.add import add_wave
from evalsite.studies.waves.asked import Asked
from evalsite.studies.waves.draw import plan_wave
from tests.crowd import Participant, add_sets, add_system, import_blocks, opened
from tests.judgments.files import run

SMALL = {"judgments": 1, "questions": []}


def extend(*words):
    return run("study", "extend", "pilot", *words)


def refs(study, **where):
    judged = study.targets.filter(stimuli__role="judged", **where).distinct()
    return sorted({int(each.source.source_id) for each in judged})


def shown(study, wave):
    study = Study.objects.get(pk=study.pk)
    stimuli = Stimulus.objects.filter(target__study=study, target__wave=wave, role="judged")
    return {
        (int(each.target.source.source_id), study.label(system)): each.texts
        for each in stimuli
        for system in each.systems
    }


def say(folder, name, wording, only=range(24), **options):
    add_system(folder, name, [(ref, wording.format(ref)) for ref in only], **options)


def test_ten_and_five_are_fifteen(db, tmp_path):
    import_blocks(tmp_path, 32, ("testA", "testB"))
    keys = SMALL | {"splits": ["testA", "testB"]}
    study, whole = opened(targets=10, **keys), opened(name="whole", targets=15, **keys)
    said = extend("--targets", 5)
    assert refs(study) == refs(whole)
    assert len(refs(study, wave=2)) == 10
    assert "20 judgments" in said
    assert study.join_link in said
    assert "recruit publish pilot" in said
    assert Action.objects.filter(subject="pilot", text__startswith="Added wave 2").count() == 1
    assert Study.objects.get(pk=study.pk).digest == study.digest


def test_short_pictures_are_counted_and_a_higher_limit_uses_new_ones_first(blocks):
    study = opened(targets=4, practice=1, **SMALL)
    with pytest.raises(InputError, match=r"7 can be drawn.*--targets-per-picture to 2"):
        extend("--targets", 8)
    with pytest.raises(InputError, match="allows 18"):
        extend("--targets", 19)
    assert "earlier waves: 1," in extend("--targets", 15, "--targets-per-picture", 2)
    assert Counter(study.targets.values_list("picture", flat=True)).total() == 20


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "Say what the wave adds"),
        (["--targets", 0], "from 1 to"),
        (["--systems", "human"], "--against"),
        (["--systems", "beta", "--against", "alpha"], "in the study already"),
        (["--systems", "nobody", "--against", "alpha"], "no system 'nobody'"),
        (["--targets", 1, "--against", "human"], "systems are: alpha, beta"),
        (["--targets", 1, "--drop", "99"], "no target"),
    ],
)
def test_bad_options_add_nothing(blocks, words, cause):
    study = opened(**SMALL)
    with pytest.raises(InputError, match=cause):
        extend(*words)
    assert not study.waves.exists()


def test_a_changed_system_gives_no_further_texts_but_keeps_its_frozen_ones(blocks, tmp_path):
    study = opened(**SMALL)
    before = shown(study, 1)
    Expression.objects.filter(system__name="alpha").update(text="other words")
    with pytest.raises(InputError, match=r"'alpha' has other texts now for 4 .* no longer the system"):
        extend("--targets", 1)
    extend("--systems", "human", "--against", "alpha")
    assert {key: texts for key, texts in shown(study, 2).items() if key[1] == "alpha"} == {
        key: texts for key, texts in before.items() if key[1] == "alpha"
    }
    extend("--targets", 1, "--against", "beta")
    assert {system for _, system in shown(study, 3)} == {"beta"}


def test_a_new_system_shares_equal_texts_and_its_gaps_leave_for_all(blocks, tmp_path):
    study = opened(**SMALL)
    lacking, same, *rest = refs(study)
    rows = {ref: f"number {ref}" for ref in range(24) if ref != lacking} | {
        same: shown(study, 1)[same, "beta"][0]
    }
    add_system(tmp_path, "gamma", list(rows.items()))
    said = extend("--systems", "*a", "--against", "beta", "--targets", 2)
    assert "1 lack text from 'gamma'" in said
    assert set(refs(study, wave=2)) & set(refs(study, wave=1)) == {same, *rest}
    assert study.slots.filter(stimulus__target__wave=2).count() == 2 * 5 - 1
    [wave] = waves_of(study)["waves"]
    assert (wave["wave"], wave["targets"], wave["systems"], wave["against"]) == (2, 2, ["gamma"], ["beta"])


def test_a_new_system_may_bear_an_earlier_name_and_be_renamed_but_not_deleted(blocks, tmp_path):
    study = opened(**SMALL)
    run("rename", "system", "blocks", "alpha", "old")
    say(tmp_path, "alpha", "number {}", refs(study)[1:])
    System.objects.filter(name="alpha").update(origin={"speaker": "rules"})
    extend("--systems", "alpha", "--against", "old")
    ref = refs(study)[1]
    assert shown(study, 2)[ref, "alpha"] == [f"number {ref}"]
    assert shown(study, 2)[ref, "old"] == shown(study, 1)[ref, "old"]
    run("rename", "system", "blocks", "alpha", "new")
    study.refresh_from_db()
    assert (study.systems, study.labelled_design["systems"]) == (["old", "beta", "new"], ["old", "beta"])
    assert study.labelled_origins["new"] == {"speaker": "rules"}
    assert "lack text from 'new'" in waves_of(study)["waves"][0]["notes"][0]
    with pytest.raises(InputError, match="used by the opened study"):
        find_systems(study.dataset, "new")[0].delete()


def test_an_erased_text_is_no_change_and_never_comes_back(blocks):
    study = opened(**SMALL)
    gone = refs(study)[0]
    erase_expressions(Expression.objects.filter(system__name="alpha", target__source_id=gone))
    lifecycle.open_subject("pilot")
    said = extend("--systems", "human", "--against", "alpha", "--targets", 1)
    assert "1 have an erased text from 'alpha'" in said
    assert gone not in refs(study, wave=2)


def test_sets_are_extended_whole(blocks, tmp_path):
    for name in ("one", "two"):
        add_sets(tmp_path, name, [f"{name} {n} {{}}" for n in range(5)])
    study = opened(task="rate-set", systems=["one"], judgments=1)
    extend("--systems", "two", "--against", "one", "--targets", 1)
    size = len(next(iter(shown(study, 1).values())))
    assert size > 1
    assert Counter(map(len, shown(study, 2).values())) == {size: 10}


def test_a_stopped_study_gives_its_unread_targets_first_and_a_new_system_only_the_read(blocks):
    study = opened(targets=12, looks=3, **SMALL)
    study.looks.create(number=1, outcome="difference", judgments=4, digest="", comparisons=[])
    Study.objects.update(state="stopped")
    extend("--systems", "human", "--against", "alpha")
    assert refs(study, wave=2) == refs(study, wave=1, part=1)
    extend("--targets", 8)
    assert refs(study, wave=3) == refs(study, wave=1, part__gt=1)
    assert set(study.targets.filter(wave=3).values_list("part", flat=True)) == {1}
    free = study.slots.filter(retired=False).values_list("stimulus__target__wave", flat=True)
    assert set(free) == {2, 3}
    assert waves_of(study)["ended_waves"] == [1]


def test_an_open_study_works_on_and_a_closed_one_keeps_its_results(blocks):
    study = opened(targets=8, batch=1, **SMALL)
    extend("--targets", 1)
    Participant(study).finish()
    away = Participant(study)
    assert set(Trial.objects.values_list("stimulus__target__wave", flat=True)) == {1}
    lifecycle.close_subject("pilot")
    extend("--targets", 2)
    away.finish()
    lifecycle.close_subject("pilot")
    lifecycle.open_subject("pilot", reopen=True)
    for _ in range(4):
        Participant(study).finish()
    assert Counter(Slot.objects.exclude(trial=None).values_list("stimulus__target__wave", flat=True)) == {
        1: 1,
        3: 4,
    }


def test_a_wave_with_many_systems_deals_whole_hands(blocks, tmp_path):
    study = opened(systems=["alpha"], targets=8, batch=4, **SMALL)
    lifecycle.close_subject("pilot")
    for number in range(7):
        say(tmp_path, f"new {number}", f"{number} of {{}}")
    extend("--systems", "new *", "--against", "alpha")
    assert Participant(study).step["progress"]["total"] == 4


def test_a_wave_that_was_drawn_twice_or_has_changed_is_not_added(blocks):
    study = opened(**SMALL)
    first, second = (plan_wave(study, Asked(targets=2)) for _ in range(2))
    add_wave(first)
    with pytest.raises(InputError, match="has just been added"):
        add_wave(second)
    third = plan_wave(study, Asked(targets=1))
    Expression.objects.filter(target=third.plan.drawn[0].target.id).update(text="other words")
    with pytest.raises(InputError, match="changed since it was drawn"):
        add_wave(third)
    assert "Nothing was added" in extend("--targets", 1, "--dry-run")
    assert study.waves.count() == 1


def test_simulated_workers_fill_a_wave_and_the_export_knows_each_rows_wave(blocks):
    study = opened(targets=2, **SMALL)
    fill_directly("pilot", spammers=0, seed=1, seconds=60)
    lifecycle.close_subject("pilot")
    assert "refstudy simulate pilot" in extend("--systems", "human", "--against", "beta", "--targets", 1)
    fill_directly("pilot", spammers=0, seed=1, seconds=60)
    record = collect(Study.objects.get(pk=study.pk), scored=False).record
    assert len(record.judgments) == 4 + 6
    assert record.stimuli.value_counts(["wave", "system"]).to_dict() == {
        (1, "alpha"): 2,
        (1, "beta"): 2,
        (2, "beta"): 3,
        (2, "human"): 3,
    }


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_waves_keeps_the_invariants(blocks, tmp_path, seed):
    rng, limit = random.Random(seed), 1 + seed % 2
    for name in "cdef":
        say(tmp_path, name, "thing {}" if name in "cd" else name + " {}", rng.sample(range(24), 23))
    study = opened(targets=2, practice=1, targets_per_picture=limit, seed=seed, repeated_share=0.5, **SMALL)
    unused, texts, wave = list("cdef"), shown(study, 1), 1
    for _ in range(6):
        study.refresh_from_db()
        if rng.random() < 0.4:
            lifecycle.close_subject("pilot")
        before, old = (
            list(Slot.objects.values_list("pk", "stimulus", "trial").order_by("pk")),
            set(refs(study)),
        )
        new = [unused[-1]] if unused and rng.random() < 0.5 else []
        asked = Asked(rng.choice([None, 1] if new else [1]), new, rng.sample(study.systems, 2))
        add_wave(plan_wave(Study.objects.get(), asked))
        wave, unused = wave + 1, [name for name in unused if name not in new]
        now, own = shown(study, wave), set(refs(study, wave=wave))
        assert set(now) == {(ref, system) for ref in own for system in (*new, *asked.against)}
        assert len(own - old) == (asked.targets or 0)
        assert new or own.isdisjoint(old)
        assert all(texts.setdefault(key, said) == said for key, said in now.items())
        stimuli = Stimulus.objects.filter(target__wave=wave)
        assert stimuli.count() == len({(ref, *said) for (ref, _), said in now.items()})
        assert (
            list(Slot.objects.values_list("pk", "stimulus", "trial").order_by("pk"))[: len(before)] == before
        )
        assert not Slot.objects.filter(stimulus__in=stimuli, retired=True).exists()
        pictures = Counter(ref // 2 for ref in refs(study))
        assert max(pictures.values()) <= limit
        assert int(Stimulus.objects.get(role="practice").target.source.source_id) // 2 not in pictures


def test_a_dropped_target_stays_out_of_later_waves(blocks):
    study = opened(**SMALL)
    [first, *_] = refs(study)
    unwanted = plan_wave(study, Asked(targets=1)).plan.drawn[0].target.ref_id
    extend("--targets", 1, "--drop", unwanted, first)
    extend("--targets", 4, "--systems", "human", "--against", "alpha")
    assert len(refs(study, wave=3)) == 3 + 1 + 4
    assert {int(unwanted), first}.isdisjoint(refs(study, wave__gt=1))


def test_reopening_is_suggested_only_for_work_that_would_be_done_again(blocks):
    study = opened(batch=4, **SMALL)
    Participant(study).finish()
    lifecycle.close_subject("pilot")
    extend("--targets", 4)
    Participant(study).finish()
    lifecycle.close_subject("pilot")
    said = [run("study", "exclude", "pilot", name, "--reason", "Careless") for name in ("w0001", "w0002")]
    assert ["--reopen" in each for each in said] == [False, True]
