"""The XML of questions and answers, and what a framed page needs to know."""

import re
from collections.abc import Mapping
from xml.etree import ElementTree
from xml.sax.saxutils import escape

SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
QUESTION = f"{SCHEMAS}/2006-07-14/ExternalQuestion.xsd"
ANSWERS = f"{SCHEMAS}/2005-10-01/QuestionFormAnswers.xsd"

PREVIEW = "ASSIGNMENT_ID_NOT_AVAILABLE"
SUBMIT_PATH = "/mturk/externalSubmit"
SUBMIT_ORIGINS = ("https://www.mturk.com", "https://workersandbox.mturk.com")
FRAMING_ORIGINS = ("https://worker.mturk.com", *SUBMIT_ORIGINS)
ENTITY_ID = re.compile(r"[A-Z0-9]{1,64}")
WORKER_ID = re.compile(r"A[A-Z0-9]{1,63}")
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
"""What XML cannot hold, and so feedback may not."""
LONGEST_FEEDBACK = 1024


def external_question(url: str) -> str:
    """A height of 0 fits the frame to the worker's window."""
    return (
        f'<ExternalQuestion xmlns="{QUESTION}">'
        f"<ExternalURL>{escape(url)}</ExternalURL><FrameHeight>0</FrameHeight></ExternalQuestion>"
    )


def url_of(question: str) -> str:
    """Raises `ValueError` for anything but a whole ExternalQuestion."""
    try:
        root = ElementTree.fromstring(question)
    except ElementTree.ParseError as error:
        raise ValueError(str(error)) from None
    url, height = (
        root.findtext(f"{{{QUESTION}}}{tag}", "").strip() for tag in ("ExternalURL", "FrameHeight")
    )
    if root.tag != f"{{{QUESTION}}}ExternalQuestion" or not url or not height.isdecimal():
        raise ValueError("expected an ExternalQuestion with an ExternalURL and a FrameHeight")
    return url


def answer_xml(fields: Mapping[str, str]) -> str:
    answers = "".join(
        f"<Answer><QuestionIdentifier>{escape(name)}</QuestionIdentifier>"
        f"<FreeText>{escape(text)}</FreeText></Answer>"
        for name, text in fields.items()
    )
    return f'<QuestionFormAnswers xmlns="{ANSWERS}">{CONTROL.sub("", answers)}</QuestionFormAnswers>'
