"""Which sets of cards may be planted, and what a planting does to a garden."""

from hanafuda_env.engine.bits import (
    first,
    has_whole_month,
    month_mates,
    months_with,
    only,
    rest,
    with_month_mates,
)
from hanafuda_env.engine.jit import Log, State, compiled
from hanafuda_env.engine.log import emit
from hanafuda_env.games.gardening import state as g
from hanafuda_env.games.gardening.scoring import win_round


@compiled
def plantable(hand: int, garden: int) -> int:
    """The hand cards that are part of some legal planting."""
    with_a_bird = months_with(hand, 2) & with_month_mates(hand & g.BIRDS)
    return hand & (months_with(hand, 3) | with_a_bird | with_month_mates(garden))


@compiled
def is_planting(cards: int, garden: int) -> bool:
    """For cards of one month."""
    return plantable(cards, garden) != 0


@compiled
def only_planting(hand: int, garden: int, chosen: int) -> int:
    """The one legal planting that includes the `chosen` cards; 0 if there are several."""
    cards = plantable(hand, garden)
    whole = cards & month_mates(first(chosen or cards))
    if not chosen and whole != cards:
        return 0
    spare = whole & ~chosen
    while spare:
        if is_planting(whole & ~only(first(spare)), garden):
            return 0
        spare = rest(spare)
    return whole


@compiled
def scared_off(garden: int, cards: int) -> int:
    """The rain man, if he is in the garden already and the planting has a bird."""
    return garden & g.CARDS_OF[g.RAIN_MAN] if cards & g.BIRDS else 0


@compiled
def plant(state: State, seat: int, cards: int, way: int, log: Log) -> None:
    """The cards have left their place."""
    rain_man = scared_off(state.gardens[seat], cards)
    state.gardens[seat] = (state.gardens[seat] | cards) & ~rain_man
    state.shelves[seat] |= rain_man
    emit(log, g.PLANTED, seat, cards, 0, way)
    if rain_man:
        emit(log, g.SCARED, seat, rain_man, 0, 0)
    while state.opened:
        emit(log, g.CLOSED, first(state.opened), 0, 0, 0)
        state.opened = rest(state.opened)
    if has_whole_month(state.gardens[seat]):
        win_round(state, seat, month_mates(first(cards)), log)
