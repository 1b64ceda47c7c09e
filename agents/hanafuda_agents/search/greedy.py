"""Playing the best-rated action: the easy bot, and the playouts of the search."""

from typing import Any

from hanafuda_env.engine import interface
from hanafuda_env.engine.bits import either, first, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, kernel
from hanafuda_env.engine.memory import copy_of, scratch


@compiled
def highest(actions: int, scores: Array) -> Any:
    """The member of a set with the highest score; the lowest such member in a tie."""
    best, most = first(actions), scores[first(actions)]
    actions = rest(actions)
    while actions:
        score = scores[first(actions)]
        best = either(score > most, first(actions), best)
        most = max(most, score)
        actions = rest(actions)
    return best


@compiled
def highest_few(actions: int, scores: Array, how_many: int) -> int:
    kept = 0
    for _ in range(how_many):
        kept |= only(highest(actions & ~kept, scores))
    return kept


@compiled
def best_rated(state: State, rules: CompiledRules) -> Any:
    actions = interface.legal(state, rules)
    if not rest(actions):
        return first(actions)
    ratings = scratch()
    interface.rate(state, rules, ratings)
    return highest(actions, ratings)


@kernel
def choose(states: Array, rules: Array, rows: Array, actions: Array) -> None:
    for line in range(len(rows)):
        view = copy_of(states[rows[line]])
        interface.conceal(view, view.player)
        actions[line] = best_rated(view, rules[0])
