"""How a Hachi-hachi round is paid: a special case; or else teyaku, the main payment and the bonuses."""

from hanafuda_env.engine.bits import count, months_with
from hanafuda_env.engine.jit import CompiledRules, Log, State, compiled
from hanafuda_env.engine.log import emit
from hanafuda_env.engine.state import NOBODY, seat_after
from hanafuda_env.games.fishing import play as fishing
from hanafuda_env.games.fishing.scoring import report_sets
from hanafuda_env.games.fishing.state import HELD, TALLIED
from hanafuda_env.games.hachihachi import state as h
from hanafuda_env.games.hachihachi.teyaku import can_escape, teyaku_kan


@compiled
def in_points(state: State, rules: CompiledRules, kan: int) -> int:
    return kan * rules.kan * state.multiplier


@compiled
def collect(state: State, seat: int, each: int, reason: int, log: Log) -> None:
    if each:
        fishing.collect(state, seat, each)
        emit(log, TALLIED, seat, 0, each, reason)


@compiled
def close(state: State, log: Log) -> None:
    state.waiting[0], state.waiting[1] = state.carried[0], state.carried[1]
    fishing.report_scores(state, log)


@compiled
def win_outright(state: State, rules: CompiledRules, seat: int, ending: int, kan: int, log: Log) -> None:
    fishing.end_round(state, seat, ending, log)
    collect(state, seat, in_points(state, rules, kan), h.SPECIAL, log)
    close(state, log)


@compiled
def collect_dekiyaku(state: State, rules: CompiledRules, seat: int, ending: int, log: Log) -> None:
    each = in_points(state, rules, state.dekiyaku[seat])
    report_sets(rules.sets, HELD, seat, state.captures[seat], 0, log)
    if ending != h.BY_SHOUBU:
        collect(state, seat, each // 2, h.FOR_HALF, log)
        return
    collect(state, seat, each, h.FOR_DEKIYAKU, log)
    one, other = seat_after(state, seat, 1), seat_after(state, seat, 2)
    if (state.sages[one] > 0) != (state.sages[other] > 0):
        caller, spared = (one, other) if state.sages[one] else (other, one)
        state.scores[caller] -= each
        state.scores[spared] += each
        emit(log, TALLIED, caller, 0, 2 * each, h.PAYS_BOTH)


@compiled
def collect_bonuses(state: State, rules: CompiledRules, seat: int, log: Log) -> None:
    dived = count(months_with(state.captures[seat], 4) & state.triplets[seat]) // 4
    escaped = can_escape(state.teyaku[seat]) and state.points[seat] > h.PAR
    collect(state, seat, in_points(state, rules, dived), h.DIVING, log)
    collect(state, seat, in_points(state, rules, int(escaped)), h.ESCAPE, log)


@compiled
def pay_round(state: State, rules: CompiledRules, winner: int, ending: int, log: Log) -> None:
    fishing.end_round(state, winner, ending, log)
    for seat in range(h.SEATS):
        collect(
            state, seat, in_points(state, rules, teyaku_kan(rules, state.teyaku[seat])), h.FOR_TEYAKU, log
        )
    for seat in range(h.SEATS):
        if ending == h.BY_POINTS:
            change = (state.points[seat] - h.PAR) * state.multiplier
            state.scores[seat] += change
            emit(log, TALLIED, seat, 0, change, h.FOR_POINTS)
        elif seat == winner or ending == h.RAN_OUT:
            collect_dekiyaku(state, rules, seat, ending, log)
    for seat in range(h.SEATS * rules.diving_and_escape):
        collect_bonuses(state, rules, seat, log)
    close(state, log)


@compiled
def pay_played_out(state: State, rules: CompiledRules, log: Log) -> None:
    if state.first_sage != NOBODY:
        pay_round(state, rules, state.first_sage, h.RAN_OUT, log)
        return
    best = chaffiest = state.dealer
    for steps in range(1, h.SEATS):
        seat = seat_after(state, state.dealer, steps)
        best = seat if state.points[seat] > state.points[best] else best
        if count(state.captures[seat] & h.CHAFF) >= h.MANY_CHAFF:
            chaffiest = seat
    points, chaff = state.points[best], count(state.captures[chaffiest] & h.CHAFF)
    if points == h.PAR:
        win_outright(state, rules, state.dealer, h.ALL_PAR, 10, log)
    elif points >= h.DOUBLE_PAR:
        win_outright(state, rules, best, h.BY_DOUBLE_PAR, 10 + points - h.DOUBLE_PAR, log)
    elif chaff >= h.MANY_CHAFF:
        win_outright(state, rules, chaffiest, h.BY_CHAFF, 12 + 2 * (chaff - h.MANY_CHAFF), log)
    else:
        pay_round(state, rules, best, h.BY_POINTS, log)
