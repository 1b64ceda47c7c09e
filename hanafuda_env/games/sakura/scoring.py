"""A side's captures as they grow, and the count at a round's end."""

from hanafuda_env.engine.jit import CompiledRules, Log, State, compiled
from hanafuda_env.engine.log import emit
from hanafuda_env.engine.state import seat_after, seat_count, side_count
from hanafuda_env.games.fishing import play as fishing
from hanafuda_env.games.fishing.matching import pile_of
from hanafuda_env.games.fishing.scoring import report_sets, sets_total
from hanafuda_env.games.fishing.state import HELD, MADE_YAKU, TALLIED
from hanafuda_env.games.sakura import state as s


@compiled
def note_captures(state: State, rules: CompiledRules, seat: int, taken: int, log: Log) -> None:
    """After `seat` has captured `taken`."""
    for partner in range(seat % state.sides, seat_count(state), state.sides):
        state.points[partner] += s.card_points(taken)
    if log is not None:
        report_sets(rules.sets, MADE_YAKU, seat, pile_of(state, seat), pile_of(state, seat) & ~taken, log)


@compiled
def take_claim(state: State, rules: CompiledRules, log: Log) -> None:
    taken = state.field if rules.claim_takes_all else state.field & state.claim
    if state.claim and taken:
        state.field &= ~taken
        state.captures[state.claimant] |= taken
        emit(log, s.TOOK_CLAIM, state.claimant, taken, 0, 0)
        note_captures(state, rules, state.claimant, taken, log)


@compiled
def count_round(state: State, rules: CompiledRules, log: Log) -> None:
    """Each side is reported by its first mover. Its `gains` are scratch space until the match sets them."""
    take_claim(state, rules, log)
    in_all, winner, second = 0, state.dealer, -(1 << 60)
    for side in range(side_count(state)):
        in_all += sets_total(rules.sets, pile_of(state, side))
    for seat in range(seat_count(state)):
        state.gains[seat] = state.points[seat] - in_all + sets_total(rules.sets, pile_of(state, seat))
    for steps in range(1, side_count(state)):
        seat = seat_after(state, state.dealer, steps)
        second = max(second, min(state.gains[seat], state.gains[winner]))
        winner = seat if state.gains[seat] > state.gains[winner] else winner
    fishing.end_round(state, winner, 0, log)
    for steps in range(side_count(state)):
        seat = seat_after(state, state.dealer, steps)
        emit(log, TALLIED, seat, 0, state.points[seat], s.OWN_CARDS)
        report_sets(rules.sets, HELD, seat, pile_of(state, seat), 0, log)
        if state.gains[seat] != state.points[seat]:
            emit(log, TALLIED, seat, 0, state.gains[seat] - state.points[seat], s.OTHERS_YAKU)
    wins = 1 + (state.gains[winner] - second >= s.CHU) + (state.gains[winner] - second >= s.BASA)
    if rules.count_wins:
        emit(log, TALLIED, winner, 0, wins, s.WINS)
    for seat in range(seat_count(state)):
        state.scores[seat] += (
            wins * ((seat - winner) % state.sides == 0) if rules.count_wins else state.gains[seat]
        )
    fishing.report_scores(state, log)
