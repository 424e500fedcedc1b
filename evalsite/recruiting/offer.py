"""What a researcher offers to workers."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from evalsite.crowd.design import Text

Amount = Annotated[Decimal, Field(gt=0, max_digits=11, decimal_places=2)]


class Offer(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    title: Text = Field(max_length=128)
    description: Text = Field(max_length=2000)
    reward: Amount
    currency: str = Field(default="USD", pattern=r"^[A-Z]{3}$")
    minutes: int = Field(ge=1, le=600, description="How long the work is expected to take.")
    days: int = Field(default=7, ge=1, le=365, description="How long the posting stays listed.")
    countries: list[Annotated[str, Field(pattern=r"^[A-Z]{2}$")]] = Field(default=[], max_length=30)
    min_approval_rate: int | None = Field(default=None, ge=0, le=100)
    min_approved: int | None = Field(default=None, ge=0)
    keep_out: list[Text] = Field(default=[], description="Studies and games whose workers may not take part.")
    project: str = Field(default="", description="Prolific's id of the project.")
    review: Literal["auto", "manual"] = "auto"

    @property
    def minutes_allowed(self) -> int:
        """Generous, and above Prolific's least of 2 + 2t + 2√t."""
        return max(30, 10 + 4 * self.minutes)
