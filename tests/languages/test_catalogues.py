"""Everything that workers read is marked, and our catalogues translate all of it."""

import ast
import re
from html.parser import HTMLParser

import pytest
from babel import Locale
from django.utils.translation.template import templatize

from evalsite.crowd.languages import SHIPPED, extract, po
from evalsite.crowd.languages.catalogue import form_of

RENEW = "Run: python -m evalsite.crowd.languages.extract"
WORKERS = [extract.SITE / name for name in ("crowd", "studies", "game", "recruiting")]
each_language = pytest.mark.parametrize("language", SHIPPED)


def files(pattern):
    return [path for folder in WORKERS for path in folder.rglob(pattern)]


def test_the_template_has_just_the_marked_texts():
    def plain(sources):
        return {
            key: (each.texts, {*each.files}, po.DEFAULT in each.comments) for key, each in sources.items()
        }

    assert plain(po.template()) == plain(extract.marked()), RENEW


@each_language
def test_a_catalogue_is_complete_and_passes_the_checks_of_a_researchers_own(language):
    content = (po.FOLDER / f"{language}.po").read_bytes()
    texts = po.read_po(content, language)["texts"]
    assert texts.keys() == po.template().keys(), RENEW
    assert b"Model-translated" in content
    assert po.read_po(po.po_text(language).encode(), language)["texts"] == texts
    # A change of language must be able to tell which built-in text a translation stands for.
    stored = [texts[key] for key, source in po.template().items() if po.DEFAULT in source.comments]
    assert len(set(stored)) == len(stored)


@each_language
def test_plural_forms_part_the_numbers_as_unicode_does(language):
    rule, category = po.shipped(language)["plural"], Locale(language).plural_form
    pairs = {(form_of(rule, n), category(n)) for n in range(1300)}
    assert len(pairs) == len(dict(pairs)) == len({each for _, each in pairs})


class Words(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found += [value for name, value in attributes if name in ("aria-label", "placeholder", "alt")]

    def handle_data(self, data):
        self.found.append(data)


def unmarked_in_template(source):
    bare = re.sub(
        r"(?s)\{% blocktranslate.*?endblocktranslate %\}|\{%.*?%\}|\{\{.*?\}\}|\{#.*?#\}", "", source
    )
    return [text.strip() for text in Words(bare).found if re.search("[A-Za-z]{2}", text)]


def unmarked_in_script(source):
    """Find the strings that begin as a sentence does, and are no argument of gettext."""
    bare = re.sub(r'(?ms)^\s*//.*?$|/\*.*?\*/|n?gettext\(\s*"[^"]*"(,\s*"[^"]*")?', "", source)
    return re.findall(r"""["`]([A-Z][a-z\u2019]+(?: [a-z]|[.…!])[^"`]*)["`]""", bare)


def test_unmarked_texts_are_recognised():
    marked = '{% load i18n %}<p title="x">{% translate "Go on" %}</p>'
    assert "gettext" in templatize(marked)
    assert unmarked_in_template(marked + '<b aria-label="Close">Stop {{ name }}</b>') == ["Close", "Stop"]
    assert unmarked_in_script('say(gettext("Go on"), "Enter", `Stop it ${now}`);') == ["Stop it ${now}"]


def test_no_template_or_script_has_an_unmarked_text():
    # Nothing tells the language of a link that leads nowhere.
    pages = [path for path in files("*.html") if path.name != "unknown_link.html"]
    found = {path: unmarked_in_template(path.read_text()) for path in pages}
    found |= {path: unmarked_in_script(path.read_text()) for path in files("*.js")}
    assert len(found) > 80
    assert {path: texts for path, texts in found.items() if texts} == {}


def test_every_refusal_that_a_page_shows_is_marked():
    """Pages never show these codes' own sentences, and never send what is `invalid`."""
    calls = [node for path in files("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    calls = [c for c in calls if isinstance(c, ast.Call) and ast.unparse(c.func) in ("Refusal", "refused")]
    bare = [each for each in calls if isinstance(each.args[1], ast.Constant | ast.JoinedStr)]
    assert len(calls) > 20
    assert {ast.literal_eval(each.args[0]) for each in bare} <= {"invalid", "token", "unavailable", "step"}
