"""Alpha-beta search of a round with all cards known, by iterative deepening with a transposition table.

The searching seat maximises its own evaluation, and every other seat minimises it. The recursion is
kept on explicit stacks, because Numba cannot cache a recursive function reliably.
"""

from typing import Any

import numpy as np

from hanafuda_agents.search.greedy import highest
from hanafuda_env.engine import interface, match
from hanafuda_env.engine.bits import first, has, only, rest
from hanafuda_env.engine.jit import Array, Rules, compiled, kernel
from hanafuda_env.engine.memory import SCRATCH
from hanafuda_env.engine.rng import stream
from hanafuda_env.engine.state import PLAYING

MAX_PLIES = 128
SOLVED = 1000  # the depth of a value that rests on no evaluation of an unfinished round
DEPTH_STEP = 2  # in turns
INFINITY = 1e9
ALL_HANDS = -1

ENTRY = np.dtype(
    [("key", np.uint64), ("low", np.float32), ("high", np.float32), ("depth", np.int32), ("action", np.int32)]
)
FRAME = np.dtype(
    [
        ("key", np.uint64),
        ("depth", np.int64),  # turns still to search
        ("untried", np.int64),
        ("action", np.int64),  # the one being searched
        ("best_action", np.int64),
        ("solved", np.int64),
        ("rated", np.int64),
        ("alpha", np.float64),
        ("beta", np.float64),
        ("best", np.float64),
        ("ratings", np.float64, (SCRATCH,)),
    ]
)


def new_table(nodes: int) -> Array:
    return np.zeros(1 << min(22, max(10, (nodes // 8).bit_length())), ENTRY)


@compiled
def entry_for(table: Array, key: Any) -> Any:
    return table[np.int64(key & np.uint64(len(table) - 1))]


@compiled
def enter(state: Any, rules: Rules, seat: int, frame: Any, table: Array) -> None:
    """Open a frame. It is left with nothing untried where its value is known at once."""
    frame.untried, frame.key, frame.rated, frame.best_action = 0, 0, False, -1
    if state.status != PLAYING or frame.depth == 0:
        frame.best = np.float32(interface.evaluate(state, rules, seat))  # as the table will hold it
        frame.solved = state.status != PLAYING
        return
    key = interface.position_key(state, ALL_HANDS)
    entry = entry_for(table, key)
    if entry.key == key:
        frame.best_action = entry.action
        if entry.depth >= frame.depth and (
            entry.low >= frame.beta or entry.high <= frame.alpha or entry.low == entry.high
        ):
            frame.best = entry.low if entry.low >= frame.beta else entry.high
            frame.solved = entry.depth == SOLVED
            return
    frame.key, frame.solved = key, True
    frame.untried = interface.legal(state, rules)
    frame.best = -INFINITY if state.player == seat else INFINITY


@compiled
def next_action(state: Any, rules: Rules, frame: Any) -> Any:
    """The table's action first, then the others by their rating."""
    if frame.best_action >= 0 and has(frame.untried, frame.best_action):
        return frame.best_action
    if not rest(frame.untried):
        return first(frame.untried)
    if not frame.rated:
        interface.rate(state, rules, frame.ratings)
        frame.rated = True
    return highest(frame.untried, frame.ratings)


@compiled
def store(frame: Any, table: Array) -> None:
    entry = entry_for(table, frame.key)
    entry.key, entry.action = frame.key, frame.best_action
    entry.depth = SOLVED if frame.solved else frame.depth
    entry.low = frame.best if frame.best > frame.alpha else -INFINITY
    entry.high = frame.best if frame.best < frame.beta else INFINITY


@compiled
def search(stack: Array, frames: Array, rules: Rules, table: Array, budget: int) -> int:
    """Search `stack[0]` as `frames[0]` asks. Returns the budget left; below 0 it did not finish."""
    seat = stack[0].player
    ply = 0
    enter(stack[0], rules, seat, frames[0], table)
    while True:
        frame = frames[ply]
        if frame.untried:
            budget -= 1
            if budget < 0:
                return budget
            frame.action = next_action(stack[ply], rules, frame)
            frame.untried &= ~only(frame.action)
            mover = stack[ply].player
            stack[ply + 1] = stack[ply]
            ply += 1
            match.play(stack[ply], rules, frame.action, None)
            child = frames[ply]
            child.depth = frame.depth - (stack[ply].player != mover) if ply < MAX_PLIES - 1 else 0
            child.alpha = max(frame.alpha, frame.best) if mover == seat else frame.alpha
            child.beta = frame.beta if mover == seat else min(frame.beta, frame.best)
            enter(stack[ply], rules, seat, child, table)
            continue
        if frame.key:
            store(frame, table)
        if ply == 0:
            return budget
        ply -= 1
        parent = frames[ply]
        maximising = stack[ply].player == seat
        parent.solved &= frame.solved
        if frame.best > parent.best if maximising else frame.best < parent.best:
            parent.best, parent.best_action = frame.best, parent.action
        if parent.best >= parent.beta if maximising else parent.best <= parent.alpha:
            parent.untried, parent.solved = 0, frame.solved  # the refutation alone proves the bound


@kernel
def choose(
    states: Array, rules: Array, seed: Any, nodes: int, stack: Array, frames: Array, table: Array
) -> tuple[int, float, bool]:
    """The mover's action, its value, and whether that is exact. Stacks have MAX_PLIES places."""
    stack[0] = states[0]
    stack[0].seed = stack[0].rng = stream(seed, 0)  # the match's own generator would foretell chance
    root = frames[0]
    action, value, solved = first(interface.legal(stack[0], rules[0])), 0.0, False
    depth = 0
    while not solved and depth < MAX_PLIES:
        depth += DEPTH_STEP
        root.depth, root.alpha, root.beta = depth, -INFINITY, INFINITY
        nodes = search(stack, frames, rules[0], table, nodes)
        if root.best > -INFINITY:  # an unfinished pass has at least searched the last pass's action
            action, value = root.best_action, root.best
        if nodes < 0:
            break
        solved = root.solved != 0
    return action, value, solved
