"""Scores of scripts without spaces. The texts are model-translated, and split here by Unicode's charts."""
# ruff: noqa: RUF001

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider

from analysis import unspaced
from analysis.scores import Reward, corpus_scores, item_scores, tokenize, tokens

SPLIT = {
    "Chinese": "左 边 的 红 球",
    "beyond the BMP": "𠮷 野 家 𠀋 \U00030ede",
    "Japanese": "左 の 人 々 が ボ ー ル",
    "Thai": "ผู้ ช า ย สี น้ ำ เ งิ น",
    "Lao": "ຜູ້ ຊ າ ຍ ສີ ແ ດ ງ",
    "Khmer": "បា ល់ ក្ រ ហ ម",
    "Burmese": "အ နီ ရော င် ၏",
    "Tibetan": "སྤོ ལོ ད མ ར པོ",
}
CHARACTERS = " ".join(SPLIT.values()).split()
seeded = settings(derandomize=True, max_examples=150)


@pytest.mark.parametrize("script", SPLIT)
def test_each_character_is_a_token_with_its_marks(script):
    assert tokenize(SPLIT[script].replace(" ", "")) == SPLIT[script].split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("穿T-Shirt的第12个人", "穿 t-shirt 的 第 12 个 人"),
        ("ＢＭＷ车，３．５米，３：００，１，０００元", "bmw 车 3.5 米 3:00 1,000 元"),
        ("「左」、《人》……“好”——吗？！", "左 人 好 吗"),
        ("人（左）【右】＃２", "人 -lrb- 左 -rrb- -lsb- 右 -rsb- # 2"),
        ("字母A。B旁,3个C.", "字 母 a b 旁 3 个 c"),
        ("第1，2个", "第 1 2 个"),
        ("ﾎﾞｰﾙ・か\u3099", "ボ ー ル が"),
        ("葛\U000e0100城😀\uf900", "葛 城 \u8c48"),
        ("คน\u200b๑๒ น\u0e49\u0e4d\u0e32", "ค น ๑๒ น้ ำ"),
        ("បាល់។ လူ။ སྤོ་ལོ།", "បា ល់ လူ སྤོ ལོ"),
        ("A&amp;W的café", "a&w 的 café"),
        ("红 мяч 빨간 공", "红 мяч 빨간 공"),
    ],
)
def test_punctuation_and_other_scripts_inside_such_text_are_treated_as_in_english(text, expected):
    assert tokenize(text) == expected.split()


@pytest.mark.parametrize("text", ["красный мяч", "الكرة الحمراء", "빨간 공", "लाल गेंद", "ｒｅｄ ， ball"])
def test_a_spaced_script_keeps_its_words_and_the_signature(text):
    assert tokenize(text) == text.split()
    assert (tokens.name_for(["man", text]), tokens.note_for(["man", text])) == ("ptb-1", [])


@pytest.mark.parametrize("script", SPLIT)
def test_one_such_text_changes_the_signature_and_adds_a_note(script):
    texts = ["man", "café", SPLIT[script]]
    assert tokens.name_for(iter(texts)) == "ptb-1+char"
    [note] = tokens.note_for(iter(texts))
    assert "by character" in note


@seeded
@given(st.lists(st.tuples(st.sampled_from(CHARACTERS), st.sampled_from(["", "Ab", "12", "ｘ"])), min_size=1))
def test_segmenting_or_punctuating_changes_no_token(pairs):
    words = [word for pair in pairs for word in pair if word]
    expected = [{"Ab": "ab", "ｘ": "x"}.get(word, word) for word in words]
    for gap in ["", " ", "\u3000", "\u200b", *"，。、！？；：,.!?;:", "！！", " ， "]:
        assert tokenize(gap.join(words)) == expected


@seeded
@given(st.lists(st.sampled_from([*CHARACTERS, "red", "3.5", "t-shirt", "-lrb-", "#"])))
def test_joined_tokens_split_into_the_same_tokens(words):
    assert tokenize(unspaced.join(words)) == words


@seeded
@given(st.text() | st.text("人กั\u3099ａ１．｜|. ．\n\u200d"))
def test_no_token_beside_a_character_is_a_stop_or_meteors_separator(text):
    assert all(token != "." and "|||" not in token and token.isprintable() for token in tokenize(f"人{text}"))


def test_a_near_match_gets_the_bleu_of_its_characters():
    # All five characters match, and the reference has six.
    assert corpus_scores(["左边的红球。"], [["左边的红色球"]])["bleu1"] == pytest.approx(math.exp(1 - 6 / 5))


def test_scores_and_rewards_are_pycocoevalcaps_on_split_text():
    said = ["左 边 的 红 球", "ผู้ ช า ย สี แ ด ง", "𠮷 野 家 の 左", "穿 t 恤 的 人"]
    theirs = [["左 边 的 红 色 球", "红 球"], [SPLIT["Thai"]], ["左 の 𠮷 野 家"], ["穿 红 t 恤 的 男 人"]]
    split = dict(enumerate(theirs)), {item: [text] for item, text in enumerate(said)}
    cider, bleu = Cider().compute_score(*split)[1], Bleu(1).compute_score(*split, verbose=0)[1][0]
    sets = [[text.replace(" ", "")] for text in said]
    references = [[text.replace(" ", "") for text in texts] for texts in theirs]
    found = item_scores(sets, references)
    assert [*found["cider"], *found["bleu1"]] == pytest.approx([*cider, *bleu])
    assert Reward(references, end_token=False)(sets, references)[:, 0] == pytest.approx(cider)


def test_meteor_counts_each_character_with_its_marks_as_one_word(meteor):
    found = item_scores(
        ["左边的红球", "กี", "𠀌", "sofa人"], ["左边的红色球", "กิ", "𠀋", "couch 人"], meteor=meteor
    )
    # Five matches in two chunks, of five characters and six. The synonym weighs 0.8.
    near = (5 / 6) / (0.85 + 0.15 * 5 / 6) * (1 - 0.6 * (2 / 5) ** 0.2)
    assert found["meteor"].tolist() == pytest.approx([near, 0, 0, 0.9])


@pytest.mark.parametrize(
    ("man", "dog"), [("الرجل", "الكلب"), ("आदमी", "आदत"), ("남자", "남쪽"), ("người", "ngươi")]
)
def test_meteor_keeps_the_words_of_other_spaced_scripts_whole(meteor, man, dog):
    assert item_scores([man, man], [dog, man], meteor=meteor)["meteor"].tolist() == [0, 1]
