"""The list of built-in networks, and a network's shape as configs and checkpoints state it.

A new kind is a subclass of `base.BuiltInNetwork` in a file of its own, and a line in KINDS. This file does
not import torch, so that a bad config is refused at once.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from hanafuda_env.core.narrator import joined
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.schema import AnyCase, Schema, Whole

ILLEGAL = -1e9  # an illegal action's logit: finite, so that its share of the entropy is 0 and not NaN
LINE = 64  # units that the tables' kernels work on at once


@dataclass(frozen=True)
class Kind:
    network: str  # its class, as module:name within this folder
    observation_version: int = 0  # the one that it reads
    width_step: int = 1  # its width is a multiple of this
    # Like AfterstateNetwork, it gets its values and logits from a forecast of the round and an equity table.
    forecasts_rounds: bool = False
    has_tables: bool = False  # those of yaku_month_tables.py
    has_memory: bool = False  # it reads the history apart from the other fields


KINDS = {
    "tables": Kind("dense:Network", has_tables=True),
    "mlp": Kind("dense:Network"),
    "afterstates": Kind(
        "afterstates.network:AfterstateNetwork",
        observation_version=1,
        width_step=64,
        forecasts_rounds=True,
    ),
    "gru": Kind("memory:GRUNetwork", observation_version=2, has_tables=True, has_memory=True),
    "transformer": Kind("memory:TransformerNetwork", observation_version=2, has_tables=True, has_memory=True),
}

if TYPE_CHECKING:
    KindName = str
else:
    KindName = Literal[tuple(KINDS)]


class Shape(Schema):
    kind: Annotated[KindName, AnyCase] = Field(
        default="tables", description=joined((f"`{name}`" for name in KINDS), "or")
    )
    width: Whole = Field(
        default=128,
        ge=1,
        le=4096,
        description="units in a layer; in `afterstates` the first, a multiple of 64",
    )
    layers: Whole = Field(default=2, ge=1, le=16, description="layers in the trunk")
    worths: Whole = Field(default=2, ge=1, le=16, description="numbers that `tables` gives each card")

    @property
    def traits(self) -> Kind:
        """Its line of KINDS. A network of the user's own, which a config may name, gets the defaults."""
        return KINDS.get(self.kind) or Kind(self.kind)

    @property
    def suits_table_kernels(self) -> bool:
        return self.traits.has_tables and self.width % LINE == 0

    @model_validator(mode="after")
    def _check_width(self) -> Self:
        if self.width % (step := self.traits.width_step):
            raise HanafudaError(f"The {self.kind} network's width is a multiple of {step}, not {self.width}.")
        return self

    def version_for(self, asked: int) -> int:
        """The observation version that such a network gets. Asking for 0 leaves that to the kind."""
        return self.traits.observation_version if asked == 0 else asked
