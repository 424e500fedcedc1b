"""The labels are in the styles of ISO 3166's formal names, old and new."""

import pytest

from marketplace.errors import Refused
from prolific.countries import choice_for

LABELS = {
    "VE": "Venezuela, Bolivarian Republic of",
    "MK": "Macedonia",
    "CG": "Congo",
    "CD": "Congo the Democratic Republic of the",
    "KR": "Korea",
    "KP": "Korea, Democratic People's Republic of",
    "CI": "Cote d'Ivoire",
    "NE": "Niger",
    "NG": "Nigeria",
    "GN": "Guinea",
    "GW": "Guinea-Bissau",
    "LC": "Saint Lucia",
    "TT": "Trinidad and Tobago",
    "TZ": "Tanzania, United Republic of",
    "IR": "Iran (Islamic Republic of)",
    "VG": "Virgin Islands, British",
    "VI": "Virgin Islands, U.S.",
    "US": "United States",
    "UM": "United States Minor Outlying Islands",
}


def test_each_country_is_found_under_its_own_label():
    assert [choice_for(code, LABELS) for code in LABELS] == list(LABELS)


@pytest.mark.parametrize("code", ["KR", "CG", "NE", "US", "VI"])
def test_a_country_that_is_not_offered_is_not_taken_for_its_namesake(code):
    with pytest.raises(Refused, match="lists no country"):
        choice_for(code, {key: label for key, label in LABELS.items() if key != code})
