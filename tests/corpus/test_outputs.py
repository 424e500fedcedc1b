import json
from itertools import count

import pytest
from django.core.management import call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evalsite.corpus.coverage import Coverage, looks_foreign
from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.messages import outputs_summary, outputs_warnings
from evalsite.corpus.models import System
from evalsite.corpus.outputs import export_outputs, import_outputs
from evalsite.errors import InputError
from tests.corpus.editing import refs_of
from tests.samples import write_outputs

TEST_A, TEST_B = [0, 1, 4, 5, 8, 9], [2, 3, 6, 7, 10, 11]


@pytest.fixture
def load(folder):
    import_dataset("blocks", folder)

    def load(rows, system="ours", **options):
        return import_outputs("blocks", system, write_outputs(folder / "out.json", rows), **options)

    return load


def said(ids, word="thing"):
    return [(each, f"{word} {each}") for each in ids]


def stored(system="ours"):
    return [(row["ref_id"], row["sent"]) for row in export_outputs("blocks", system)]


def by_target(rows):
    return sorted(rows, key=lambda row: row[0])


def test_rows_that_begin_the_file_again_are_left_out_and_reported(load):
    result = load(said(TEST_A) + said(TEST_A[:2]))
    assert stored() == said(TEST_A)
    assert "Left out 2 rows" in outputs_summary(result, "blocks", "ours")


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(by_target(said(TEST_A) * 5), id="five alike, adjacent"),
        pytest.param(said(TEST_A) * 5, id="five alike, in passes"),
        pytest.param(said(TEST_A) * 2, id="two passes"),
        pytest.param(said(TEST_A) + said(TEST_A, "other") * 3 + said(TEST_A), id="last pass like the first"),
        pytest.param(said(TEST_A) * 2 + said(TEST_A[:2]), id="varying sizes, in passes"),
        pytest.param(said([0, 0, 1, 4, 4, 5]), id="varying sizes, adjacent"),
        pytest.param(said(TEST_A) + said(TEST_A[:2], "other"), id="a second, different text for some"),
        pytest.param(said([0] * 2), id="one target"),
    ],
)
def test_repeats_inside_a_set_are_kept_in_order(load, rows):
    assert load(rows).systems["ours"].matched.wrapped == 0
    assert stored() == by_target(rows)


def test_what_is_exported_is_what_was_imported_and_imports_again(load):
    names = map(str, count())
    texts = st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.sampled_from(
        ["007", " a ", "%s"]
    )

    @settings(max_examples=40, suppress_health_check=[HealthCheck.too_slow])
    @given(st.dictionaries(st.integers(0, 11), st.lists(texts, min_size=1, max_size=4), min_size=1))
    def check(sets):
        rows, name = [(ref, text) for ref, group in sets.items() for text in group], next(names)
        load(rows, name)
        assert stored(name) == by_target(rows)
        assert load(stored(name), name).systems[name].changes == (0, 0, len(sets), 0)

    check()


def test_human_exports_the_references(load):
    assert stored("human")[:3] == [(0, "red block"), (0, "the red one"), (1, "blue block")]


def test_only_ids_that_are_integers_are_exported_as_integers(folder):
    with refs_of(folder) as refs:
        for ref, ref_id in zip(refs, ["007", "19135_1", 2**70], strict=False):
            ref["ref_id"] = ref_id
    import_dataset("blocks", folder)
    assert [ref_id for ref_id, _ in stored("human")[:8:2]] == ["007", "19135_1", 2**70, 3]


def test_an_id_may_be_a_number_a_whole_float_or_text(load):
    load([(0, "a"), (1.0, "b"), ("2", "c")])
    assert stored() == [(0, "a"), (1, "b"), (2, "c")]


def test_unknown_ids_and_empty_text_are_counted(load):
    result = load([(0, ""), (1, " "), (4, "x"), (70, "y"), (71, "")])
    summary = outputs_summary(result, "blocks", "ours")
    assert "Skipped 2 ref_ids" in summary
    assert "Kept 2 empty expressions" in summary
    assert result.systems["ours"].coverage == [("testA", 3, 6), ("testB", 0, 6)]


def test_a_second_file_adds_to_the_system_and_the_same_one_changes_nothing(load):
    load(said(TEST_A))
    result = load(said(TEST_B)).systems["ours"]
    assert [each.covered for each in result.coverage + result.system_coverage] == [0, 6, 6, 6]
    assert "nothing changed" in outputs_summary(load(said(TEST_A)), "blocks", "ours")
    assert stored() == said(range(12))


