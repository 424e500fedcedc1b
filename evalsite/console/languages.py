"""The language fields of a design's form, and the download of a catalogue to start from."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from pydantic import BaseModel, ValidationError

from analysis.languages import locale_of, name_of
from evalsite.console.pages import Form, attachment, errors_shown
from evalsite.crowd.languages import ENGLISH, SHIPPED, po
from evalsite.crowd.languages.catalogue import Language, OptionalCatalogue, checked_code
from evalsite.crowd.languages.designs import D, translated

BUILT_IN = (ENGLISH, *SHIPPED)


class Former(BaseModel):
    """The keys that the form's built-in texts were translated by when it was opened."""

    language: Language = ENGLISH
    catalogue: OptionalCatalogue = None
    frozen_catalogue: OptionalCatalogue = None


class LanguageForm(Form):
    language = forms.CharField(
        required=False,
        empty_value=ENGLISH,
        widget=forms.Select,
        help_text="Of the workers' pages. Saving translates the built-in texts below, and never your own.",
    )
    catalogue_file = forms.FileField(
        label="Your own catalogue",
        required=False,
        widget=forms.FileInput({"accept": ".po"}),
        help_text="A .po file, for another language or to correct ours, which are model-translated.",
    )
    drops_catalogue = forms.BooleanField(required=False)
    catalogue = forms.JSONField(required=False, widget=forms.HiddenInput)
    former = forms.JSONField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any = None, files: Any = None, **options: Any) -> None:
        super().__init__(data and data.copy(), files, **options)
        self.initial["former"] = {
            key: self.initial[key] for key in Former.model_fields if key in self.initial
        }
        names = map(str, locale_of(ENGLISH).languages)
        others = {code for code in names if len(code) == 2} | {self["language"].value() or ENGLISH}
        self.fields["language"].widget.choices = [
            ("Built in", [(code, name_of(code)) for code in BUILT_IN]),
            ("With your own catalogue", sorted(((c, name_of(c)) for c in others - {*BUILT_IN}), key=_label)),
        ]
        self.fields["drops_catalogue"].label = "Remove the catalogue that this design has"
        self.downloads = [(code, name_of(code)) for code in SHIPPED]

    @property
    def has_catalogue(self) -> bool:
        return self["catalogue"].value() not in (None, "", "null")

    def clean(self) -> None:
        given = self.cleaned_data
        try:
            language = checked_code(given.get("language", ENGLISH))
            self.written_in = Former.model_validate(given.get("former") or {})
        except (ValueError, ValidationError):
            self.add_error("language", "Choose one from the list.")
            return
        if given.get("drops_catalogue"):
            given["catalogue"] = None
        if upload := given.get("catalogue_file"):
            with errors_shown(self, "catalogue_file"):
                self._keep(po.read_po(upload.read(po.LARGEST + 1), language), language)
        elif given.get("catalogue") and language != self.data.get("uploaded_for", self.written_in.language):
            self.add_error(
                "language", "Your catalogue is for another language. Remove it, or upload a new one."
            )

    def _keep(self, catalogue: Any, language: str) -> None:
        """Carry an upload on in the form, so that it outlasts an error in another field."""
        sent: Any = self.data
        self.cleaned_data["catalogue"] = catalogue
        sent["catalogue"], sent["uploaded_for"] = self.fields["catalogue"].prepare_value(catalogue), language
        sent.pop("drops_catalogue", None)

    def in_its_language(self, design: D) -> D | None:
        """Translate the design's built-in texts, or give None with the error beside its field."""
        with errors_shown(self, "catalogue_file"):
            return translated(design, self.written_in.model_dump())
        return None


def _label(choice: tuple[str, str]) -> str:
    return choice[1]


@require_safe
def download(request: HttpRequest, language: str) -> HttpResponse:
    if language not in ("template", *SHIPPED):
        raise Http404
    text = po.po_text(language if language in SHIPPED else None)
    return attachment(text, f"{language}.po", "text/x-gettext-translation; charset=utf-8")
