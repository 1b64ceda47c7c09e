"""The messages: all that a client can say, and the position that the server sends it."""

import json
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from hanafuda_app.web.limits import MAX_CLOCK_SECONDS, MAX_MESSAGE_BYTES, MAX_NAME_LENGTH, MAX_ROUNDS, Refusal
from hanafuda_env import View
from hanafuda_env.core.narrator import Announcement, Phrase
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
    rounds: Whole | None = None
    opponent: str = "easy"  # in every seat that no person takes
    clock: Annotated[Whole, Field(ge=1, le=MAX_CLOCK_SECONDS)] | None = None  # seconds for a move
    watched: str | None = None  # an agent that plays the person's seat


class AskedSettings(Settings):
    rounds: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] | None = None


class NewTable(Schema):
    name: Name = "Player"
    company: Literal["alone", "lobby", "invitation", "lesson"] = "alone"
    settings: AskedSettings = AskedSettings()


class JoinTable(Schema):
    name: Name
    token: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{32,128}$")] | None = None


class Message(Schema):
    type: str


class Sit(Message):
    token: str


class AtOwnTurn(Message):
    number: Index


class Move(AtOwnTurn):
    action: Index


class AboutAbsent(Message):
    seat: Index


class Analyse(Message):
    seat: Index | None = None


class Review(Analyse):
    step: Index


MESSAGES: dict[str, type[Message]] = {
    "sit": Sit,
    "move": Move,
    "review": Review,
    "analyse": Analyse,
    **dict.fromkeys(("undo", "step"), AtOwnTurn),
    **dict.fromkeys(("replace", "end"), AboutAbsent),
    **dict.fromkeys(("hint", "start", "leave", "resign", "rematch", "ping"), Message),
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


def _in_english(view: View, phrase: Phrase) -> Phrase:
    words, unit = narrator_of(view).words, narrator_of(view).unit
    return tuple(words.spelt_out(part, unit) if isinstance(part, str) else part for part in phrase)


def _scoring(view: View, names: Sequence[str]) -> Json:
    narrator = narrator_of(view)
    scoring = narrator.scoring(view, names)
    accounts = [
        {
            "name": name,
            "lines": [line._asdict() for line in lines],
            "points": sum(line.points for line in lines),
        }
        for name, lines in narrator.accounts(view, names)
    ]
    return {**scoring._asdict(), "tallies": [one._asdict() for one in scoring.tallies], "accounts": accounts}


def happenings(view: View, names: Sequence[str], events_shown: int) -> Json:
    """What the seat has seen after so many events of the round."""
    lines = list(narrator_of(view).moves(view, events_shown, [*map(_isolated, names)]))
    return {
        "events": [
            {"kind": one.kind, "seat": one.seat, "cards": one.cards} for one in view.history[events_shown:]
        ],
        "lines": [_in_english(view, line) for line in lines],
        "special": [isinstance(line, Announcement) for line in lines],
    }


def position_message(view: View, names: Sequence[str], events_shown: int, is_over: bool) -> Json:
    """A position for one seat. It is made from a view and the names alone, so it can hold no hidden card.

    `events_shown` is how much of the round's history the seat has had. `is_over`: the match has ended too.
    """
    happened, names = happenings(view, names, events_shown), [*map(_isolated, names)]
    narrator, scene, spec = narrator_of(view), scene_of(view, names), view.setup.spec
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
                "outcome": _in_english(view, narrator.outcome(view, action, names)),
            }
            for action in view.legal_actions()
        ],
        "stakes": [one._asdict() for one in narrator.stakes(view)],
        **happened,
        "opening": _opening(view, names) if view.round == events_shown == 0 else None,
        "scoring": _scoring(view, names) if view.player is None else None,
    }
