"""The requests that Prolific takes. A `ValidationError` becomes its map of problems by field."""

from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field

Count = Annotated[int, Field(strict=True, ge=1)]
Words = Annotated[str, Field(min_length=1)]


class Cost(BaseModel):
    reward: Count
    total_available_places: Count


class Action(BaseModel):
    action: Literal["MANUALLY_REVIEW", "AUTOMATICALLY_APPROVE", "REQUEST_RETURN"]


class Code(BaseModel):
    code: Words
    code_type: Words
    actions: list[Action]
    actor: Literal["participant", "researcher"] = "participant"


class Range(BaseModel):
    lower: int | None = None
    upper: int | None = None


class Filter(BaseModel):
    filter_id: str
    selected_values: list[str] | None = None
    selected_range: Range | None = None


class Repeats(BaseModel):
    max_submissions_per_participant: int = Field(default=1, ge=-1)


class Draft(Cost):
    name: Words
    description: Words
    external_study_url: str = Field(pattern=r"^https?://\S+$")
    prolific_id_option: Literal["url_parameters", "question", "not_required"]
    estimated_completion_time: Count
    maximum_allowed_time: Count | None = None
    completion_codes: list[Code] = Field(min_length=1)
    project: str
    internal_name: str | None = None
    metadata: Any = None
    filters: list[Filter] = []
    device_compatibility: list[Literal["desktop", "tablet", "mobile"]] = []
    submissions_config: Repeats = Repeats()
    publish_at: AwareDatetime | None = None


class Transition(BaseModel):
    action: str
    publish_at: AwareDatetime | None = None


class Decision(BaseModel):
    action: Literal["APPROVE", "REJECT"]
    message: str = ""
    rejection_category: Literal["LOW_EFFORT", "FAILED_CHECK", "NO_DATA", "OTHER"] | None = None


class ReturnRequest(BaseModel):
    request_return_reasons: list[Words] = Field(min_length=1)


class Approvals(BaseModel):
    submission_ids: list[str] = Field(min_length=1)


class Bonuses(BaseModel):
    study_id: str
    csv_bonuses: Words


class Paging(BaseModel):
    page: int = Field(default=1, ge=1)
    page_size: int = Field(default=20, ge=1)


class Window(BaseModel):
    offset: int = Field(default=0, ge=0)
    limit: int = Field(default=20, ge=1)
