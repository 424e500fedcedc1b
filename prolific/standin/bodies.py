"""The requests that Prolific takes. A `ValidationError` becomes its map of problems by field."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

Count = Annotated[int, Field(strict=True, ge=1)]
Words = Annotated[str, Field(min_length=1)]


class Action(BaseModel):
    action: Literal["MANUALLY_REVIEW"]


class Code(BaseModel):
    code: Words
    code_type: Words
    actions: list[Action]


class Range(BaseModel):
    lower: int | None = None
    upper: int | None = None


class Filter(BaseModel):
    filter_id: str
    selected_values: list[str] | None = None
    selected_range: Range | None = None


class Draft(BaseModel):
    reward: Count
    total_available_places: Count
    name: Words
    description: Words
    external_study_url: str = Field(pattern=r"^https?://\S+$")
    prolific_id_option: Literal["url_parameters", "question", "not_required"]
    estimated_completion_time: Count
    maximum_allowed_time: Count | None = None
    completion_codes: list[Code] = Field(min_length=1)
    project: str
    internal_name: str | None = None
    filters: list[Filter] = []
    device_compatibility: list[Literal["desktop", "tablet", "mobile"]] = []


class Transition(BaseModel):
    action: str


class Decision(BaseModel):
    action: Literal["APPROVE", "REJECT"]
    message: str = ""
    rejection_category: Literal["LOW_EFFORT", "FAILED_CHECK", "NO_DATA", "OTHER"] | None = None


class Bonuses(BaseModel):
    study_id: str
    csv_bonuses: Words


class Paging(BaseModel):
    page: int = Field(default=1, ge=1)
    page_size: int = Field(default=20, ge=1)


class Window(BaseModel):
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=20, ge=1)
