"""The entries of a match's file. Players count from 1 there, and a card is [month, n], both from 1."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import ConfigDict, Field, PlainValidator, model_validator
from pydantic.alias_generators import to_camel

from hanafuda_env.cards import DECK
from hanafuda_env.core.rules import MAX_ROUNDS
from hanafuda_env.support.errors import HanafudaError, brief
from hanafuda_env.support.schema import Schema, Switch, Whole

_IDS = {(card.id // 4 + 1, card.id % 4 + 1): card.id for card in DECK}


def _card(value: object) -> int:
    if isinstance(value, list) and list(map(type, value)) == [int, int] and tuple(value) in _IDS:
        return _IDS[tuple(value)]
    raise HanafudaError(f"a card is [month, n], from [1, 1] to [12, 4], not {brief(value)}.")


def _cards(value: object) -> tuple[int, ...]:
    if not isinstance(value, list) or len(value) > len(DECK):
        raise HanafudaError(f"should be a list of at most {len(DECK)} cards, not {brief(value)}.")
    return tuple(map(_card, value))


def spelt(cards: Iterable[int]) -> str:
    """Cards as the file writes them, with their names."""
    return ", ".join(f"[{card // 4 + 1}, {card % 4 + 1}] ({DECK[card].name})" for card in cards) or "nothing"


_Card = Annotated[int, PlainValidator(_card)]
_Cards = Annotated[tuple[int, ...], PlainValidator(_cards)]
_Player = Annotated[Whole, Field(ge=1, le=2)]
_Winner = Annotated[Whole, Field(ge=0, le=2)]  # 0 is nobody
_Score = Annotated[Whole, Field(ge=-(10**9), le=10**9)]


class _Entry(Schema):
    """Messages spell a key as the format does. The format is not ours, so further keys are passed over."""

    model_config = ConfigDict(alias_generator=to_camel)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        keys = (str(field.alias) for field in cls.model_fields.values())
        return {key: data[key.lower()] for key in keys if key.lower() in data}


class Info(_Entry):
    player1_name: str | None = None
    player2_name: str | None = None
    player1_init_pts: Annotated[_Score, Field(ge=1)]
    player2_init_pts: Annotated[_Score, Field(ge=1)]
    num_round: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)]


class Result(_Entry):
    is_over: Switch
    game_winner: _Winner | None = None
    player1_end_pts: _Score | None = None
    player2_end_pts: _Score | None = None


class Match(_Entry):
    info: Info
    result: Result
    record: dict[str, Any]


class Basic(_Entry):
    dealer: Annotated[_Player, Field(alias="Dealer")]
    init_hand1: _Cards
    init_hand2: _Cards
    init_board: _Cards
    init_pile: _Cards  # drawn from its end
    round_winner: _Winner | None = None
    player1_round_pts: _Score | None = None
    player2_round_pts: _Score | None = None


class Round(_Entry):
    basic: Basic


class Turn(_Entry):
    """The keys are written in this order as the turn goes on, so a match's last turn may lack the rest."""

    player_in_turn: _Player | None = None
    discard_card: _Card | None = None
    collect_card: _Cards | None = None
    draw_card: _Card | None = None
    collect_card2: _Cards | None = None
    is_koi_koi: Switch | None = None


def numbered(table: Mapping[str, Any], word: str, besides: str | None = None) -> list[Any]:
    """The entries `word`1, `word`2 and so on, whatever their order in the file."""
    keys = [key for key in table if key != besides]
    for key in keys:
        if not re.fullmatch(f"{word}[1-9][0-9]*", key):
            raise HanafudaError(f"Expected the keys {word}1, {word}2 and so on, not {brief(key)}.")
    wanted = [f"{word}{number}" for number in range(1, len(keys) + 1)]
    for key in wanted:
        if key not in table:
            raise HanafudaError(f"{key} is missing, though a later {word} is there.")
    return [table[key] for key in wanted]