def test_different_text_is_refused_whole_unless_it_is_to_replace(load):
    load(said([0, 0, 1]))
    load(said([0]), "theirs")
    with pytest.raises(InputError, match=r"out.json: .* for 1 of these targets: ref_id 0 .*--replace"):
        load(said([2, 0], "new"))
    assert stored() == said([0, 0, 1])
    assert load(said([2, 0], "new"), replace=True).systems["ours"].changes == (1, 1, 0, 1)
    assert stored() == [(0, "new 0"), (2, "new 2")]
    assert stored("theirs") == said([0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"predictions": [{"ref_id": 5000, "sent": "a"}]}', "no ref_id in it is a target in blocks"),
        ('{"predictions": []}', "is empty"),
        ('{"results": [{"ref_id": 0, "sent": "a"}]}', 'no list named "predictions"'),
        ('{"predictions": [{"ref_id": 0, "sent": "a"}, {"ref_id": 1}]}', "row 2: text is missing"),
        ('{"predictions": [{"ref_id": true, "sent": "a"}]}', "row 1: id should be text"),
        ('{"predictions": [{"ref_id": 0.5, "sent": "a"}]}', "(the first is 0.5)"),
        ('{"predictions": [{"ref_id": 0, "sent": null}]}', "row 1: text is missing"),
        ('{"predictions": [{"ref_id": 0, "sent": "\\ud83d"}]}', "surrogate"),
        ('{"predictions": [{"ref_id": 0, "sent": "a", "sent": "b"}]}', "two different values"),
        ('{"predictions": [\n{"ref_id": 0, "sent": "a', "line 2, column 23: not valid JSON (it stops"),
        ('{"predictions": [\n{"ref_id": 0, "sent": "café"}]}', "line 2: not UTF-8"),
        pytest.param("[" * 100_000, "not usable JSON", id="deep"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_stores_nothing(load, tmp_path, content, cause):
    (tmp_path / "bad.json").write_text(content, "latin-1")
    with pytest.raises(InputError, match=r"bad\.json") as caught:
        import_outputs("blocks", "ours", tmp_path / "bad.json")
    assert cause in str(caught.value)
    assert not System.objects.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them_give_the_same_text(load, tmp_path, encoding):
    document = json.dumps({"predictions": [{"ref_id": 0, "sent": "café"}]}, ensure_ascii=False, indent=1)
    (tmp_path / "saved.json").write_text(document, encoding, newline="\r\n")
    import_outputs("blocks", "ours", tmp_path / "saved.json")
    assert stored() == [(0, "café")]


@pytest.mark.parametrize("name", ["Transformer + RL", "beam:width=5", "模型", "x" * 100])
def test_names_from_papers_are_accepted(load, name):
    load(said([0]), name)
    assert stored(name) == said([0])


@pytest.mark.parametrize("name", ["human", "Human", "", "a\tb", "x" * 101])
def test_reserved_and_unprintable_names_are_refused(load, name):
    with pytest.raises(InputError, match="name"):
        load(said([0]), name)


@pytest.mark.parametrize(
    ("train", "test_a", "test_b", "unknown", "foreign"),
    [
        pytest.param(0, 100, 0, 0, False, id="a whole split"),
        pytest.param(0, 100, 0, 5000, False, id="a whole split of a cut-down dataset"),
        pytest.param(0, 20, 0, 500, False, id="part of a split of a cut-down dataset"),
        pytest.param(0, 10, 10, 0, False, id="samples of two test splits"),
        pytest.param(50, 0, 0, 0, False, id="a sample of train"),
        pytest.param(2000, 100, 100, 0, False, id="everything"),
        pytest.param(90, 5, 5, 0, True, id="scattered by size"),
        pytest.param(1700, 85, 85, 0, True, id="another dataset's train"),
        pytest.param(0, 2, 0, 98, True, id="nearly all unknown"),
    ],
)
def test_only_chance_matches_look_like_another_dataset(train, test_a, test_b, unknown, foreign):
    coverage = [
        Coverage("train", train, 2000),
        Coverage("testA", test_a, 100),
        Coverage("testB", test_b, 100),
    ]
    assert looks_foreign(coverage, unknown) == foreign


def test_a_decoder_can_be_recorded_later_and_outlasts_further_imports(load, folder):
    load(said(TEST_A))
    assert System.objects.get().origin == {}
    call_command("import_outputs", "blocks", "ours", folder / "out.json", "--decoder", "top-k:k=5,q=0.3")
    load(said(TEST_B))
    assert System.objects.get().origin == {"decoder": "top-k:k=5,q=0.3"}


def test_another_decoder_for_the_same_system_needs_replace(load):
    load(said(TEST_A), decoder="greedy")
    with pytest.raises(InputError, match=r"already has the decoder greedy.*--replace"):
        load(said(TEST_B), decoder="beam:width=5")
    assert stored() == said(TEST_A)
    load(said(TEST_B), decoder="beam:width=5", replace=True)
    assert System.objects.get().origin == {"decoder": "beam:width=5"}


@pytest.mark.parametrize("spec", ["", "beam:", "beam:5", "beam width=5", "beam:width=5,"])
def test_a_malformed_decoder_stores_nothing(load, spec):
    with pytest.raises(InputError, match="such as greedy"):
        load(said(TEST_A), decoder=spec)
    assert not System.objects.exists()


@pytest.mark.parametrize(("spec", "doubt"), [("nucleas", "no decoder"), ("beam:widht=5", "no parameter")])
def test_a_decoder_that_we_do_not_know_is_recorded_with_a_warning(load, spec, doubt):
    [warning] = outputs_warnings(load(said(TEST_A), decoder=spec), "blocks")
    assert doubt in warning
    assert System.objects.get().origin == {"decoder": spec}
    assert outputs_warnings(load(said(TEST_A), decoder="beam:width=5", replace=True), "blocks") == []
