"""Outputs that could be read in two ways are asked about, and nothing is stored until the answer."""

import io
import json

import pytest
from django.core.management import call_command

from evalsite.corpus.datasets import import_dataset
from evalsite.corpus.models import Dataset, System
from evalsite.corpus.output_doubts import refuse_row_numbers
from evalsite.corpus.outputs import export_outputs, import_outputs
from evalsite.corpus.outputs_preview import preview_outputs
from evalsite.corpus.readers.predictions import OutputOptions, read_outputs
from evalsite.errors import InputError
from tests.corpus.editing import refs_of

TWO_SYSTEMS = "ref_id,system,sent\n4,beam,man\n5,beam,woman\n4,nucleus,guy in red\n5,nucleus,lady\n"


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="o.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return saved


@pytest.fixture
def load(folder, saved):
    """Refs 0, 1, 4, 5, 8 and 9 are train, and the other six testB."""
    with refs_of(folder) as refs:
        for ref in refs:
            ref["split"] = ref["split"].replace("testA", "train")
    import_dataset("blocks", folder)

    def load(content, flags=""):
        out = io.StringIO()
        call_command("import_outputs", "blocks", "ours", saved(content), *flags.split(), stdout=out)
        return out.getvalue()

    return load


def stored(system="ours"):
    return [(row["ref_id"], row["sent"]) for row in export_outputs("blocks", system)]


def rows(*ids, word="a"):
    return "ref_id,sent\n" + "".join(f"{each},{word}\n" for each in ids)


def refused(load, content, message, flags=""):
    with pytest.raises(InputError, match=message):
        load(content, flags)
    assert not System.objects.exists()


def test_a_reference_is_not_taken_for_the_output(load):
    content = "ref_id,sent,generated\n4,a person wrote this,the model wrote this\n"
    refused(load, content, "'sent' and 'generated' could each be the text.*--text-column")
    assert "Read o.csv: ids from 'ref_id', text from 'generated'." in load(content, "--text-column generated")
    assert stored() == [(4, "the model wrote this")]


@pytest.mark.parametrize(
    "content",
    [
        "ref_id,text,answer\n4,Describe it,man",
        "ref_id,sent,llava\n4,man,left man",
        "ref_id,prompt,output\n4,Describe it,man",
        '[{"ref_id": 4, "sent": "man", "doc": {"gt": ["boy", "kid"]}}]',
        '{"predictions": [{"ref_id": 4, "sent": "man", "model_output": "boy"}]}',
    ],
)
def test_any_other_column_of_text_is_asked_about(saved, content):
    with pytest.raises(InputError, match="could each be the text") as caught:
        read_outputs(saved(content), OutputOptions())
    assert caught.value.field == "text_column"


@pytest.mark.parametrize(
    "content",
    [
        "ref_id,sent,category,file_name,split,pred_score,sent_id\n4,a,hot dog,my dog.jpg,val,0.5,s1\n",
        "ref_id,sent,model,raw,answer\n4,a,Our Model,a,\n5,b c,Our Model,b c,\n",
        "ref_id,sent,rank,logprob\n4,a,1,-1\n4,b,2,-2.5\n5,c,1,-1.5\n5,d,2,-3\n",
        "ref_id,sent,split\n4,a,val\n4,b,val\n5,c,test\n5,d,test\n",
    ],
)
def test_columns_that_only_describe_the_rows_raise_no_question(saved, content):
    assert read_outputs(saved(content), OutputOptions()).rows[0] == ("4", "a")


@pytest.mark.parametrize("column", ["system", "who"])
def test_two_systems_are_not_merged(load, column):
    content = TWO_SYSTEMS.replace("system", column)
    refused(load, content, f"'{column}' seems to tell systems apart.*--system-column {column}")
    refused(load, content, "no --system-column 'sistem'", "--system-column sistem")
    assert f"systems from '{column}'" in load(content, f"--system-column {column}")
    assert stored("ours-beam") == [(4, "man"), (5, "woman")]
    assert stored("ours-nucleus") == [(4, "guy in red"), (5, "lady")]
    assert "in sets of 2" in load(content, "--system-column none")


def test_a_second_column_of_systems_is_asked_about_too(saved):
    path = saved("ref_id,model,decoder,sent\n4,a,x,one\n4,a,y,two\n4,b,x,three\n")
    with pytest.raises(InputError, match="--system-column model,decoder"):
        read_outputs(path, OutputOptions(system_column="model"))
    assert read_outputs(path, OutputOptions(system_column="model,decoder")).systems == ["a-x", "a-y", "b-x"]


def test_a_conflict_in_one_system_stores_none(load, saved):
    import_outputs("blocks", "ours-nucleus", saved(rows(4)))
    with pytest.raises(InputError, match="'ours-nucleus' already has different text"):
        load(TWO_SYSTEMS, "--system-column system")
    assert [system.name for system in System.objects.all()] == ["ours-nucleus"]


@pytest.mark.parametrize(
    ("content", "flags", "text"),
    [
        ("ref_id, sent\n4, man in black\n", "", "man in black"),
        ("ref_id\tsent\r\n4\tcaf\xe9\u2019s\r\n".encode("utf-16"), "", "caf\xe9\u2019s"),
        (b"ref_id,sent\r\n4,caf\xe9\x92s\r\n", "--encoding cp1252", "caf\xe9\u2019s"),
        ('{"ref_id": 4, "filtered_resps": ["red cap"]}\n', "--text-column filtered_resps", "red cap"),
        (
            '{"doc_id": 0, "doc": {"ref_id": 4}, "target": ["x"], "filtered_resps": ["red cap"]}\n',
            "--id-column doc.ref_id --text-column filtered_resps",
            "red cap",
        ),
    ],
    ids=["space", "utf-16", "cp1252", "one-item list", "nested"],
)
def test_ordinary_files_are_read(load, content, flags, text):
    load(content, flags)
    assert stored() == [(4, text)]


