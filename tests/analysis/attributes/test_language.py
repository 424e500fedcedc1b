"""Which speakers `analyse` refuses. The foreign expressions are model-translated."""
# ruff: noqa: RUF001

import json
import pickle
import zipfile
from random import Random

import pytest

from analysis.attributes import Tagger, Tags, dictionaries
from analysis.attributes.language import LanguageError, foreign_in
from analysis.attributes.record import Target
from analysis.attributes.report import analyse
from analysis.messages import on_page
from benchmarks import attribute_corpora, bench_tagger, refcoco_text
from evalsite.demo.scenes import layout, wording

TAGGER = Tagger()
ENGLISH = ["red ball on the left", "small dog", "man in a blue shirt", "second zebra from the right"]
FOREIGN = {
    "Chinese": ["左边的红球", "第2只小狗", "T恤"],
    "Japanese": ["左の赤いボール", "小さい犬"],
    "Thai": ["ลูกบอลสีแดง", "หมาตัวเล็ก"],
    "Arabic": ["الكرة الحمراء على اليسار", "الكلب"],
    "Russian": ["красный мяч слева", "собака"],
    "Hindi": ["बाईं ओर लाल गेंद", "छोटा कुत्ता"],
    "German": ["der rote Ball links", "kleiner Hund", "Mann links"],
    "Spanish": ["la pelota roja a la izquierda", "perro pequeño"],
    "French": ["le cube rouge à gauche", "petit chien"],
    "Turkish": ["soldaki kırmızı top", "küçük köpek", "mavi gömlekli adam"],
    "Indonesian": ["bola merah di kiri", "anjing kecil"],
}


def refused(texts, tagger=TAGGER, categories=()):
    return foreign_in(texts, tagger, categories).is_sizeable


def analysed(references, tagger=None, **systems):
    def by_target(texts):
        return {str(number): [text] for number, text in enumerate(texts)}

    targets = [Target(key, key, (0, 0, 5, 5), (9, 9), "ball") for key in by_target(references)]
    others = {name: by_target(texts) for name, texts in systems.items()}
    return analyse("balls", targets, by_target(references), others, tagger=tagger)


