"""Playing a file's match through the engine, and checking all that the file says of it."""

import functools
import json
import unicodedata
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel

from hanafuda_env.core.deals import Deal, read_deals
from hanafuda_env.core.events import Event, seen_by
from hanafuda_env.core.game import Game
from hanafuda_env.core.records import Record
from hanafuda_env.core.rules import rules
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.data.koikoi_ai.entries import Basic, Match, Result, Round, Turn, numbered, spelt
from hanafuda_env.data.koikoi_ai.files import read_json
from hanafuda_env.games.koikoi.state import KOIKOI, STOP
from hanafuda_env.support.errors import HanafudaError, found_in
from hanafuda_env.support.schema import Schema

MADE_UP_DEAL = "last_deal_made_up"  # a key of a record's info


@functools.lru_cache(maxsize=16)
def _setup(start_score: int, rounds: int) -> Setup:
    return make_setup("koikoi", rules("koikoi", "japan", start_score=start_score), 2, rounds)


def _deal(setup: Setup, basic: Basic, is_first: bool) -> Deal:
    written = {
        "dealer": basic.dealer - 1 if is_first else None,  # the rules must find the later ones
        "hands": [basic.init_hand1, basic.init_hand2],
        "field": basic.init_board,
        "stock": basic.init_pile[::-1],
    }
    try:
        return read_deals(setup, [written])[0]
    except HanafudaError as error:
        raise HanafudaError(f"The deal is wrong. {str(error).removeprefix('deals[0]: ')}") from None


def _expect(entry: Schema, *, may_lack: bool = False, **true: int) -> None:
    """The entry's keys must hold the engine's values."""
    for name, value in true.items():
        stated = getattr(entry, name)
        if stated != value and not (may_lack and stated is None):
            key = type(entry).model_fields[name].alias
            raise HanafudaError(f"{key} is {json.dumps(stated)}, but the rules give {json.dumps(value)}.")


def _events(game: Game, number: int, start: int = 0) -> tuple[Event, ...]:
    """A round's events from a place in its log on. A view has lost them once the next round is dealt."""
    return game.setup.read_events(seen_by(0, game.event_rows[number][start:]))


class _TurnCheck:
    def __init__(self, game: Game, turn: Turn) -> None:
        self._game, self._turn = game, turn
        self._round, self._start = game.round, len(game.event_rows[-1])

    def _so_far(self, *kinds: str) -> list[Event]:
        return [event for event in _events(self._game, self._round, self._start) if event.kind in kinds]

    def play(self) -> str | None:
        """Play the turn as far as it is written. Gives the key at which it breaks off, if it does."""
        game, turn = self._game, self._turn
        seat, top = game.mover, game.stock[0]
        if turn.player_in_turn is None:
            return self._breaks_off("player_in_turn")
        _expect(turn, player_in_turn=seat + 1)
        if turn.discard_card is None:
            return self._breaks_off("discard_card")
        if turn.discard_card not in game.legal_actions():
            raise HanafudaError(
                f"discardCard is {spelt([turn.discard_card])}, not in player {seat + 1}'s hand."
            )
        game.step(turn.discard_card)
        if turn.collect_card is None:
            return self._breaks_off("collect_card")
        self._collect("collectCard", turn.collect_card, turn.discard_card, 0)
        if turn.draw_card is None:
            return self._breaks_off("draw_card")
        if turn.draw_card != top:
            raise HanafudaError(f"drawCard is {spelt([turn.draw_card])}, but the pile gives {spelt([top])}.")
        if turn.collect_card2 is None:
            return self._breaks_off("collect_card2")
        self._collect("collectCard2", turn.collect_card2, top, 1)
        return self._decide()

    def _breaks_off(self, name: str) -> str:
        names = list(Turn.model_fields)
        if any(getattr(self._turn, later) is not None for later in names[names.index(name) :]):
            raise HanafudaError(f"{to_camel(name)} is missing.")
        return to_camel(name)

    def _collect(self, key: str, stated: tuple[int, ...], card: int, place: int) -> None:
        """`place` is 0 for the played card and 1 for the drawn one."""
        game = self._game
        if game.pending == card:
            options = game.legal_actions()
            pick = next((one for one in options if sorted(stated) == sorted((card, one))), None)
            if pick is None:
                raise HanafudaError(
                    f"{key} is {spelt(stated)}, but {spelt([card])} must take one of {spelt(options)}."
                )
            game.step(pick)
        settled = self._so_far("lay", "capture")[place]
        taken = settled.cards if settled.kind == "capture" else ()
        if sorted(stated) != list(taken):
            raise HanafudaError(f"{key} is {spelt(stated)}, but the rules give {spelt(taken)}.")

    def _decide(self) -> str | None:
        call, is_offered = self._turn.is_koi_koi, self._game.phase == "decide"
        if not (is_offered or self._so_far("stop")):
            if call is not None:
                raise HanafudaError(f"isKoiKoi is {json.dumps(call)}, but no yaku was made or raised.")
        elif call is None:
            return "isKoiKoi"
        elif is_offered:
            self._game.step(KOIKOI if call else STOP)
        elif call:
            raise HanafudaError("isKoiKoi is true, but a player with no card left must stop.")
        return None


