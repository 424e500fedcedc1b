"""How each worker worked, and whose answers count."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evalsite.console.accounts.roles import is_researcher
from evalsite.console.pages import Form, errors_shown
from evalsite.console.studies.subjects import of_opened
from evalsite.console.studies.worker_rows import ORDER_MINUTES, Row, page_of, roster_of
from evalsite.game import exclusions as game_exclusions
from evalsite.game.models import Game
from evalsite.plurals import counted
from evalsite.crowd.models import Subject
from evalsite.studies import exclusions
from evalsite.studies.models import Study
from evalsite.studies.rules import rules_in_words
from evalsite.studies.tasks import task_of


class Column(NamedTuple):
    key: str
    label: str
    meaning: str
    style: str = ","


CHECKS = Column("passing", "Checks passed", "Hidden items whose answer is known.")
MINUTES = Column("minutes", "Minutes", "From starting to the completion code.", ".1f")
OF_STUDIES = (
    Column("stimuli", "Stimuli", "Answered, without practice and checks."),
    CHECKS,
    MINUTES,
    Column("seconds", "Seconds each", "The median for a stimulus, by their browser's clock.", ".1f"),
    Column("server_seconds", "By our clock", "The same by the server's, which they cannot alter.", ".1f"),
    Column("straight_lining", "Straight-lining", "Stimuli on which every answer was the same.", ".0%"),
    Column("agreement", "Agreement", "With the other workers who count, on the same stimuli.", ".0%"),
)
OF_GAMES = (
    Column("played", "Rounds", "In which they did their part."),
    Column("points", "Points", "As the player saw them."),
    CHECKS,
    MINUTES,
    Column("found", "Found", "Expressions whose target they clicked.", ".0%"),
    Column("click_seconds", "Seconds to click", "The median.", ".1f"),
    Column("same_spot", "Same spot", "Clicks at one place, whatever the picture.", ".0%"),
    Column("understood", "Under\N{SOFT HYPHEN}stood", "Hearings in which their target was found.", ".0%"),
    Column("say_seconds", "Seconds to write", "The median.", ".1f"),
    Column("same_text", "Same text", "The share of their commonest expression.", ".0%"),
    Column("pasted", "Pasted", "Expressions that were pasted in, as their browser says."),
)


class DecisionForm(Form):
    who = forms.MultipleChoiceField(error_messages={"required": "Tick at least one worker first."})
    decision = forms.ChoiceField(choices=[("exclude", "Exclude"), ("reinstate", "Reinstate")])
    reason = forms.CharField(
        label="Reason for excluding",
        required=False,
        max_length=500,
        help_text="Analysts can read it, so leave out a crowd service's ids.",
    )

    def __init__(self, data: Any, rows: list[Row]) -> None:
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        fields["who"].choices = [(row["worker"], row["worker"]) for row in rows]

    def clean(self) -> None:
        if self.cleaned_data.get("decision") == "exclude" and self.cleaned_data.get("reason") == "":
            self.add_error("reason", "An exclusion needs a reason.")


@of_opened
def page(request: HttpRequest, subject: Subject) -> HttpResponse:
    roster = roster_of(subject)
    form = DecisionForm(request.POST if request.method == "POST" else None, roster)
    if form.is_valid():
        with errors_shown(form):
            messages.success(request, _decide(subject, roster, **form.cleaned_data))
            return redirect(request.get_full_path())
    columns = OF_GAMES if isinstance(subject, Game) else OF_STUDIES
    labels = {"worker": "Worker", "standing": "State"} | {each.key: each.label for each in columns}
    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in labels else "worker"
    shown, is_kept = page_of(request, subject, roster, sort)
    for row in shown:
        row["cells"] = [_cell(row, column) for column in columns]
        row["code"] = row["code"] if is_researcher(request) else None
    context = {
        "study": subject,
        "form": form,
        "page": shown,
        "order_minutes": ORDER_MINUTES if is_kept else None,
        "columns": columns,
        "headings": [_heading(key, label, sort) for key, label in labels.items()],
        "ticked": request.POST.getlist("who"),
        "rules": rules_in_words(task_of(subject.design)) if isinstance(subject, Study) else [],
    }
    return render(request, "console/studies/workers.html", context)


def _heading(key: str, label: str, sort: str) -> dict[str, str | None]:
    order = {key: "ascending", f"-{key}": "descending"}.get(sort)
    return {"label": label, "order": order, "next": f"-{key}" if sort == key else key}


def _cell(row: Row, column: Column) -> str:
    if row[column.key] is None:
        return "\N{EN DASH}"
    return (
        f"{row['checks_passed']} of {row['checks']}"
        if column is CHECKS
        else format(row[column.key], column.style)
    )


def _decide(subject: Subject, rows: list[Row], who: list[str], decision: str, reason: str) -> str:
    excludes, is_game = decision == "exclude", isinstance(subject, Game)
    ticked = [row for row in rows if row["worker"] in who and not row["erased"]]
    if not ticked:
        return "Nothing has changed: they withdrew, and their work is erased."
    names = [row["worker"] for row in ticked if bool(row["excluded"]) != excludes]
    if not names:
        return f"Nothing has changed: they {'are excluded already' if excludes else 'were not excluded'}."
    people = counted(len(names), "player" if is_game else "worker")
    work = "Texts and answers" if is_game else "Judgments"
    if not excludes:
        reinstate = game_exclusions.reinstate_player if is_game else exclusions.reinstate_worker
        back = sum(reinstate(subject.name, name) for name in names)
        return f"Reinstated {people}. {work} that still had a place and count again: {back:,}."
    exclude = game_exclusions.exclude_player if is_game else exclusions.exclude_worker
    lost = sum(exclude(subject.name, name, reason) for name in names)
    refill = " Reopen it to refill their places." if subject.state == Study.State.CLOSED else ""
    return f"Excluded {people}. {work} that no longer count: {lost:,}.{refill}"
