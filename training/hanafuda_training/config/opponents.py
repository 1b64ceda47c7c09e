"""The config's `opponents`: a weighted list, from which each match draws one."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.schema import Number, Schema, lowered

SELF, PAST = "self", "past"
MAX_OPPONENTS, MAX_WEIGHT = 100, 10**6


def _keyword_in_any_case(name: str) -> str:
    return lowered(name) if lowered(name) in (SELF, PAST) else name


class Opponent(Schema):
    agent: Annotated[str, AfterValidator(_keyword_in_any_case)]
    weight: Annotated[Number, Field(ge=0, le=MAX_WEIGHT)] = 1.0


def _as_tables(value: Any) -> Any:
    """A name alone has the weight 1, and a single entry needs no list."""
    entries = [value] if isinstance(value, str | Mapping) else value
    if not isinstance(entries, list | tuple):
        return entries
    return [{"agent": one} if isinstance(one, str) else one for one in entries]


def _can_be_drawn(opponents: tuple[Opponent, ...]) -> tuple[Opponent, ...]:
    if opponents and not any(one.weight for one in opponents):
        raise HanafudaError("at least one weight must be above 0.")
    return opponents


Opponents = Annotated[
    tuple[Opponent, ...],
    Field(max_length=MAX_OPPONENTS),
    BeforeValidator(_as_tables),
    AfterValidator(_can_be_drawn),
]
