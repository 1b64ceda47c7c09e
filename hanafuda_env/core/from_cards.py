"""A position that a user states by its cards. These are the checks that every game shares."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_env.cards import DECK, card, card_list, to_bits
from hanafuda_env.engine.state import NO_CARD
from hanafuda_env.support.errors import HanafudaError, brief, found_in, one_of, whole

if TYPE_CHECKING:
    from hanafuda_env.core.setup import Setup

MAX_SCORE = 10**12  # either way; a game narrows it to what its rules allow

Cards = tuple[int, ...]


@dataclass(frozen=True)
class StatedPosition:
    """Each part is in its range, and no card comes twice. None leaves a part to the game."""

    seat: int  # the one that holds `hand`, and is to move
    hand: Cards
    field: Cards
    captures: tuple[Cards, ...]
    pending: int | None
    phase: str | None
    dealer: int | None
    round: int
    scores: tuple[int, ...] | None

    @property
    def placed_cards(self) -> set[int]:
        """Every card that the position gives a place."""
        pending = () if self.pending is None else (self.pending,)
        return {*self.hand, *self.field, *sum(self.captures, ()), *pending}

    def write(self, states: NDArray[np.void]) -> None:
        """Write the cards and the round. The rest follows from a game's rules."""
        states["round"], states["player"] = self.round, self.seat
        states["field"] = to_bits(self.field)
        states["pending"] = NO_CARD if self.pending is None else self.pending
        states["hands"][0, self.seat] = to_bits(self.hand)
        states["captures"][0, : len(self.captures)] = [to_bits(cards) for cards in self.captures]

    def write_scores(
        self,
        states: NDArray[np.void],
        max_per_round: int,
        can_fall: bool = False,
        paid_rounds: int | None = None,
    ) -> None:
        """For a game whose scores start at 0. `paid_rounds` may have changed them: by default those over."""
        rounds = self.round if paid_rounds is None else paid_rounds
        limit = rounds * max_per_round
        for seat, score in enumerate(self.scores or ()):
            checked = whole(
                f"The score of seat {seat} after {rounds} rounds", score, -limit * can_fall, limit
            )
            states["scores"][0, seat] = states["opening_scores"][0, seat] = checked


def named(cards: Iterable[int]) -> str:
    return ", ".join(DECK[one].name for one in sorted(cards)) or "no card"


def by_seat(what: str, given: Any, players: int) -> list[Any]:
    is_list = np.iterable(given) and not isinstance(given, str | bytes | Mapping | set | frozenset)
    entries = list(islice(given, players + 1)) if is_list else []
    if len(entries) != players:
        raise HanafudaError(f"{what} needs one entry for each of the {players} seats, not {brief(given)}.")
    return entries


def zones_by_seat(what: str, given: Any, players: int) -> dict[str, object]:
    """For `read_zones`: each seat's entry, under a name such as `captures[0]`. None gives empty ones."""
    piles = [()] * players if given is None else by_seat(what, given, players)
    return {f"{what}[{seat}]": pile for seat, pile in enumerate(piles)}


def read_zones(zones: Mapping[str, object]) -> list[Cards]:
    """The cards of each zone, in the zones' order. A card that comes twice is refused."""
    places: dict[int, str] = {}
    found = []
    for zone, given in zones.items():
        with found_in(zone):
            cards = card_list(given)
        for one in cards:
            if one in places:
                where = f"in {zone}" if places[one] == zone else f"in {places[one]} and in {zone}"
                raise HanafudaError(f"The card {DECK[one].name} is given twice, {where}.")
            places[one] = zone
        found.append(cards)
    return found


def read_position(
    setup: "Setup",
    *,
    seat: object,
    hand: object,
    field: object,
    captures: object,
    pending: Any,
    phase: object,
    dealer: object,
    round: object,
    scores: object,
) -> StatedPosition:
    zones = {"hand": hand, "field": field, "pending": () if pending is None else [pending]}
    own, lying, _, *taken = read_zones(zones | zones_by_seat("captures", captures, setup.players))
    points = None if scores is None else by_seat("scores", scores, setup.players)
    stated = StatedPosition(
        seat=setup.check_seat(seat),
        hand=own,
        field=lying,
        captures=tuple(taken),
        pending=None if pending is None else card(pending),
        phase=None if phase is None else one_of("phase", phase, setup.spec.phases),
        dealer=None if dealer is None else whole("dealer", dealer, 0, setup.players - 1),
        round=whole("round", round, 0, setup.rounds - 1),
        scores=None if points is None else tuple(whole("A score", n, -MAX_SCORE, MAX_SCORE) for n in points),
    )
    setup.check_in_play(stated.placed_cards)
    return stated
