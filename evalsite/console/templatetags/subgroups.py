"""What the menu of subgroups needs, on the results page of any kind of subject."""

from django import template

from evalsite.crowd.models import Reported

register = template.Library()


@register.filter
def subgroup_columns(subject: Reported) -> list[str]:
    # This loads pandas, which most pages do not need.
    from evalsite.reports.subgroups import choices_for

    return choices_for(subject)
