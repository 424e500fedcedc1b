"""A form whose rarer fields are folded away: see console/speakers/folded.html."""

from typing import Any

from django.forms import BoundField

from evalsite.console.pages import Form


class FoldedForm(Form):
    template_name = "console/speakers/folded.html"
    main: tuple[str, ...] = ()

    def get_context(self) -> dict[str, Any]:
        folded: list[BoundField] = [field for field in self if field.name not in self.main]
        return super().get_context() | {
            "main": [self[name] for name in self.main if name in self.fields],
            "folded": folded,
            "unfolded": self.is_bound and any(field.errors for field in folded),
        }
