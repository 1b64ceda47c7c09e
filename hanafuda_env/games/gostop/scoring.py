"""What captured cards score, with the sake cup in either role; and how a Go-Stop round is paid.

A round ends with a stop and its multipliers, with a flat win, or with nagari.
"""

from hanafuda_env.engine.bits import count, has, only
from hanafuda_env.engine.jit import Array, CompiledRules, Log, State, compiled, kernel
from hanafuda_env.engine.log import emit
from hanafuda_env.engine.state import MATCH_OVER, NOBODY, seat_count
from hanafuda_env.games.fishing.play import collect, end_round, report_scores
from hanafuda_env.games.fishing.scoring import report_sets, sets_total
from hanafuda_env.games.fishing.state import HELD, TALLIED
from hanafuda_env.games.gostop import state as g


@compiled
def in_role(rules: CompiledRules, cards: int, cup_as_junk: bool) -> tuple[int, int]:
    """The cards that count for the yaku, and the junk's value."""
    junk = count(cards & g.PLAINS) + count(cards & g.DOUBLES)
    if not has(cards, g.CUP):
        return cards, junk
    if rules.cup_counts_as_both:
        return cards, junk + 2
    return (cards & ~only(g.CUP), junk + 2) if cup_as_junk else (cards, junk)


@compiled
def junk_points(junk: int) -> int:
    return max(0, junk - g.JUNK_FROM + 1)


@compiled
def score_in_role(rules: CompiledRules, cards: int, cup_as_junk: bool) -> int:
    counted, junk = in_role(rules, cards, cup_as_junk)
    return sets_total(rules.sets, counted) + junk_points(junk)


@compiled
def card_score(rules: CompiledRules, cards: int) -> int:
    score = score_in_role(rules, cards, False)
    return max(score, score_in_role(rules, cards, True)) if has(cards, g.CUP) else score


@compiled
def in_best_role(rules: CompiledRules, cards: int) -> tuple[int, int]:
    return in_role(rules, cards, card_score(rules, cards) > score_in_role(rules, cards, False))


@compiled
def report_yaku(
    rules: CompiledRules, kind: int, seat: int, cards: int, now: tuple[int, int], log: Log
) -> None:
    """`now` is what `in_role` makes of the cards."""
    counted, junk = now
    report_sets(rules.sets, kind, seat, counted, 0, log)
    if junk_points(junk):
        cup = only(g.CUP) * (junk > count(cards & g.PLAINS) + count(cards & g.DOUBLES))
        emit(log, kind, seat, cards & g.PLAINS | cup, junk_points(junk), g.JUNK)


@kernel
def appraise_captures(rules: Array, cards: int) -> tuple[int, int, int]:
    """The card score; and in that role the cards that count for the yaku, and the junk's value."""
    counted, junk = in_best_role(rules[0], cards)
    return card_score(rules[0], cards), counted, junk


@compiled
def raised(amount: int, to: int, seat: int, reason: int, log: Log) -> int:
    if to != amount:
        emit(log, TALLIED, seat, 0, to, reason)
    return to


@compiled
def has_meongtta(state: State, rules: CompiledRules, cup_as_junk: bool) -> bool:
    return count(in_role(rules, state.captures[state.player], cup_as_junk)[0] & g.ANIMALS) >= g.MEONGTTA_FROM


@compiled
def with_goes(rules: CompiledRules, score: int, goes: int) -> int:
    added = goes if rules.late_goes_add else min(goes, 2)
    return (score + (0 if rules.third_go_drops_points and goes > 2 else added)) << max(0, goes - 2)


@compiled
def amount_of(state: State, rules: CompiledRules, cup_as_junk: bool, log: Log) -> int:
    """What each loser's share starts at."""
    seat, goes = state.player, state.goes[state.player]
    amount = raised(0, score_in_role(rules, state.captures[seat], cup_as_junk), seat, g.CARD_SCORE, log)
    amount = raised(amount, with_goes(rules, amount, goes), seat, g.GOES, log)
    amount = raised(amount, amount << state.doublings[seat], seat, g.DOUBLINGS, log)
    if rules.meongtta_for_all and has_meongtta(state, rules, cup_as_junk):
        amount = raised(amount, 2 * amount, seat, g.MEONGTTA, log)
    return raised(amount, amount * state.carry, seat, g.CARRY, log)


