import pickle
import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from analysis.figures import FORMATS, write_charts
from analysis.figures.output import drawn
from tests.analysis.figures.samples import TABLE_8, ratings_of, success_of, tradeoff_of

pytestmark = pytest.mark.filterwarnings("error")
each_kind = pytest.mark.parametrize("chart_of", [success_of, ratings_of, tradeoff_of])


def words(chart):
    with drawn(chart) as figure:
        return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def boxes(figure, texts):
    renderer = FigureCanvasAgg(figure).get_renderer()
    return [text.get_window_extent(renderer) for text in texts]


def test_files_are_the_same_after_pickling_and_under_other_matplotlib_settings(tmp_path):
    charts = [ratings_of(["a"]), tradeoff_of(TABLE_8[:2])]
    paths = write_charts(charts, tmp_path / "figures")
    assert [path.name for path in paths[:3]] == ["ratings.pdf", "ratings.svg", "ratings.png"]
    with matplotlib.rc_context({"font.family": "serif", "pdf.fonttype": 3}):
        again = [chart.render(format) for chart in pickle.loads(pickle.dumps(charts)) for format in FORMATS]
        assert matplotlib.rcParams["pdf.fonttype"] == 3
    assert again == [path.read_bytes() for path in paths]


def test_pdf_embeds_truetype_and_has_no_date():
    pdf = success_of(["a"]).render("pdf")
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert b"CreationDate" not in pdf


def test_matplotlib_is_not_loaded_until_a_chart_is_rendered():
    code = "import sys, analysis.studies, analysis.attributes.folder; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@each_kind
def test_warnings_notes_and_signature_are_printed_even_without_data(chart_of):
    for systems in (["a"], []):
        printed = words(replace(chart_of(systems), warnings=["INTERIM"], signature="v:1"))
        assert all(each in printed for each in ["INTERIM", "A note.", "Signature: v:1"])
    assert "nothing to show" in printed


@each_kind
def test_names_stay_text(chart_of):
    chart = chart_of([r"$\nope{$", "<b>--&", "_x \u4e2d\x07"])
    assert all(each in words(chart) for each in [r"$\nope{$", "_x [U+4E2D][U+0007]", "Unicode number"])
    assert ElementTree.fromstring(chart.render("svg")).tag.endswith("svg")


@each_kind
def test_each_split_has_an_upright_panel_and_long_names_stay_inside_the_figure(chart_of):
    with drawn(
        chart_of(["a very long name " * 5, "W" * 60], splits=["val", "testA", "testB", "x"])
    ) as figure:
        assert [axes.bbox.height > 0 for axes in figure.axes] == [True] * 4
        for box in boxes(figure, [artist for artist in figure.artists if isinstance(artist, Text)]):
            assert figure.bbox.count_contains(box.corners()) == 4


def test_undefined_values_are_said_to_be_missing_and_not_drawn_as_zero():
    assert "no data" in words(success_of(["a"], estimate=None))
    assert "n = 0" in words(ratings_of(["a"], counts=(0, 0)))
    assert "undefined: a (testA)" in words(tradeoff_of(["a"], quality=float("nan")))


def test_success_is_drawn_in_percent_with_its_interval():
    with drawn(success_of(["a"])) as figure:
        axes = figure.axes[0]
        assert [list(line.get_xdata()) for line in axes.lines] == [[0.6], [0.85], [0.75]]
        assert (axes.get_xlim(), axes.get_xticklabels()[-1].get_text()) == ((0, 1), "100%")
        assert axes.collections[-1].get_segments()[0][:, 0].tolist() == [0.6, 0.85]


def segments(figure):
    """Each answer's part of the bars, without the plain ground that a hatched one has under its number."""
    return [each for each in figure.axes[0].collections if each.get_linewidth()[0]]


@pytest.mark.parametrize(
    ("counts", "spans"), [((1, 2, 7), [(-20, 10), (-10, 20), (10, 70)]), ((1, 3), [(-25, 25), (0, 75)])]
)
def test_bars_diverge_from_the_middle_of_the_scale(counts, spans):
    with drawn(ratings_of(["a"], counts)) as figure:
        extents = [bar.get_paths()[0].get_extents() for bar in segments(figure)]
        assert [(each.x0, each.width) for each in extents] == spans


@pytest.mark.parametrize(("better", "good"), [("high", [False, True]), ("low", [True, False])])
def test_good_answers_are_blue_and_bad_ones_hatched(better, good):
    with drawn(ratings_of(["a"], (1, 1), better)) as figure:
        bars = segments(figure)
        assert [bar.get_facecolor()[0, 2] > bar.get_facecolor()[0, 0] for bar in bars] == good
        assert [not bar.get_hatch() for bar in bars] == good


@pytest.mark.parametrize("step", [0.1, 0])
def test_labels_of_eighteen_settings_do_not_overlap_even_on_one_spot(step):
    with drawn(tradeoff_of(TABLE_8, step=step, splits=["testA", "testB"])) as figure:
        labels = boxes(figure, figure.axes[0].texts)
    assert len(labels) == 18
    assert not any(a.overlaps(b) for a, b in combinations(labels, 2))


@pytest.mark.parametrize("chart_of", [success_of, ratings_of])
def test_each_name_is_level_with_its_own_numbers(chart_of):
    chart = chart_of(["first", "second", "third"])
    chart.data.loc[chart.data["system"] == "first", "n" if "n" in chart.data else "count"] = 111
    with drawn(chart) as figure:
        names = [text for text in figure.findobj(Text) if text.get_text() in {"first", "second", "third"}]
        [count] = [
            text for text in figure.axes[0].texts if "111" in text.get_text() or "333" in text.get_text()
        ]
        level, *others = (box.y0 for box in boxes(figure, [count, *names]))
    assert (
        min(zip(others, names, strict=True), key=lambda pair: abs(pair[0] - level))[1].get_text() == "first"
    )
