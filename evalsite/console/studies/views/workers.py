"""How each worker worked, and whose answers count."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evalsite.console.accounts.roles import is_researcher
from evalsite.console.kinds import CHECKS, Column, Row, pages_of
from evalsite.console.pages import Form, errors_shown, of_opened
from evalsite.console.studies.worker_rows import ORDER_MINUTES, page_of, roster_of
from evalsite.crowd.exclusions import exclude_member, reinstate_member, reopening_refills
from evalsite.crowd.models import Subject
from evalsite.plurals import counted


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
        self.offer("who", (row["worker"] for row in rows))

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
    columns = pages_of(subject).columns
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
        "rules": pages_of(subject).rules(subject),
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
    excludes = decision == "exclude"
    ticked = [row for row in rows if row["worker"] in who and not row["erased"]]
    if not ticked:
        return "Nothing has changed: they withdrew, and their work is erased."
    names = [row["worker"] for row in ticked if bool(row["excluded"]) != excludes]
    if not names:
        return f"Nothing has changed: they {'are excluded already' if excludes else 'were not excluded'}."
    people, work = counted(len(names), subject.member_noun), pages_of(subject).work
    if not excludes:
        back = sum(reinstate_member(subject.name, name) for name in names)
        return f"Reinstated {people}. {work} that still had a place and count again: {back:,}."
    lost = sum(exclude_member(subject.name, name, reason) for name in names)
    may_reopen = any(reopening_refills(subject, name) for name in names)
    refill = " Reopen it to refill their places." if may_reopen else ""
    return f"Excluded {people}. {work} that no longer count: {lost:,}.{refill}"