@compiled
def liable_seat(state: State, rules: CompiledRules) -> int:
    """The loser whose go makes it pay go-bak."""
    liable = NOBODY
    for seat in range(seat_count(state)):
        if seat != state.player and state.goes[seat]:
            is_later = liable != NOBODY and state.go_turns[seat] > state.go_turns[liable]
            if liable == NOBODY or is_later != (rules.first_go_pays != 0):
                liable = seat
    return liable


@compiled
def share_in_roles(
    state: State, rules: CompiledRules, loser: int, amount: int, winners_role: bool, own_role: bool, log: Log
) -> int:
    won, won_junk = in_role(rules, state.captures[state.player], winners_role)
    own, own_junk = in_role(rules, state.captures[loser], own_role)
    share = raised(0, amount, loser, g.SHARE, log)
    if rules.no_captures_exempt and not state.captures[loser]:
        return raised(share, 0, loser, g.EXEMPT, log)
    if not rules.meongtta_for_all and not own & g.ANIMALS and has_meongtta(state, rules, winners_role):
        share = raised(share, 2 * share, loser, g.MEONGTTA, log)
    if won_junk >= g.JUNK_FROM and 1 - rules.pibak_at_zero <= own_junk <= rules.pibak_limit[state.players]:
        share = raised(share, 2 * share, loser, g.PIBAK, log)
    if count(won & g.LIGHTS) >= g.GWANGBAK_FROM and not own & g.LIGHTS:
        share = raised(share, 2 * share, loser, g.GWANGBAK, log)
    if state.players == 3 and rules.gobak_of_three != g.BOTH_SHARES and loser == liable_seat(state, rules):
        share = raised(share, 2 * share, loser, g.OWN_GOBAK, log)
    return share


@compiled
def shares_of(state: State, rules: CompiledRules, cup_as_junk: bool, pays: bool, log: Log) -> int:
    """The losers' shares together, before one pays them all. Each loser gives its cup the cheaper role."""
    amount, total = amount_of(state, rules, cup_as_junk, log), 0
    for loser in range(seat_count(state)):
        if loser == state.player:
            continue
        as_junk = has(state.captures[loser], g.CUP)
        share = share_in_roles(state, rules, loser, amount, cup_as_junk, as_junk, None)
        as_junk = as_junk and share < share_in_roles(
            state, rules, loser, amount, cup_as_junk, not as_junk, None
        )
        share = share_in_roles(state, rules, loser, amount, cup_as_junk, as_junk, log)
        state.scores[loser] -= share * pays
        total += share
    return total


@compiled
def stops_with_cup_as_junk(state: State, rules: CompiledRules) -> bool:
    cards, needs = state.captures[state.player], state.needs[state.player]
    as_junk = has(cards, g.CUP) and score_in_role(rules, cards, True) >= needs
    if not as_junk or score_in_role(rules, cards, False) < needs:
        return as_junk
    return shares_of(state, rules, True, False, None) > shares_of(state, rules, False, False, None)


@compiled
def close(state: State, rules: CompiledRules, carry: int, log: Log) -> None:
    state.carry = carry
    report_scores(state, log)
    for seat in range(seat_count(state)):
        if state.scores[seat] >= rules.target_score:
            state.status = MATCH_OVER


@compiled
def stop(state: State, rules: CompiledRules, log: Log) -> None:
    seat, cards, liable = state.player, state.captures[state.player], liable_seat(state, rules)
    if state.players == 3 and rules.gobak_of_three == g.DOUBLE_SHARE:
        liable = NOBODY  # for any share but its own
    end_round(state, seat, g.BY_STOP, log)
    cup_as_junk = stops_with_cup_as_junk(state, rules)
    report_yaku(rules, HELD, seat, cards, in_role(rules, cards, cup_as_junk), log)
    total = shares_of(state, rules, cup_as_junk, liable == NOBODY, log)
    if liable != NOBODY:
        total *= 2 if state.players == 2 else 1
        state.scores[liable] -= total
        emit(log, TALLIED, liable, 0, total, g.GOBAK)
    state.scores[seat] += total
    close(state, rules, 1, log)


@compiled
def win_flat(state: State, rules: CompiledRules, ending: int, points: int, log: Log) -> None:
    seat = state.player
    end_round(state, seat, ending, log)
    emit(log, TALLIED, seat, state.shown if ending == g.BY_CHONGTONG else 0, points, g.FLAT)
    collect(state, seat, raised(points, points * state.carry, seat, g.CARRY, log))
    close(state, rules, 1, log)


@compiled
def nagari(state: State, rules: CompiledRules, log: Log) -> None:
    end_round(state, state.dealer, g.NAGARI, log)
    close(state, rules, min(rules.carry_cap, 2 * state.carry), log)
