"""What there is to show of a position, in terms that fit every game and every way of drawing."""

from collections.abc import Sequence
from dataclasses import dataclass

from hanafuda_env.cards import KINDS
from hanafuda_env.core.game import Game
from hanafuda_env.core.narrator import Narrator, joined
from hanafuda_env.core.view import View
from hanafuda_env.support.errors import printable


@dataclass(frozen=True)
class Seat:
    name: str
    score: int
    to_move: bool
    notes: tuple[str, ...]
    badges: tuple[str, ...]  # these call for attention
    hand: tuple[int, ...]  # the cards that are face up
    hidden: int  # how many more it holds
    captures: dict[str, tuple[int, ...]]  # by kind
    zones: dict[str, tuple[int, ...]] | None  # by name, in a game that has those for captures
    yaku: dict[str, int]


@dataclass(frozen=True)
class Scene:
    title: str
    status: str
    seats: tuple[Seat, ...]
    viewer: int | None  # None when every card is open
    field: tuple[int, ...] | None  # None in a game without one
    pending: int | None
    stock_size: int
    stock: tuple[int, ...] | None  # None while it is face down
    buried: tuple[int, ...]  # the known cards at the bottom of a stock that is face down

    @property
    def near(self) -> Seat:
        """The seat on the reader's side of the table."""
        return self.seats[self.viewer or 0]

    @property
    def far(self) -> tuple[Seat, ...]:
        """The other seats, in order of play."""
        near = self.viewer or 0
        return self.seats[near + 1 :] + self.seats[:near]


def narrator_of(position: Game | View) -> Narrator:
    return position.setup.spec.narrator


def by_kind(cards: Sequence[int], narrator: Narrator) -> dict[str, tuple[int, ...]]:
    groups = {kind: tuple(card for card in cards if narrator.kind_of(card) == kind) for kind in KINDS}
    return {kind: group for kind, group in groups.items() if group}


def _status(view: View, names: Sequence[str]) -> str:
    if view.player is not None:
        return f"{names[view.player]} to {narrator_of(view).task(view)}"
    winners = joined(names[seat] for seat in view.winners)
    return f"Match over: {winners} {'tied' if view.is_tied else 'won'}"


def scene_of(position: Game | View, names: Sequence[str] | None = None) -> Scene:
    spec = position.setup.spec
    names = names or [f"Seat {seat}" for seat in range(position.players)]
    if isinstance(position, Game):
        view, viewer, stock, hands = position.view(0), None, position.stock, position.hands
    else:
        view, viewer, stock, hands = position, position.seat, None, position.known
    stakes = [(view.dealer if seat is None else seat, text) for text, seat in spec.narrator.stakes(view)]
    seats = tuple(
        Seat(
            name=names[seat],
            score=view.scores[seat],
            to_move=seat == view.player,
            notes=(
                *("dealer",) * (seat == view.dealer),
                *spec.narrator.notes(view, seat),
                *(text for owner, text in stakes if owner == seat),
            ),
            badges=spec.narrator.badges(view, seat),
            hand=hand,
            hidden=view.hand_sizes[seat] - len(hand),
            captures=by_kind(view.captures[seat], spec.narrator),
            zones=spec.narrator.zones(view, seat),
            yaku={printable(name): points for name, points in spec.narrator.yaku(view, seat).items()},
        )
        for seat, hand in enumerate(hands)
    )
    return Scene(
        title=f"{spec.title}, round {view.round + 1} of {view.rounds}",
        status=_status(view, names),
        seats=seats,
        viewer=viewer,
        field=view.field if spec.deal_sizes(view.players)[1] else None,
        pending=view.pending,
        stock_size=view.stock_size,
        stock=stock,
        buried=view.buried if stock is None else (),
    )
