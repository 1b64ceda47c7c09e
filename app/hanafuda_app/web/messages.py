"""The messages: all that a client can say, and the position that the server sends it."""

import json
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from hanafuda_app.web.limits import MAX_MESSAGE_BYTES, MAX_NAME_LENGTH, MAX_ROUNDS, Refusal
from hanafuda_env import View
from hanafuda_env.render.scene import Seat, narrator_of, scene_of
from hanafuda_env.support.errors import HanafudaError, one_of
from hanafuda_env.support.schema import Index, Schema, Whole

Json = dict[str, Any]

_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and symbols that look like a space
_BIDI_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def _normalise_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    kinds = {unicodedata.category(char) for char in name}
    if kinds & {"Cc", "Cs"} or _BIDI_CONTROLS & set(map(unicodedata.bidirectional, name)):
        raise HanafudaError("A name cannot hold control characters.")
    shows = any(unicodedata.category(char)[0] in "LNPS" and char not in _BLANKS for char in name)
    if not shows or len(name) > MAX_NAME_LENGTH:
        raise HanafudaError(f"A name has 1 to {MAX_NAME_LENGTH} characters.")
    return name


Name = Annotated[str, AfterValidator(_normalise_name)]


class Settings(Schema):
    game: str = "koikoi"
    rules: str | None = None
    players: Whole | None = None
    rounds: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] | None = None
    opponent: str = "easy"  # in every seat that no person takes


class NewTable(Schema):
    name: Name = "Player"
    company: Literal["alone", "lobby", "invitation"] = "alone"
    settings: Settings = Settings()


class JoinTable(Schema):
    name: Name


class Message(Schema):
    type: str


class Sit(Message):
    token: str


class Move(Message):
    number: Index
    action: Index


class Review(Message):
    step: Index


MESSAGES: dict[str, type[Message]] = {
    "sit": Sit,
    "move": Move,
    "review": Review,
    "hint": Message,
    "start": Message,
    "leave": Message,
}


def read_json(text: str | bytes | None) -> Json:
    content = text.encode(errors="replace") if isinstance(text, str) else text or b""
    if len(content) > MAX_MESSAGE_BYTES:
        raise Refusal(f"A message has at most {MAX_MESSAGE_BYTES:,} bytes.", 413)
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise Refusal("A message is one JSON object.")
    return data


def read_message(text: str | None) -> Message:
    data = read_json(text)
    kind = one_of("type", data.get("type"), MESSAGES)
    return MESSAGES[kind].parse(data | {"type": kind}, kind)


def _isolated(name: str) -> str:
    """A name that runs from right to left must not turn its sentence round."""
    is_right_to_left = {"R", "AL"} & set(map(unicodedata.bidirectional, name))
    return f"\u2068{name}\u2069" if is_right_to_left else name


def _seat(seat: Seat, view: View, number: int) -> Json:
    piles = {f"{kind}s": cards for kind, cards in seat.captures.items()} if seat.zones is None else seat.zones
    return {
        **{name: getattr(seat, name) for name in ("name", "score", "notes", "badges", "hand", "hidden")},
        "piles": [{"name": name, "cards": cards} for name, cards in piles.items()],
        "progress": [one._asdict() for one in narrator_of(view).progress(view, number)],
    }


def _opening(view: View, names: Sequence[str]) -> Json:
    narrator = narrator_of(view)
    draws = [{"seat": one.seat, "card": one.cards[0]} for one in narrator.opening_draws(view)]
    return {
        "draws": draws,
        "choices": narrator.opening_choices(view),
        "lines": list(narrator.opening(view, names)),
    }


def position_message(view: View, names: Sequence[str], events_shown: int, is_over: bool) -> Json:
    """A position for one seat. It is made from a view and the names alone, so it can hold no hidden card.

    `events_shown` is how much of the round's history the seat has had. `is_over`: the match has ended too.
    """
    names = ["You" if seat == view.seat else _isolated(name) for seat, name in enumerate(names)]
    narrator, scene, spec = narrator_of(view), scene_of(view, names), view.setup.spec
    scoring = narrator.scoring(view, names) if view.player is None else None
    return {
        "seat": view.seat,
        "title": scene.title,
        "round": view.round,
        "player": view.player,
        "task": None if view.player is None else narrator.task(view),
        "winners": view.winners if is_over else None,
        "sides": view.sides,
        "seats": [_seat(seat, view, number) for number, seat in enumerate(scene.seats)],
        "field": scene.field,
        "pending": scene.pending,
        "stock": scene.stock_size,
        "buried": scene.buried,
        "moves": [
            {
                "action": action,
                "name": spec.action_name(action),
                "outcome": narrator.outcome(view, action, names),
            }
            for action in view.legal_actions()
        ],
        "events": [
            {"kind": one.kind, "seat": one.seat, "cards": one.cards} for one in view.history[events_shown:]
        ],
        "lines": list(narrator.moves(view, events_shown, names)),
        "opening": _opening(view, names) if view.round == events_shown == 0 else None,
        "scoring": scoring and {**scoring._asdict(), "tallies": [one._asdict() for one in scoring.tallies]},
    }
