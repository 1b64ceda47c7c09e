"""Alpha-beta search of a round with all cards known, by iterative deepening with a transposition table.

The searching seat maximises its own evaluation, and the other seat minimises it. That assumes
an opponent who sees all too, and usually leaves several actions of equal value. Of those it takes the one
that does best against opponents who keep to the actions that look best to a fair player.

The recursion is kept on explicit stacks, because Numba cannot cache a recursive function reliably.
"""

from typing import Any

import numpy as np

from hanafuda_agents.search.greedy import highest, highest_few
from hanafuda_env.engine import interface, match
from hanafuda_env.engine.bits import count, first, has, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, compiled, kernel
from hanafuda_env.engine.memory import SCRATCH, copy_of
from hanafuda_env.engine.rng import stream
from hanafuda_env.engine.state import PLAYING

MAX_PLIES = 128
SOLVED = 1000  # the depth of a value that rests on no evaluation of an unfinished round
DEPTH_STEP = 2  # in turns
INFINITY = 1e9
ALL_HANDS = -1
ANY_REPLY = 64  # as a limit on the replies tried
LIKELY_REPLIES = 3  # ties are broken against the best-rated 1, 2, ... of them
EPSILON = 1e-6  # less than any two values differ by that matter

ENTRY = np.dtype(
    [("key", np.uint64), ("low", np.float32), ("high", np.float32), ("depth", np.int32), ("action", np.int32)]
)
FRAME = np.dtype(
    [
        ("key", np.uint64),
        ("depth", np.int64),  # turns still to search
        ("replies", np.int64),  # how many of an opponent's actions to try, the best-rated first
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
def enter(state: Any, rules: CompiledRules, seat: int, frame: Any, table: Array) -> None:
    """Open a frame. It is left with nothing untried where its value is known at once."""
    frame.untried, frame.key, frame.rated, frame.best_action = 0, 0, False, -1
    if state.status != PLAYING or frame.depth == 0:
        frame.best = np.float32(interface.evaluate(state, rules, seat))  # as the table will hold it
        frame.solved = state.status != PLAYING
        return
    key = interface.position_key(state, ALL_HANDS) + np.uint64(frame.replies)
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
    if state.player != seat and count(frame.untried) > frame.replies:
        interface.rate(state, rules, frame.ratings)
        frame.rated = True
        frame.untried = highest_few(frame.untried, frame.ratings, frame.replies)


@compiled
def next_action(state: Any, rules: CompiledRules, frame: Any) -> Any:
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
def search(stack: Array, frames: Array, rules: CompiledRules, seat: int, table: Array, budget: int) -> int:
    """Search `stack[0]` as `frames[0]` asks. Returns the budget left; below 0 it did not finish."""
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
            child.replies = frame.replies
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


@compiled
def break_tie(
    position: Any,
    rules: CompiledRules,
    best: int,
    value: float,
    nodes: int,
    stack: Array,
    frames: Array,
    table: Array,
) -> int:
    """Of the actions that are worth `value`, as `best` is, the one that a fair opponent suffers most from."""
    root = frames[0]
    actions = interface.legal(position, rules)
    chosen, most = best, -INFINITY
    while actions:
        action = best if has(actions, best) else first(actions)
        actions &= ~only(action)
        hoped = 0.0
        for replies in range(LIKELY_REPLIES + 1):  # 0 checks the action against every reply
            stack[0] = position
            match.play(stack[0], rules, action, None)
            root.depth, root.replies, root.alpha = MAX_PLIES, replies or ANY_REPLY, value - EPSILON
            root.beta = INFINITY if replies else value
            nodes = search(stack, frames, rules, position.player, table, nodes)
            if nodes < 0:
                return chosen
            if root.best <= value - EPSILON:
                hoped = -INFINITY
                break
            hoped += root.best if replies else 0.0
        if hoped > most:
            chosen, most = action, hoped
    return chosen


@kernel
def choose(
    states: Array, rules: Array, seed: Any, nodes: int, stack: Array, frames: Array, table: Array
) -> tuple[int, float, bool]:
    """The mover's action, its value, and whether that is exact. Stacks have MAX_PLIES places."""
    position = copy_of(states[0])
    position.seed = position.rng = stream(seed, 0)  # the match's own generator would foretell chance
    stack[0] = position
    root = frames[0]
    action, value = first(interface.legal(position, rules[0])), 0.0
    for depth in range(DEPTH_STEP, MAX_PLIES, DEPTH_STEP):
        root.depth, root.replies, root.alpha, root.beta = depth, ANY_REPLY, -INFINITY, INFINITY
        nodes = search(stack, frames, rules[0], position.player, table, nodes)
        if root.best > -INFINITY:  # an unfinished pass has at least searched the last pass's action
            action, value = root.best_action, root.best
        if nodes < 0:
            break
        if root.solved:
            return break_tie(position, rules[0], action, value, nodes, stack, frames, table), value, True
    return action, value, False
