"""The base of every model that users fill in: rules, configs and records."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Strict, ValidationError, model_validator

from hanafuda_env.support.errors import HanafudaError, brief, int_if_whole, unknown


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def lowered(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


Whole = Annotated[int, Strict(), BeforeValidator(int_if_whole), BeforeValidator(_plain)]
Index = Annotated[int, Strict(), BeforeValidator(_plain)]  # such as an action, which no float stands for
Number = Annotated[float, Strict(), BeforeValidator(_plain)]
Switch = Annotated[bool, Strict(), BeforeValidator(_plain)]
AnyCase = BeforeValidator(lowered)


def tidy_keys(mapping: Mapping[Any, Any], dash: str = "_") -> dict[str, Any]:
    """`mapping` with its keys in lower case, and `dash` between the words of each."""
    tidy: dict[str, Any] = {}
    for key, value in mapping.items():
        name = str(key).strip().lower().replace("-", dash).replace("_", dash)
        if name in tidy:
            raise HanafudaError(f"The key {brief(name)} is given twice.")
        tidy[name] = value
    return tidy


def check_format(what: str, version: object, newest: int) -> None:
    """Refuse a stored file whose format version this release does not know."""
    number = int_if_whole(version)
    if type(number) is not int or number < 1:
        raise HanafudaError(f"{what} has no valid format version (found {brief(version)}).")
    if number > newest:
        raise HanafudaError(
            f"{what} has format version {number}, but this release reads up to {newest}. Upgrade hanafuda."
        )


class Schema(BaseModel):
    """Immutable. Keys may be in any letter case, and unknown ones are refused."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        tidy = tidy_keys(data)
        for key in tidy:
            if key not in cls.model_fields:
                raise unknown("key", key, cls.model_fields)
        return tidy

    @classmethod
    def parse(cls, data: object, source: str) -> Self:
        """Validate `data`. The error names `source` and the first key at fault."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
        if fault["type"] == "value_error":
            reason = str(fault["ctx"]["error"])
        elif fault["type"] == "missing":
            reason = "it is missing."
        elif fault["type"] in ("too_short", "too_long"):
            reason = f"{fault['msg']}."
        elif fault["type"] == "model_type":
            reason = f"should be a table of keys, not {brief(fault['input'])}."
        else:
            reason = f"{fault['msg'].removeprefix('Input ')}, not {brief(fault['input'])}."
        key = ".".join(map(str, fault["loc"]))
        raise HanafudaError(": ".join(filter(None, (source, key, reason))))