def _has_ended(game: Game, number: int) -> bool:
    return game.is_over or game.round > number


def _play_round(game: Game, number: int, basic: Basic, turns: list[Any], is_open: bool) -> None:
    """`is_open`: the file may break off anywhere in this round."""
    where, before = f"round {number + 1}", game.scores
    with found_in(where):
        if game.is_over:
            raise HanafudaError("The match was over before this round.")
        _expect(basic, dealer=game.dealer + 1)
    for count, entry in enumerate(turns, start=1):
        with found_in(f"{where}, turn {count}"):
            if _has_ended(game, number):
                raise HanafudaError("The round was over before this turn.")
            lacking = _TurnCheck(game, Turn.parse(entry, "")).play()
            if lacking and not (is_open and count == len(turns)):
                raise HanafudaError(f"{lacking} is missing or null, but the rules call for it here.")
    if not _has_ended(game, number):
        if is_open:
            return
        raise HanafudaError(f"{where}, turn {len(turns) + 1}: It is missing, though the round is not over.")
    end = next(event for event in _events(game, number) if event.kind in ("stop", "exhausted"))
    # The files name nobody when the hands run out, and the authors' later program names the dealer.
    winner = 0 if end.kind == "exhausted" and basic.round_winner != end.seat + 1 else end.seat + 1
    one, two = (now - then for now, then in zip(game.scores, before, strict=True))
    with found_in(f"{where}, after turn {len(turns)}"):
        _expect(basic, may_lack=is_open, round_winner=winner, player1_round_pts=one, player2_round_pts=two)


def _is_scored(basic: Basic) -> bool:
    return {basic.round_winner, basic.player1_round_pts, basic.player2_round_pts} != {None}


def _check_result(game: Game, result: Result, last: Basic) -> None:
    if result.is_over or _is_scored(last):  # else the engine may have run on past where the file breaks off
        _expect(result, is_over=game.is_over)
    if result.game_winner is not None and not game.is_over:
        raise HanafudaError(f"gameWinner is {result.game_winner}, but the match is not over.")
    one, two = game.scores
    winner = game.winners[0] + 1 if len(game.winners) == 1 else 0
    _expect(result, may_lack=not result.is_over, player1_end_pts=one, player2_end_pts=two, game_winner=winner)


def _name(written: str | None, player: int) -> str:
    """In one spelling, so that a person's matches can be found by name wherever they were saved."""
    return unicodedata.normalize("NFC", written or "").strip() or f"Player {player}"


def _rebuild(match: Match) -> Record:
    info = match.info
    if info.player1_init_pts != info.player2_init_pts:
        raise HanafudaError(
            "info: player1InitPts and player2InitPts differ, but a record's seats start level."
        )
    with found_in("info"):
        setup = _setup(info.player1_init_pts, info.num_round)
    with found_in("record"):
        rounds = numbered(match.record, "round")
        if not rounds:
            raise HanafudaError("It holds no round.")
    basics, deals, turns = [], [], []
    for number, entry in enumerate(rounds):
        with found_in(f"round {number + 1}"):
            basics.append(Round.parse(entry, "").basic)
            deals.append(_deal(setup, basics[-1], is_first=number == 0))
            turns.append(numbered(entry, "turn", besides="basic"))
    # A record holds the deal after its last action, so a match left between rounds gets one from this seed.
    game = Game.from_setup(setup, 0, tuple(deals))
    for number, basic in enumerate(basics):
        is_open = number == len(rounds) - 1 and not (match.result.is_over or _is_scored(basic))
        _play_round(game, number, basic, turns[number], is_open)
    with found_in(f"result, after round {len(rounds)}, turn {len(turns[-1])}"):
        _check_result(game, match.result, basics[-1])
    names = [_name(info.player1_name, 1), _name(info.player2_name, 2)]
    record = replace(game.record(), seed=None).with_info(agents=names)
    return record.with_info(**{MADE_UP_DEAL: True}) if game.round == len(rounds) else record


def import_match(path: Path) -> Record:
    """A file's match, finished or not. An error names the file, and the round and turn at fault."""
    data = read_json(path)
    with found_in(str(path)):
        if not isinstance(data, dict) or "record" not in data:
            raise HanafudaError(
                "It is not a KoiKoi-AI match, which is an object with info, result and record."
            )
        return _rebuild(Match.parse(data, "")).with_info(source=path.name)
