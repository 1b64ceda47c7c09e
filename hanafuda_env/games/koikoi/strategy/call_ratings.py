"""Rating a stop against a koi-koi call."""

from hanafuda_env.engine.bits import count, first, has, month_mates, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled
from hanafuda_env.engine.memory import blank
from hanafuda_env.engine.state import unseen
from hanafuda_env.games.fishing.matching import matches, needs_pick
from hanafuda_env.games.koikoi import state as k
from hanafuda_env.games.koikoi.scoring import round_month, seat_stop_points, yaku_total
from hanafuda_env.games.koikoi.state import opponent
from hanafuda_env.games.koikoi.strategy.card_ratings import OPPONENT_TAKES
from hanafuda_env.games.koikoi.strategy.match_prospects import if_exhausted, if_round_goes_to, if_yaku_score
from hanafuda_env.games.koikoi.strategy.yaku_odds import RISES, any_among, find_rises, rise_odds


@compiled
def next_turn_rise(state: State, rules: CompiledRules, seat: int) -> tuple[float, float]:
    """As the mover sees it: the chance that the field raises a seat's total next turn, and by how much."""
    mover = state.player
    hidden = unseen(state, mover)
    own = state.hands[mover] if seat == mover else 0
    looked_at = 1 if seat == mover else state.hand_sizes[seat] + 1
    replies = state.hand_sizes[opponent(mover)] + 1
    none, chances, expected = 1.0, 1e-9, 0.0
    field = state.field
    while field:
        lying = matches(field, first(field))
        candidates = (own | hidden) & month_mates(first(field))
        field &= ~lying
        in_hand, outs, best = False, 0, 0
        cards = candidates
        while cards:
            card = first(cards)
            cards = rest(cards)
            total = 0
            for choice in range(2 if needs_pick(lying) else 1):
                taken = only(first(rest(lying) if choice else lying)) if needs_pick(lying) else lying
                captures = state.captures[seat] | taken | only(card)
                total = max(total, yaku_total(rules, captures, state.calls[seat], round_month(state)))
            if total > state.totals[seat]:
                best = max(best, total - state.totals[seat])
                in_hand |= has(own, card)
                outs += has(hidden, card)
        chance = 1.0 if in_hand else any_among(outs, looked_at, count(hidden))
        if seat == mover and count(lying) != 2:  # the opponent moves first
            chance *= 1 - OPPONENT_TAKES * any_among(count(candidates & hidden), replies, count(hidden))
        none *= 1 - chance
        chances += chance
        expected += chance * best
    return 1 - none, expected / chances


@compiled
def rate_calls(state: State, rules: CompiledRules, out: Array) -> None:
    """A call starts a race, turn by turn, for the next rise; both choices are rated as match prospects."""
    seat, other = state.player, opponent(state.player)
    points = seat_stop_points(state, rules, seat, state.totals[seat], None)
    out[k.STOP] = if_round_goes_to(state, rules, seat, seat, float(points))
    rises = blank(RISES)
    find_rises(state, rules, rises)
    still_open, value = 1.0, 0.0
    before = others_before = 0.0  # each seat's chance of a rise by its turn before
    priced = others_priced = 0, 0.0  # each seat's last rise and its prospects, as the next is often the same
    for turn in range(2 * rules.hand_size - state.turn - 1):
        mover = seat if turn % 2 else other
        turns = turn // 2 + 1
        by_then, rise = rise_odds(rules, rises, mover, turns)
        chance = (by_then - before) / (1 - before + 1e-9)
        before, others_before = others_before, by_then
        if turns == 1:
            visible, visible_rise = next_turn_rise(state, rules, mover)
            chance = visible + (1 - visible) * chance / 3
            rise = visible_rise if visible > chance / 2 else rise
        whole_rise = max(1, int(rise + 0.5))
        if whole_rise != priced[0]:
            priced = whole_rise, if_yaku_score(state, rules, seat, mover, whole_rise, seat)
        value += still_open * chance * priced[1]
        priced, others_priced = others_priced, priced
        still_open *= 1 - chance
    out[k.KOIKOI] = value + still_open * if_exhausted(state, rules, seat, seat)