def test_row_numbers_are_not_taken_for_ids(load):
    content = json.dumps({str(n): "a" for n in range(5)})
    refused(load, content, "run from 0 to 4, so they look like row numbers.*--ids")
    load(content, "--ids ref")
    assert stored() == [(n, "a") for n in range(5)]
    assert "7 new" in load(json.dumps({str(n): "a" for n in range(12)}))


def test_a_column_named_ref_id_may_count_only_as_the_dataset_does(saved):
    file = read_outputs(saved(rows(*range(1, 31))), OutputOptions())
    refuse_row_numbers("d", file, {str(n): "test" for n in range(1, 100)})
    with pytest.raises(InputError, match="from 1 to 30"):
        refuse_row_numbers("d", file, {str(n): "train" if n % 9 else "val" for n in range(100)})


@pytest.mark.parametrize("ids", [(1, 5, 8, 7), (7, 70, 71)], ids=["scattered", "unknown"])
def test_another_datasets_outputs_wait_for_a_confirmation(load, saved, ids):
    refused(load, rows(*ids), "another dataset.*--confirm")
    with pytest.raises(InputError, match=r"b\.csv: these look like"):
        import_outputs("blocks", "ours", saved(rows(2, 3, 6, 10, 11)), saved(rows(*ids), "b.csv"))
    load(rows(*ids), "--confirm")
    assert (7, "a") in stored()


def test_shards_that_fill_the_splits_together_need_no_confirmation(load, saved):
    import_outputs("blocks", "ours", saved(rows(1, 5, 8, 7)), saved(rows(0, 2, 3, 4, 6, 9, 10, 11), "b.csv"))
    assert len(stored()) == 12


def test_replace_takes_the_whole_of_each_split_that_the_file_touches(load):
    load(rows(*range(12), word="wrong"))
    assert "Removed the earlier text of 4 other targets" in load(rows(2, 6, word="right"), "--replace")
    assert stored() == sorted([(2, "right"), (6, "right"), *((n, "wrong") for n in (0, 1, 4, 5, 8, 9))])


def test_a_preview_shows_what_would_be_stored_and_stores_nothing(load, saved):
    load(rows(0, 1, word="old"))
    dataset, files = Dataset.objects.get(), [read_outputs(saved(rows(0, 4)), OutputOptions())]
    with pytest.raises(InputError, match="--replace"):
        preview_outputs(dataset, "ours", files)
    preview = preview_outputs(dataset, "ours", files, replace=True, rows=1)
    assert preview.columns == ["Read o.csv: ids from 'ref_id', text from 'sent'."]
    assert preview.rows == [("ours", "0", "train", ["a"], ["red block", "the red one"])]
    assert "replaces the text of 1 target, and removes that of 1 more" in preview.notes[-1]
    assert stored() == [(0, "old"), (1, "old")]


@pytest.mark.parametrize("word", ["NA", "nan", "None"])
@pytest.mark.parametrize("form", ["ref_id,sent\n4,WORD", '{"ref_id": 4, "sent": "WORD"}', '{"4": ["WORD"]}'])
def test_a_placeholder_is_asked_about(load, form, word):
    content = form.replace("WORD", word)
    refused(load, content, f"row .*'{word}'.*--placeholders empty.*--placeholders text", "--ids ref")
    load(content, "--ids ref --placeholders text")
    assert stored() == [(4, word)]
    load(content, "--ids ref --placeholders empty --replace")
    assert stored() == [(4, "")]


@pytest.mark.parametrize(("meaning", "text"), [(None, "none"), ("empty", "")])
def test_an_export_of_ours_raises_no_question_about_placeholders(saved, meaning, text):
    path = saved('{"predictions": [{"ref_id": 4, "sent": "none"}]}')
    assert read_outputs(path, OutputOptions(placeholders=meaning)).rows == [("4", text)]


def test_a_list_that_pandas_wrote_as_text_is_refused(saved):
    with pytest.raises(InputError, match="row 2: the expression is a list written as text"):
        read_outputs(saved("ref_id,sent\n4,['man in black']"), OutputOptions())


def test_systems_with_sets_of_different_sizes_are_not_merged(saved):
    def table(one, other):
        lines = (f"{ref},{mode},man" for ref in (4, 5) for mode in (one, other, other))
        return saved("\n".join(["ref_id,mode,sent", *lines]))

    with pytest.raises(InputError, match="'mode' seems to tell systems apart"):
        read_outputs(table("greedy", "nucleus"), OutputOptions())
    assert len(read_outputs(table("True", "False"), OutputOptions()).rows) == 6
    with pytest.raises(InputError, match="'llm' seems to tell systems apart"):
        read_outputs(saved("ref_id,llm,sent\n4,gpt,man\n5,llava,boy"), OutputOptions())


@pytest.mark.parametrize(
    ("origin", "message"),
    [({"checkpoint": 1}, "was generated here"), ({"decoder": "greedy"}, "already has the decoder")],
)
def test_a_preview_refuses_what_the_import_would(load, saved, origin, message):
    load(rows(4))
    System.objects.update(origin=origin)
    files = [read_outputs(saved(rows(5)), OutputOptions())]
    with pytest.raises(InputError, match=message):
        preview_outputs(Dataset.objects.get(), "ours", files, decoder="beam")
