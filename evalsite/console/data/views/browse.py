"""Searching a dataset: each target in its picture, beside what people and systems said of it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from evalsite.console.data.gap_forms import GapForm, ticks_in
from evalsite.console.data.views.gaps import ByGap, scoring_offered
from evalsite.console.data.views.shown_systems import AT_FIRST, arranged, groups_of
from evalsite.console.pages import Form, paged
from evalsite.corpus.lookup import splits_among
from evalsite.corpus.models import HUMAN, Dataset, Expression, Object, Picture, Reference, Target
from evalsite.corpus.screen_copies import copies_of, read_or_make
from evalsite.errors import InputError

PAGE = 24


class SearchForm(Form):
    text = forms.CharField(label="Words", required=False, max_length=200, widget=forms.SearchInput)
    system = forms.ChoiceField(label="Said by", required=False)
    category = forms.ChoiceField(label="Category", required=False)
    split = forms.ChoiceField(label="Split", required=False)
    target = forms.CharField(label="Target id", required=False)
    picture = forms.CharField(label="Picture id", required=False)

    def __init__(self, given: Any, dataset: Dataset) -> None:
        self.groups = groups_of(dataset)
        given = given.copy()
        # A system that has been renamed or deleted since a link was made is no mistake.
        ticked = [name for name in given.getlist("show") if name in self.groups]
        given.setlist("show", ticked if ticked or "chosen" in given else list(self.groups)[:AT_FIRST])
        super().__init__(given)
        self.fields["show"] = forms.MultipleChoiceField(
            choices=[(key, group.label) for key, group in self.groups.items()],
            label="Systems to show",
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        splits = splits_among(dataset.targets.all())
        categories = (
            dataset.targets.values_list("object__category", flat=True)
            if splits
            else Object.objects.filter(picture__dataset=dataset).values_list("category", flat=True)
        )
        systems = [HUMAN, *dataset.systems.order_by("name").values_list("name", flat=True)]
        self.offer("system", systems, "Anyone")
        self.offer("category", sorted(categories.distinct()), "Any")
        self.offer("split", splits, "Any")
        if not self.groups:
            del self.fields["show"]
        if not splits:
            self.fields = {name: self.fields[name] for name in ("category", "picture")}


@require_safe
def browse(request: HttpRequest, key: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=key)
    form, ticks = SearchForm(request.GET, dataset), ticks_in(request.GET)
    context: dict[str, Any] = {"dataset": dataset, "form": form, "ticks": ticks}
    context["gap_form"] = GapForm(request.GET, dataset) if form.groups else None
    if form.is_valid():
        shown = form.cleaned_data.pop("show", [])
        wanted = {name: value for name, value in form.cleaned_data.items() if value}
        find, show = (_find_targets, _targets) if "split" in form.fields else (_find_pictures, _pictures)
        found = find(dataset, wanted).order_by("pk")
        by_gap = _by_gap(context, found, wanted.get("split"))
        page = paged(request, by_gap.keys if by_gap else found.values_list("pk", flat=True), PAGE)
        context |= {"page": page, "wanted": wanted, "by_gap": by_gap} | show(list(page), wanted)
        for card in context.get("targets", []):
            sought = [*(by_gap.systems if by_gap else []), *filter(None, [wanted.get("system")])]
            card |= arranged(card["said"], form.groups, shown, sought)
            values = card["target"].columns
            card["columns"] = [(name, values[name]) for name in dataset.columns if name in values]
            card["gap"] = by_gap and by_gap.card(card["target"].source_id)
    here = {card["target"].source_id for card in context.get("targets", [])}
    context["other_ticks"] = [each for each in ticks if each not in here]
    return render(request, "console/data/browse.html", context)


def _by_gap(context: dict[str, Any], targets: QuerySet[Any], split: str | None) -> ByGap | None:
    """Order the targets by a gap, if one is asked for and can be had. Otherwise the page says why not."""
    dataset, form = context["dataset"], context["gap_form"]
    if form and form.is_valid() and form.measured():
        with scoring_offered(dataset, form, context):
            return ByGap(dataset, form, targets, split)
    return None


def _find_targets(dataset: Dataset, wanted: dict[str, str]) -> QuerySet[Any]:
    columns = {
        "category": "object__category",
        "split": "split",
        "target": "source_id",
        "picture": "object__picture__source_id",
    }
    targets = dataset.targets.filter(**{columns[name]: wanted[name] for name in columns if name in wanted})
    references = Reference.objects.all()
    expressions = Expression.objects.filter(system__dataset=dataset)
    if text := wanted.get("text"):
        # The plain test comes first, and spares most rows the slow one.
        saying = Q(text__icontains=text) & Q(text__iregex=_whole_words(text))
        references, expressions = references.filter(saying), expressions.filter(saying)
    if (system := wanted.get("system")) == HUMAN:
        return targets.filter(pk__in=references.values("target"))
    if system:
        return targets.filter(pk__in=expressions.filter(system__name=system).values("target"))
    if text:
        return targets.filter(Q(pk__in=references.values("target")) | Q(pk__in=expressions.values("target")))
    return targets


def _whole_words(text: str) -> str:
    """Make a pattern by which "man" misses "woman". Only ASCII edges count: some scripts have no spaces."""
    first, last = (edge.isascii() and edge.isalnum() for edge in (text[0], text[-1]))
    return (r"(^|\W)" if first else "") + re.escape(text) + (r"(\W|$)" if last else "")


def _find_pictures(dataset: Dataset, wanted: dict[str, str]) -> QuerySet[Any]:
    pictures = dataset.pictures.all()
    if "picture" in wanted:
        pictures = pictures.filter(source_id=wanted["picture"])
    if "category" in wanted:
        pictures = pictures.filter(
            pk__in=Object.objects.filter(category=wanted["category"]).values("picture")
        )
    return pictures


def _targets(keys: Sequence[int], wanted: dict[str, str]) -> dict[str, Any]:
    rows = Target.objects.filter(pk__in=keys).select_related("object__picture").defer("object__mask")
    targets = sorted(rows, key=lambda each: keys.index(each.pk))
    said: dict[int, dict[str, list[tuple[str, bool]]]] = defaultdict(lambda: defaultdict(list))
    references = Reference.objects.filter(target__in=keys).order_by("pk").values_list("target", "text")
    expressions = Expression.objects.filter(target__in=keys).order_by("system__name", "position")
    sought = re.compile(_whole_words(wanted["text"]), re.IGNORECASE) if "text" in wanted else None
    for target, system, text in [
        *((target, HUMAN, text) for target, text in references),
        *expressions.values_list("target", "system__name", "text"),
    ]:
        matches = sought and wanted.get("system", system) == system and sought.search(text)
        said[target][system].append((text, bool(matches)))
    objects = _objects_in([each.object.picture_id for each in targets])
    return {
        "targets": [
            _scene(each.object.picture, objects[each.object.picture_id], [each.object])
            | {"target": each, "said": said[each.pk]}
            for each in targets
        ]
    }


def _pictures(keys: Sequence[int], wanted: dict[str, str]) -> dict[str, Any]:
    objects, category = _objects_in(keys), wanted.get("category")
    return {
        "pictures": [
            _scene(
                each, objects[each.pk], [one for one in objects[each.pk] if category in (None, one.category)]
            )
            | {"categories": ", ".join(sorted({one.category for one in objects[each.pk]}))}
            for each in Picture.objects.filter(pk__in=keys).order_by("pk")
        ]
    }


def _objects_in(pictures: Sequence[int]) -> dict[int, list[Object]]:
    objects = defaultdict(list)
    for each in Object.objects.filter(picture__in=pictures).defer("mask"):
        objects[each.picture_id].append(each)
    return objects


def _scene(picture: Picture, objects: Sequence[Object], marked: Sequence[Object]) -> dict[str, Any]:
    others = [("other", each.box) for each in objects if each not in marked]
    return {
        "picture": picture,
        "src": reverse("dataset-picture", args=[picture.pk]) if picture.file else "",
        "boxes": others + [("target", each.box) for each in marked],
    }


@require_safe
@cache_control(private=True, max_age=3600)
def picture(request: HttpRequest, key: int) -> HttpResponse:
    """Give the workers' copy of a picture, since a browser would turn the original, and miss the boxes.

    One that no job has made yet is made here, as the console has processes of its own.
    """
    found = get_object_or_404(Picture.objects.exclude(file=""), pk=key)
    try:
        content = read_or_make(copies_of([found.pk])[found.pk])
    except InputError as error:
        raise Http404 from error
    return HttpResponse(content, content_type="image/jpeg")
