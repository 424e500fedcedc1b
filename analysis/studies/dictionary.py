"""The data dictionary: what each file and column of an export holds."""

import re

from analysis.scores.registry import METRICS, metric_named
from analysis.studies.task import TaskResults

# name or pattern: (type, meaning)
COLUMNS = {
    "study": ("text", "The study's name."),
    "simulated": ("true/false", "True if programs, not people, made the study's judgments."),
    "stimulus": (
        "integer",
        "The stimulus's number in this study. Systems that wrote the same text share one.",
    ),
    "split": ("text", "The dataset's split."),
    "ref_id": ("text", "The target's id in the dataset's own files."),
    "image_id": ("text", "The picture's id in the dataset's own files."),
    "system": ("text", "The system. human is the dataset's references."),
    "systems": ("text", "Every system behind the stimulus, with | between. A | in a name is doubled."),
    "decoder": ("text", "How the system's text was decoded, if that was recorded."),
    "text": ("text", "The expression, as shown."),
    "category": ("text", "The target's category."),
    "same_type_distractors": (
        "integer",
        "Other annotated objects of that category in the picture, crowds aside.",
    ),
    "column_(.+)": ("text", "The target's value in the dataset's own column {}. Empty if it has none."),
    "listener:(.+)": (
        "number",
        "The share of the texts for which the model listener {} picked the target. Empty if it has none.",
    ),
    "imported:(.+)": ("number", "The mean of the texts' imported automatic score {}. Empty if one lacks it."),
    "image_(width|height)": ("integer", "The picture's {} in pixels, as annotated."),
    "target_(x|y|width|height)": ("number", "The {} of the target's box, in those pixels from the top left."),
    "wave": (
        "integer",
        "1 for what the study opened with, and one more for each extension. A target can be in several.",
    ),
    "part": ("integer", "The first look that reads the target. In a later wave it is 1."),
    "rated": ("true/false", "Whether workers were asked the questions about this target's stimuli."),
    "repeated": ("true/false", "Whether the stimulus is to get a second judgment, for agreement."),
    "repeat": ("true/false", "True for such a second judgment. It counts for agreement, and nothing else."),
    "after_last_look": (
        "true/false",
        "True if the target's part comes after the last decided look, so that the results leave it out.",
    ),
    "worker": ("text", "A pseudonym that holds within this study."),
    "assignment": ("integer", "Which of this worker's assignments it was, from 1."),
    "position": ("integer", "The stimulus's place in that assignment, from 1."),
    "answered_at": ("text", "When the last answer was stored, in ISO 8601 and UTC."),
    "fully_judged": ("true/false", "Whether the stimulus has all its judgments. Only then does it count."),
    "reason": (
        "text",
        "Why it does not count: excluded or unconfirmed (the worker), late (no slot was free), unfinished, "
        "or erased (the text, by the player who wrote it).",
    ),
    "stimuli": ("integer", "How many stimuli the worker finished, practice and checks aside."),
    "checks": ("integer", "Hidden checks that the worker answered. In a set, each description is one."),
    "checks_passed": ("integer", "How many of those they got right."),
    "seconds": ("number", "The worker's median time over all of a stimulus's steps, by the browser's clock."),
    "server_seconds": ("number", "The same by the server's clock, which includes loading."),
    "straight_lining": ("number", "The share of stimuli where all questions on one scale got one answer."),
    "agreement": ("number", "The share of other workers' boxes or verdicts that match this worker's."),
    "unconfirmed": ("true/false", "True if a crowd service has yet to vouch for the worker."),
    "excluded": ("text", "The reason for the worker's exclusion, if one is in force."),
    "withdrew": ("true/false", "True if the worker took their consent back."),
    "erased": ("true/false", "True if they had their answers erased too. Their measures are then empty."),
}


def explain(column: str, task: TaskResults) -> tuple[str, str]:
    """Give a column's type and meaning. A column that someone added to the file is taken for text."""
    for question in task.questions:
        if meaning := question.meanings.get(column):
            is_sampled = task.rates_some and question.follows
            return meaning[0], meaning[1] + " Empty where the target is not rated." * is_sampled
    if column == task.seconds:
        doing = column.removeprefix("seconds_to_")
        return "number", f"Seconds taken to {doing}, by the browser's clock or else the server's."
    if column in METRICS:
        return "number", metric_named(column).meaning
    for pattern, (kind, words) in {**COLUMNS, **task.meanings}.items():
        if match := re.fullmatch(pattern, column):
            return kind, words.format(*match.groups())
    return "text", ""


README = """\
# Export of a Refstudy study

{warnings}Signature: `{signature}`

| Path | What it holds |
|---|---|
| `judgments.csv` | a row for each judgment |
| `stimuli.csv` | a row for each target, system and any opponent, with automatic scores; join on `stimulus` |
| `uncounted.csv` | answers that are stored but do not count, with the reason |
| `workers.csv` | a row for each worker: checks, speed, straight-lining and agreement |
| `dictionary.csv` | the type and meaning of every column of those four |
| `study.json` | the frozen design with all its wording, and the reasons for exclusions |
| `replication.json` | what `refstudy replicate` needs to open the same study elsewhere, given the pictures |
| `report.json` | every result, unrounded |
| `tables/` | each table as CSV, XLSX, Markdown and LaTeX |
| `figures/` | each figure as PDF, SVG and PNG |

CSV files are UTF-8 with a byte-order mark. Text that a spreadsheet would take for a formula has an apostrophe
in front, and so has text that starts with an apostrophe: remove one to get the original.

With Refstudy installed, and no database, this makes the tables again:

```python
from analysis.studies import build_report, read_folder

print(build_report(read_folder(".")).to_text())
```
"""
