"""The first promise: a program that follows the user docs keeps working. So the docs' examples are run.

A script below is bash, in which `@PAGE N` stands for that page's Nth example, as it is written there.
Whatever else a script says makes the files and studies that its page takes as given.
"""

import shutil

import pytest

from tests.system.manual import CALL, PAGES, RUNNABLE, examples_of, follow

GIVEN = """
@data 1
@outputs 1
refstudy import_outputs refcoco baseline baseline_testB.json
for split in testA testB; do refstudy generate refcoco voa --split $split --system ours; done
"""
SCRIPTS = {
    "readme": "@README 2\n@README 3\n@README 4",
    "data": """
        @studies 1 pilot.toml
        echo "targets = 8" >> pilot.toml
        @data 2
        @own-pictures 1 kitchen.csv
        cp "$(ls ~/coco/train2014/* | head -1)" kitchen.jpg
        @own-pictures 2
        @data 3
        @judgments 1 ratings.csv
        @judgments 2
        @managing 1 delete system=delete system --yes
    """,
    "models": """
        @models 1
        refstudy generate refcoco base --split testB --system third
        @models 2
        @generating 1 --system ours=--system beam
        @generating 2
    """,
    "scores": """
        refstudy generate refcoco voa --split testA --system voa
        @scores 1
        @scores 4
        @game 1 collect.toml
        sed -i "s/= 500/= 30/" collect.toml
        # Nobody plays here, so two commands that need verified expressions are left to tests/game.
        @game 2 refstudy game dataset=#
        @analysis 1 refstudy analyse collect=#
        @analysis 2 words.toml
        refstudy analyse refcoco --words words.toml
        @analysis 3 words.toml
        refstudy analyse refcoco --words words.toml
        @analysis 4
    """,
    "studies": """
        @studies 1 pilot.toml
        echo "targets = 8" >> pilot.toml
        @studies 2 refstudy study close=#
        refstudy simulate pilot --workers 8
        @studies 5 w0007=simulated-0007
        @results 1
        @results 3
        @results 4
        @judgments 7
        refstudy study close pilot
        open_study first-try
        refstudy simulate first-try --workers 8
        @planner 1
        @studies 4 checks.toml
        open_study rehearsal checks.toml 2
        @studies 6
        @studies 3 cheap.toml
        refstudy generate refcoco voa --split train --system ours
        sed '/^targets/d; s/pilot/sized/; s/"baseline", //; s/testA.*testB/train/' pilot.toml > sized.toml
        # These few pictures can show only a large gap.
        sed "s/detect = 5/detect = 25/" cheap.toml >> sized.toml
        refstudy study create sized.toml
    """,
    "waves": """
        refstudy serve
        open_study pilot "" 4
        refstudy simulate pilot --workers 8
        refstudy export pilot --out their-export
        echo "We are another lab." > our-consent.txt
        @replication 1
        for split in testA testB; do refstudy generate refcoco voa --split $split --system newer; done
        sed -i 's/"pilot"/"grown"/; s/"ours"/"human"/' pilot.toml
        refstudy study create pilot.toml
        refstudy study open grown
        refstudy rename study pilot first
        refstudy rename study grown pilot
        @waves 1 --targets 40=--targets 2
    """,
    "tasks": """
        @point 1 clicks.toml
        @point 2 refoi.toml
        @compare 1 duel.toml
        sed -i "1i targets = 4" clicks.toml refoi.toml duel.toml
        refstudy study create clicks.toml
        refstudy study create refoi.toml
        refstudy study create duel.toml
        @judgments 3 choices.csv
        @judgments 4
        @languages 1 german.toml
        @questionnaire 1 closing.toml
        @questions 1 questions.toml
        cat german.toml closing.toml questions.toml > more.toml
        open_study pilot more.toml 4
        refstudy serve
        refstudy simulate pilot --workers 8
        @subgroups 1
        @subgroups 3
        @languages 2 refstudy catalogue pt-BR --check=#
        refstudy catalogue es | sed 's/Language: es/Language: pt_BR/' > pt.po
        @languages 3 catalogue.toml
        open_study own catalogue.toml 4
    """,
    "listeners": """
        @listeners 1 refstudy train refcoco eye=#
        refstudy rename model refcoco ear geo
        @model-scores 1
        refstudy serve
        open_study pilot "" 4
        refstudy simulate pilot --workers 8
        @model-scores 3
        @model-scores 4
    """,
    "recruiting": """
        refstudy serve
        open_study rehearsal
        @recruiting 1
        refstudy recruit status rehearsal
    """,
    "experiments": """
        @experiments 2 objectives.toml
        @experiment-results 1 table.toml
        @examples 2 figure.toml
        cat table.toml figure.toml >> objectives.toml
        # One epoch and two seeds are enough here, and the two added entries name further systems.
        sed -i 's/^seeds = .*/seeds = [1, 2]/; /^.models/a epochs = 1' objectives.toml
        for key in att att-scst att-multi lstm; do
        sed -i "/^.systems.$/a $key = { speaker = 'voa' }" objectives.toml
        done
        refstudy experiment run objectives.toml --out results
        test -s results/tables/main.tex -a -s results/tables/objectives.tex
        ls results/figures/figure4*.pdf
        @examples 1
        @python 1
    """,
    "backups": "mkdir safe\n@backups 1",
}
TUTORIAL = "\n".join(
    f"@tutorial {n}" for n, (language, _) in enumerate(examples_of("tutorial"), start=1) if language == "sh"
)
NOT_RUN = {
    ("README", 1): "installs; tests/demo runs the demo",
    ("README", 5): "installs; tests/system builds and installs the wheel",
    ("experiments", 1): "takes minutes; tests/system/test_experiments.py runs both tiny experiments",
    ("papers", 1): "takes hours; tests/system/test_experiments.py runs the same experiment at the size tiny",
    ("scores", 2): "installs",
    ("datasets", 2): "downloads from the hub; tests/corpus/test_parquet.py has a stand-in for it",
    ("judgments", 6): "a fragment; tests/judgments reads batches of this form",
    ("judgments", 5): "a fragment; tests/judgments reads boxes of this form",
    ("recruiting", 2): "spends real money",
    ("recruiting", 3): "needs submissions in each state; tests/recruiting runs each of these commands",
    ("vlm", 1): "needs a chat server; tests/jobs/test_chat_speaker.py has a stand-in for it",
    ("model-scores", 2): "needs a chat server; tests/jobs has a stand-in for it",
    ("model-scores", 5): "needs an outside model's files; tests/corpus/test_score_imports.py has both forms",
    ("local-models", 1): "takes minutes; tests/system/test_vlm_to_report.py runs it on a few pictures",
    ("listeners", 2): "scores every crop with SigLIP, which takes minutes; bench_listeners does so",
    ("backups", 2): "copies files from a lost disk",
    ("backups", 3): "moves files to go back to an earlier version",
}


