"""The shape of one of the project's own networks, as configs and checkpoints state it."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.schema import AnyCase, Schema, Whole

Kind = Literal["tables", "mlp", "afterstates"]
KINDS = get_args(Kind)


class Shape(Schema):
    kind: Annotated[Kind, AnyCase] = Field(default="tables", description="`tables`, `mlp` or `afterstates`")
    width: Whole = Field(
        default=128,
        ge=1,
        le=4096,
        description="units in a layer; in `afterstates` the first, a multiple of 64",
    )
    layers: Whole = Field(default=2, ge=1, le=16, description="layers in the trunk")
    worths: Whole = Field(default=2, ge=1, le=16, description="numbers that `tables` gives each card")

    @model_validator(mode="after")
    def _fills_its_lines(self) -> Self:
        if self.kind == "afterstates" and self.width % 64:
            raise HanafudaError(f"An afterstates network's width is a multiple of 64, not {self.width}.")
        return self

    def version_for(self, asked: int) -> int:
        """The observation version that such a network gets: version 0 has no afterstates."""
        return 1 if self.kind == "afterstates" and asked == 0 else asked
