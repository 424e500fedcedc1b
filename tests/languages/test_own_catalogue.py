"""A researcher's own .po file."""

import pytest

from evalsite.crowd.design_file import file_text, keys_in
from evalsite.crowd.languages import po
from evalsite.crowd.lifecycle import open_subject
from evalsite.errors import InputError
from evalsite.studies.models import Study
from evalsite.studies.study_file import parse_design
from tests.crowd import opened
from tests.judgments.files import run

HEAD = 'msgid ""\nmsgstr ""\n"Language: pt\\n"\n"Plural-Forms: nplurals=2; plural=(n > 1);\\n"\n\n'
AGREE = 'msgid "I agree"\nmsgstr "Concordo"\n'
PICTURES = 'msgid "Up to %(count)s picture"\nmsgid_plural "Up to %(count)s pictures"\n'
FILE = 'name = "pilot"\ntask = "locate"\ndataset = "blocks"\nsplits = ["testA"]\n'
FILE += 'systems = ["alpha"]\ntargets = 2\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            HEAD + 'msgid "with %(name)s"\nmsgstr "com %(nome)s"',
            r"Line 6: .*has %\(nome\)s, which the English",
        ),
        (HEAD + 'msgid "with %(name)s"\nmsgstr "com ele"', r"lacks %\(name\)s"),
        (HEAD + 'msgid "with %(name)s"\nmsgstr "100% com %(name)s"', "as %% here"),
        (HEAD + 'msgid "<kbd>Enter</kbd> goes on."\nmsgstr "Enter continua."', "must have <kbd>"),
        (HEAD + "#, fuzzy\n" + AGREE, "Line 7: .*fuzzy"),
        (HEAD + AGREE + AGREE, "also on line 6"),
        (HEAD + PICTURES + 'msgstr[0] "Até %(count)s"', r"msgstr\[0\] to msgstr\[1\]"),
        (HEAD + PICTURES + 'msgstr[0] "a"\nmsgstr[1] "b"\nmsgstr[2] "c"', "than Plural-Forms allows"),
        (HEAD + AGREE.replace('do"', "do"), "Line 7 is not in the .po format"),
        (HEAD.replace("n > 1", "n / 0") + AGREE, "no rule for plural forms"),
        (HEAD.replace("=2", "=INTEGER") + AGREE, "header cannot be read"),
        (HEAD.replace("pt", "de") + AGREE, "it is in 'de', but the language is 'pt'"),
        (HEAD, "no translation"),
    ],
)
def test_a_fault_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        po.read_po(text.encode(), "pt")


def test_a_printed_template_is_filled_in_used_and_frozen(blocks, tmp_path, client):
    empty = run("catalogue", "pt-BR")
    filled = empty.replace('"I agree"\nmsgstr ""', '"I agree"\nmsgstr "Concordo"') + 'msgid "Hm"\nmsgstr "x"'
    (tmp_path / "pt.po").write_text(filled.replace("\n", "\r\n"), "utf-8-sig")
    (path := tmp_path / "pilot.toml").write_text(FILE + 'language = "pt-BR"')
    with pytest.raises(InputError, match="no built-in catalogue for 'pt-BR'"):
        run("study", "create", path)
    path.write_text(path.read_text() + '\ncatalogue = "pt.po"')
    said = run("study", "create", path)
    assert f"lacks {len(po.template()) - 1} of" in said
    assert 'not Refstudy\'s, such as "Hm"' in said
    (tmp_path / "pt.po").unlink()
    study = open_subject("pilot")
    page = client.get(f"/s/{study.key}").text
    assert all(each in page for each in ('lang="pt-BR" dir="ltr"', ">Concordo<", ">No, thank you<"))
    design = parse_design(Study.objects.get().design)
    assert parse_design(keys_in(file_text(design).encode())) == design
    assert "Portuguese (pt-BR); their built-in wording came from our own" in run("write_up", "pilot")


def test_a_translation_stays_text_and_overrides_ours(blocks, client):
    odd = '<i>"5%" & </script>'
    texts = dict.fromkeys(["I agree", "Consent", "Copied.", "How it works"], odd)
    study = opened(language="de", catalogue={"plural": "n != 1", "texts": texts})
    page, escaped = client.get(f"/s/{study.key}").text, "&lt;i&gt;&quot;5%&quot; &amp; &lt;/script&gt;"
    assert "<i>" not in page
    assert all(each in page for each in (f">{escaped}<", f'aria-label="{escaped}"', ">Nein, danke<"))
    assert "with 4 of its texts replaced by our own" in run("write_up", "pilot")