@pytest.fixture(scope="module")
def given(data, tmp_path_factory):
    """A reader's folder, with the downloads that the docs name and a first import."""
    folder, outputs = tmp_path_factory.mktemp("reader"), data / "text/model-outputs"
    for name, source in {
        "refer/data/refcoco": data / "refcoco-real/refcoco",
        "coco/train2014": next((data / "refcoco-real/images").rglob("train2014")),
        "refer/test/sample_expressions_testA.json": outputs / "unc_sample_expressions_testA.json",
        "baseline_testA.json": outputs / "unc_sample_expressions_testA.json",
        "baseline_testB.json": outputs / "unc_sample_expressions_testB.json",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(source)
    follow(GIVEN, folder)
    return folder


@pytest.mark.realdata
@pytest.mark.timeout(600)
@pytest.mark.parametrize("name", SCRIPTS)
def test_the_examples_run_as_they_are_written(name, given, tmp_path):
    left_out = shutil.ignore_patterns("refstudy-data") if name == "readme" else None
    folder = shutil.copytree(given, tmp_path / "reader", symlinks=True, ignore=left_out)
    assert "Traceback" not in follow(SCRIPTS[name], folder)


@pytest.mark.timeout(600)
def test_the_tutorial_leads_from_an_empty_folder_to_a_paper(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")
    printed = follow(TUTORIAL, tmp_path)
    assert "Traceback" not in printed
    assert (tmp_path / "tutorial/paper.pdf").stat().st_size
    shown = [text for language, text in examples_of("tutorial") if language == "text"]
    # The file of outputs is not printed, and the rehearsal's results vary.
    steady = [text for text in shown if not text.startswith("{") and "SIMULATED" not in text]
    assert [text for text in steady if text not in printed] == []


def test_every_example_is_run_or_has_a_reason_not_to_be():
    run = {
        (page, int(n)) for script in [GIVEN, TUTORIAL, *SCRIPTS.values()] for page, n in CALL.findall(script)
    }
    shown = {
        (page, n)
        for page in PAGES
        for n, (language, _) in enumerate(examples_of(page), start=1)
        if language in RUNNABLE
    }
    assert shown - run == NOT_RUN.keys()