@pytest.mark.parametrize("language", FOREIGN)
def test_another_language_is_refused_alone_or_as_a_tenth_of_the_text(language):
    texts = FOREIGN[language] * 4
    assert refused(FOREIGN[language])
    assert refused(texts + ENGLISH * (9 * len(texts) // 4))


def test_the_refusal_names_each_speaker_that_is_not_english_and_no_other():
    with pytest.raises(LanguageError, match=r"in the references \(2 of 2 .*translation") as raised:
        analysed(FOREIGN["Russian"], ours=ENGLISH, theirs=FOREIGN["Spanish"])
    assert "the system 'theirs' (2 of 2" in str(raised.value)
    assert "'ours'" not in str(raised.value)


def test_the_refusal_names_the_flag_in_a_terminal_but_not_on_a_page():
    with pytest.raises(
        ValueError, match=r"own \(`--words FILE`, or an upload on the analysis page\), such"
    ) as raised:
        analysed(FOREIGN["Russian"])
    assert "own (upload them on this page), such as" in on_page(raised.value)


def test_a_few_foreign_expressions_give_a_warning():
    [warning] = analysed([*ENGLISH * 10, "左边的红球"]).summary["warnings"]
    assert "the references may not be English" in warning
    assert "1 of 41" in warning


@pytest.mark.parametrize(
    "texts",
    [
        ["sombrero", "burrito", "baguette", "croissant", "pizza", "café"],
        ["tv", "suv", "smartphone", "hoodie", "pikachu", "okapi", "dog", "sofa"],
        ["aluminium pyjamas", "grey lorry"],
        ["girafe"],
        ["glaced domut", "brocolli"],
        ["shirt with 中文 on it", "man under the sign saying выход"],
        ["", "2", "?", "\N{GRINNING FACE}", "<unk> <unk>"],
    ],
    ids=["loans", "nouns", "British", "a slip", "slips", "signs", "no words"],
)
def test_tiny_or_odd_english_is_not_refused(texts):
    assert not refused(texts)


@pytest.mark.parametrize("speaker", wording.SPEAKERS)
def test_the_demos_scenes_are_described_in_english(speaker):
    random = Random(1)
    things = [(thing, scene) for scene in (layout.lay_out(random) for _ in range(10)) for thing in scene]
    clear = [each for each in things if wording.distinguishing(*each)]
    said = [wording.SPEAKERS[speaker](*each, random) for each in clear]
    references = [text for each in clear for text in wording.references(*each, random)]
    assert said
    assert foreign_in(said + references, TAGGER).expressions == 0


def test_a_categorys_name_is_a_noun_in_any_latin_spelling():
    names = ["Passer domesticus", "Turdus merula", "Parus major"]
    assert refused(names)
    assert not refused(names, categories=names)


def test_plain_english_needs_no_other_dictionary(monkeypatch):
    monkeypatch.delattr(dictionaries, "foreign")
    assert not refused([*ENGLISH * 10, "glaced domut"])


@pytest.mark.parametrize(
    ("text", "colour", "location", "other", "noun"),
    [
        ("der rote Würfel links", "rote", "links", "der", "würfel"),
        ("красный мяч слева", "красный", "слева", "и", "мяч"),
        ("बाईं ओर लाल गेंद", "लाल", "बाईं", "ओर", "गेंद"),
        ("左边的红色球", "红色", "左边", "的", "球"),
        ("左边 的 红色 球", "红色", "左边", "的", "球"),
        ("ลูกบอลสีแดงทางซ้าย", "สีแดง", "ซ้าย", "ทาง", "ลูกบอล"),
    ],
)
def test_lists_that_cover_the_text_are_used(text, colour, location, other, noun):
    tagger = Tagger({"colour": [colour], "location": [location], "other": [other]})
    assert not refused([text], tagger)
    assert tagger.tag(text) == Tags(noun, (colour,), location=(location,))


def test_lists_that_cover_little_of_the_text_are_no_way_round():
    assert refused(["der rote Würfel ganz links", "die rote Kugel rechts"], Tagger({"colour": ["rote"]}))
    assert refused(["左边的红色球"], Tagger({"colour": ["红色"]}))


def test_the_longest_listed_word_is_cut_out_with_its_marks():
    tagger = Tagger({"colour": ["红", "ก"], "noun": ["红绿灯"]})
    assert tagger.split("红绿灯旁红车 กิก") == ["红绿灯", "旁", "红", "车", "กิ", "ก"]


def real_speakers(data):
    for name in ("refcoco", "refcoco+"):
        with zipfile.ZipFile(data / f"text/full-unc-layout/{name}.zip") as archive:
            refs = pickle.loads(archive.read(f"{name}/refs(unc).p"))
        yield [sentence["sent"] for ref in refs for sentence in ref["sentences"]]
    yield [text for texts in bench_tagger.referit()[1].values() for text in texts]
    for path in sorted(data.glob("text/model-outputs/ireg*")):
        yield [row["sent"] for row in json.loads(path.read_bytes())]
    for said in (*map(refcoco_text.unc, ("testA", "testB")), refcoco_text.zarriess(refcoco_text.targets())):
        yield [text for texts in said.values() for text in texts]
    for trials in (attribute_corpora.tuna(), attribute_corpora.gre3d3()):
        yield [trial.text for trial in trials]


@pytest.mark.realdata
def test_real_english_is_not_refused_whole_or_in_small_samples(data):
    random, speakers = Random(1), list(real_speakers(data))
    assert [foreign_in(texts, TAGGER).expressions for texts in speakers] == [0] * 16
    samples = [random.sample(texts, size) for texts in speakers for size in (3, 10, 50) for _ in range(20)]
    assert list(filter(refused, samples)) == []
