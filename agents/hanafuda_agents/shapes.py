"""The shape of one of the project's own networks, as configs and checkpoints state it."""

from typing import Annotated, Literal

from pydantic import Field

from hanafuda_env.schema import AnyCase, Schema, Whole


class Shape(Schema):
    kind: Annotated[Literal["tables", "mlp"], AnyCase] = Field(
        default="tables",
        description="`tables` adds learnt tables of yaku and months to the trunk; `mlp` does not",
    )
    width: Whole = Field(default=128, ge=1, le=4096, description="units in each layer of the trunk")
    layers: Whole = Field(default=2, ge=1, le=16, description="layers in the trunk")
    worths: Whole = Field(default=2, ge=1, le=16, description="numbers that `tables` gives each card")
