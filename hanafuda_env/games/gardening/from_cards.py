"""A Gardening position from its cards: the mover has drawn, and no effect has worked in this turn."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK, to_bits
from hanafuda_env.core.from_cards import Cards, StatedPosition, by_seat, named, read_zones, zones_by_seat
from hanafuda_env.engine.bits import ALL_CARDS
from hanafuda_env.engine.state import NOBODY
from hanafuda_env.games.gardening import state as g
from hanafuda_env.support.errors import HanafudaError, as_integer, unknown, whole

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup

_ZONES = "gardens", "shelves", "known"


def _read_zones(players: int, stated: StatedPosition, parts: dict[str, Any]) -> list[list[Cards]]:
    given: dict[str, object] = {"hand": stated.hand}
    for zone in _ZONES:
        given |= zones_by_seat(zone, parts.get(zone), players)
    found = read_zones(given)
    return [found[start : start + players] for start in range(1, len(found), players)]


def _check(stated: StatedPosition, gardens: list[Cards]) -> None:
    if strays := [
        *stated.field,
        *sum(stated.captures, ()),
        *([] if stated.pending is None else [stated.pending]),
    ]:
        raise HanafudaError(
            f"Gardening has no field, captures or pending card. Find another place for {named(strays)}."
        )
    if stated.phase not in (None, "play"):
        raise HanafudaError(f"A Gardening position is stated in the phase play, not {stated.phase}.")
    if sum(stated.scores or ()) > stated.round:
        raise HanafudaError(f"The scores count wins, so in round {stated.round} they add up to at most that.")
    whole("The number of cards in the hand", len(stated.hand), 0, g.HAND_LIMIT + 1)
    for seat, garden in enumerate(gardens):
        for month in {card // 4 for card in garden}:
            if len(cards := [card for card in garden if card // 4 == month]) == 4:
                raise HanafudaError(f"With {named(cards)} planted, seat {seat} has already won.")


def _hand_sizes(players: int, stated: StatedPosition, given: Any) -> list[int]:
    sizes = [g.HAND_LIMIT] * players if given is None else by_seat("hand_sizes", given, players)
    if given is not None and as_integer(sizes[stated.seat]) != len(stated.hand):
        raise HanafudaError(f"hand_sizes[{stated.seat}] must be {len(stated.hand)}, the size of the hand.")
    return [
        len(stated.hand) if seat == stated.seat else whole("Another hand's size", size, 0, g.HAND_LIMIT)
        for seat, size in enumerate(sizes)
    ]


def build_state(setup: "Setup", stated: StatedPosition, **parts: Any) -> NDArray[np.void]:
    for name in parts.keys() - {*_ZONES, "hand_sizes", "turn"}:
        raise unknown("part of a position", name, [*_ZONES, "hand_sizes", "turn"])
    gardens, shelves, known = _read_zones(setup.players, stated, parts)
    _check(stated, gardens)
    sizes = _hand_sizes(setup.players, stated, parts.get("hand_sizes"))
    top = sum(sizes) + sum(map(len, gardens + shelves))
    if top > len(DECK):
        raise HanafudaError(f"Hands of {sizes} cards need {top - len(DECK)} more than are left.")
    first_turn = 0 if stated.dealer is None else (stated.seat - stated.dealer) % setup.players
    turn = whole("turn", parts.get("turn", first_turn), 0, setup.compiled_rules["max_turns"].item() - 1)
    dealer = (stated.seat - turn) % setup.players
    if stated.dealer not in (None, dealer):
        raise HanafudaError(f"After {turn} turns seat {stated.seat} moves only if seat {dealer} went first.")

    states = setup.new_states(1)
    stated.write(states)
    stated.write_scores(states, 1)
    state, minds = states[0], slice(1 if setup.players == 2 else setup.players + 1)
    state["dealer"] = state["next_dealer"] = dealer
    state["turn"], state["top"], state["visited"], state["in_stock"][minds] = turn, top, NOBODY, ALL_CARDS
    for seat, size in enumerate(sizes):
        if len(known[seat]) > (0 if seat == stated.seat else size):
            raise HanafudaError(f"The hand of seat {seat} has no room for {named(known[seat])}.")
        state["gardens"][seat], state["shelves"][seat] = to_bits(gardens[seat]), to_bits(shelves[seat])
        state["hand_sizes"][seat], state["known"][minds, seat] = size, to_bits(known[seat])
        state["slots"][minds, seat, : size - len(known[seat])] = ALL_CARDS
    return states
