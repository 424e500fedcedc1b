"""The parts of Prolific's replies that we read. Money is in cents or pence, and some may have fractions."""

from datetime import datetime
from decimal import Decimal

from pydantic import AliasChoices, BaseModel, Field


class Named(BaseModel):
    id: str
    title: str = ""


class Project(Named):
    workspace: str


class Balance(BaseModel):
    currency_code: str
    available_balance: Decimal


class ListedStudy(BaseModel):
    id: str
    internal_name: str | None = None


class Study(ListedStudy):
    status: str
    total_available_places: int
    reward: Decimal
    total_cost: Decimal
    """Rewards, fees and VAT of all its places."""
    maximum_allowed_time: Decimal | None = None


class Submission(BaseModel):
    id: str
    participant: str = Field(validation_alias=AliasChoices("participant_id", "participant"))
    status: str
    started_at: datetime | None = None
    completed_at: datetime | None = None


class SubmissionDetail(Submission):
    study_id: str
    bonus_payments: list[Decimal] = []


class BonusBatch(BaseModel):
    id: str
    amount: Decimal
    total_amount: Decimal


class Filter(BaseModel):
    filter_id: str
    choices: dict[str, object] | None = None
    max: int | float | str | None = None
