"""All that a client can say."""

import json
import unicodedata
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from hanafuda_app.web.limits import LONGEST_NAME, MAX_MESSAGE_BYTES, ROUNDS_CAP, Refusal
from hanafuda_env.support.errors import HanafudaError, one_of
from hanafuda_env.support.schema import Schema, Whole

_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"  # letters and symbols that look like a space
_TURNS_TEXT_ROUND = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def _tidy_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", text).split())
    kinds = {unicodedata.category(char) for char in name}
    if kinds & {"Cc", "Cs"} or _TURNS_TEXT_ROUND & set(map(unicodedata.bidirectional, name)):
        raise HanafudaError("A name cannot hold control characters.")
    shows = any(unicodedata.category(char)[0] in "LNPS" and char not in _BLANKS for char in name)
    if not shows or len(name) > LONGEST_NAME:
        raise HanafudaError(f"A name has 1 to {LONGEST_NAME} characters.")
    return name


Name = Annotated[str, AfterValidator(_tidy_name)]


class Settings(Schema):
    game: str = "koikoi"
    rules: str | None = None
    players: Whole | None = None
    rounds: Annotated[Whole, Field(ge=1, le=ROUNDS_CAP)] | None = None
    opponent: str = "easy"  # in every seat that no person takes


class NewTable(Schema):
    name: Name = "Player"
    company: Literal["alone", "lobby", "invitation"] = "alone"
    settings: Settings = Settings()


class Joining(Schema):
    name: Name


class Message(Schema):
    type: str


class Sit(Message):
    token: str


class Move(Message):
    number: Whole
    action: Whole


class Review(Message):
    step: Whole


MESSAGES: dict[str, type[Message]] = {
    "sit": Sit,
    "move": Move,
    "review": Review,
    "hint": Message,
    "start": Message,
    "leave": Message,
}


def read_json(text: str | bytes | None) -> dict[str, Any]:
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
