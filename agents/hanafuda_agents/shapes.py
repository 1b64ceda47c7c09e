"""The shape of one of the project's own networks, as configs and checkpoints state it."""

from typing import Annotated, Literal

from pydantic import Field

from hanafuda_env.schema import AnyCase, Schema, Whole


class Shape(Schema):
    kind: Annotated[Literal["months", "mlp"], AnyCase] = Field(
        default="months",
        description="`months` adds to the trunk one small network shared by the months; `mlp` does not",
    )
    width: Whole = Field(default=128, ge=1, le=4096, description="units in each layer of the trunk")
    layers: Whole = Field(default=1, ge=1, le=16, description="layers in the trunk")
    month_width: Whole = Field(default=48, ge=1, le=1024, description="units in the months' two layers")
    month_context: Whole = Field(
        default=8, ge=1, le=256, description="numbers that the trunk hands each month"
    )
