"""One match of a file of records, checked against the rules."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hanafuda_env import Game, HanafudaError, Record, read_records
from hanafuda_env.support.errors import as_integer, brief, found_in, printable

_CAUSES = {"resigned": "resigned", "away": "stayed away", "time": "ran out of time"}


class EarlyEnding(BaseModel):
    reason: Literal["resigned", "away", "time"]
    seat: int
    winners: tuple[int, ...]


@dataclass(frozen=True)
class SavedMatch:
    record: Record
    final: Game  # after the record's last action
    names: list[str]  # one per seat
    notes: list[str]  # what there is to say of the rest of the file


def _find(path: Path, match: int) -> tuple[Record, list[str]]:
    """The match, and what there is to say of the rest of its file."""
    if as_integer(match) is None or match < 1:
        raise HanafudaError(f"Matches count from 1, so there is no match {brief(match)}.")
    found, count, notes = None, 0, []
    try:
        for count, record in enumerate(read_records(path), start=1):
            found = record if count == match else found
    except HanafudaError as error:
        if found is None:
            raise
        notes.append(printable(str(error)))
    if not count:
        raise HanafudaError(f"{path} is empty: it holds no match.")
    if found is None:
        held = "1 match" if count == 1 else f"{count} matches"
        raise HanafudaError(f"{path} holds {held}, so there is no match {match}.")
    if count > 1:
        notes.insert(0, f"Match {match} of {count} in this file; --match picks another.")
    return found, notes


def names_of(record: Record) -> list[str]:
    agents = record.info.get("agents")
    if isinstance(agents, list) and list(map(type, agents)) == [str] * record.players:
        return agents
    return [f"Seat #{seat}" for seat in range(record.players)]


def ending_of(record: Record) -> EarlyEnding | None:
    """How a match in the browser was cut short. `info` is free, so anything else there is no fault."""
    try:
        ending = EarlyEnding.model_validate(record.info.get("ending"))
    except ValidationError:
        return None
    return (
        ending
        if not record.is_over and {ending.seat, *ending.winners} <= set(range(record.players))
        else None
    )


def read_match(path: Path, match: int) -> SavedMatch:
    """A file's match number `match`, from 1."""
    record, notes = _find(path, match)
    with found_in(f"{path}, match {match}"):
        final, names = record.final(), names_of(record)
    if ending := ending_of(record):
        notes.append(printable(f"The match ended early: {names[ending.seat]} {_CAUSES[ending.reason]}."))
    return SavedMatch(record, final, names, notes)
