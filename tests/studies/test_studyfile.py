import pytest

from evalsite.crowd.design_file import read_keys
from evalsite.errors import InputError
from evalsite.studies.study_file import parse_design

REQUIRED = (
    'name = "pilot"\ntask = "locate"\ndataset = "refcoco"\nsplits = ["testA"]\nsystems = ["a", "human"]\n'
)
QUESTION = '[[questions]]\nname = "clear"\ntext = "It is clear."\n'


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "study.toml").write_bytes(text.encode(encoding))
    return parse_design(read_keys(tmp_path / "study.toml"))


def test_the_defaults_are_the_papers_protocol(tmp_path):
    design = read(tmp_path, REQUIRED)
    assert (design.targets, design.judgments, design.quorum, design.batch, design.seed) == (60, 3, 2, 20, 1)
    assert (design.hit, design.iou) == ("iou", 0.5)
    assert [(q.name, list(q.choices), q.better) for q in design.questions] == [
        ("grammaticality", [1, 2, 3, 4, 5], "high"),
        ("main_aspects", [1, 2, 3, 4, 5], "low"),
        ("correctness", [1, 2, 3, 4, 5], "high"),
        ("naturalness", [1, 0], "high"),
    ]


def test_a_file_saved_by_notepad_reads_the_same(tmp_path):
    text = REQUIRED + 'consent = """\nÜber uns\n\nZwei"""\n'
    assert read(tmp_path, text.replace("\n", "\r\n"), "utf-8-sig") == read(tmp_path, text)


def test_a_file_in_another_encoding_is_named_as_such(tmp_path):
    with pytest.raises(InputError, match="UTF-8"):
        read(tmp_path, REQUIRED, "utf-16")


def test_questions_and_scales_can_be_replaced(tmp_path):
    (question,) = read(tmp_path, REQUIRED + QUESTION + 'scale = ["No", "Partly", "Fully"]').questions
    assert question.choices == {1: "No", 2: "Partly", 3: "Fully"}


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("judgements = 5", r"judgements: there is no such key \(did you mean judgments\?\)"),
        ("quorum = 4", "quorum = 3 or less, or judgments = 4 or more"),
        ("judgments = 1\nquorum = 2", "quorum = 1 or less"),
        ("targets = 0", "targets: .* greater than or equal to 1"),
        ('targets = "60"', "targets: .* integer"),
        ("targets = true", "targets: .* integer"),
        ("iou = 50", "iou: .* less than or equal to 1"),
        ("lease_minutes = nan", "lease_minutes"),
        ('consent = " "', "consent"),
        ("seed = one", "not valid TOML.*line 6"),
        (QUESTION + "seed = 2", r"questions #1 seed: .* above the first \[\[questions\]\]"),
        (QUESTION + "scale = [1, 2]", "questions #1 scale: .* labels"),
        (QUESTION + 'scale = ["Same", "Same"]', "'Same' is listed 2 times"),
        (QUESTION + QUESTION, "'clear' is listed 2 times"),
        (QUESTION.replace('"clear"', '"accuracy"'), "already has a measure named 'accuracy'"),
    ],
)
def test_a_mistake_is_named(tmp_path, addition, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, REQUIRED + addition)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('dataset = "refcoco"', "", "dataset: this key is required"),
        ('"locate"', '"find"', "task: must be 'locate'"),
        ('"locate"', '["locate"]', "task: must be 'locate'"),
        ('"pilot"', '"../pilot"', "name: use up to 100"),
        ('"human"', '"a"', "systems: 'a' is listed 2 times"),
        ('["testA"]', '"testA"', "splits: .* list"),
    ],
)
def test_a_mistake_in_a_required_key_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, REQUIRED.replace(old, new))
