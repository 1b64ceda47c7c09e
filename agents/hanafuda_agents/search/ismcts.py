"""Information-set Monte Carlo tree search over sampled worlds, to the end of the round.

A node is what its mover knows, so no seat's choice in the tree depends on a card hidden from it.
Below the root, actions are chosen by PUCT with the best-rated action as the prior; beyond the tree,
the best-rated action is played. The root uses sequential halving, and tries all its remaining actions
in the same worlds, which cancels most of the luck of the cards between them. The ratings give the
root's actions a head start, which decides where the simulations cannot.

Each seat maximises its own result. A search that sees all has the true world for every sampled one.
"""

import math
from typing import Any

import numpy as np

from hanafuda_agents.search.greedy import best_rated, highest, highest_few
from hanafuda_env.engine import interface, match
from hanafuda_env.engine.bits import count, first, has, only, rest
from hanafuda_env.engine.jit import Array, CompiledRules, State, compiled, kernel
from hanafuda_env.engine.memory import SCRATCH, copy_of, scratch
from hanafuda_env.engine.rng import below, mix, next_word, pick, stream
from hanafuda_env.engine.state import PLAYING

EXPLORATION = 0.2
FAVOURITE_PRIOR = 0.7
VISITS_TO_BRANCH = 48  # until then a node plays its favourite, as a playout would
RATING_TRUST = 20  # the best-rated root action's lead over the worst, in one world's noise between two
RANDOM_PERCENT = 5  # of a playout's moves where all cards are seen; else all playouts would be alike
MAX_DRAWS = 32  # for one world; then the last will do
MAX_DEPTH = 64

# Nodes and their edges share one hash table: an edge's key is made from its node's and its action.
ENTRY = np.dtype([("key", np.uint64), ("visits", np.int32), ("favourite", np.int32), ("total", np.float64)])


def new_tree(simulations: int) -> Array:
    """Room for a node and an edge a simulation, and at least as much again to keep probing short."""
    return np.zeros(1 << (4 * (simulations + 4 * SCRATCH)).bit_length(), ENTRY)


@compiled
def find(tree: Array, key: Any) -> Any:
    """The place of a key, or the empty place where it belongs."""
    place = np.int64(key & np.uint64(len(tree) - 1))
    while tree[place].key != key and tree[place].key != 0:
        place = (place + 1) & (len(tree) - 1)
    return place


@compiled
def edge_key(node_key: Any, action: int) -> Any:
    return mix(node_key + np.uint64(action + 1))


@compiled
def select(tree: Array, node: Any, actions: int) -> Any:
    if node.visits < VISITS_TO_BRANCH:
        return np.int64(node.favourite)
    scores = scratch()
    reach = EXPLORATION * math.sqrt(node.visits)
    others = actions
    while others:
        action = first(others)
        others = rest(others)
        edge = tree[find(tree, edge_key(node.key, action))]
        prior = (1 - FAVOURITE_PRIOR) / count(actions) + (
            FAVOURITE_PRIOR if action == node.favourite else 0.0
        )
        mean = (edge.total + node.total / node.visits) / (edge.visits + 1)
        scores[action] = mean + reach * prior / (edge.visits + 1)
    return highest(actions, scores)


@compiled
def simulate(
    world: State, rules: CompiledRules, action: int, random_percent: int, tree: Array, path: Array
) -> float:
    """Play a root action and the rest of the round, growing the tree. Returns the root seat's value."""
    seat = world.player
    depth = 0  # path [MAX_DEPTH, 3]: the node's place, the edge's place, the mover
    in_tree = True
    while True:
        match.play(world, rules, action, None)
        if world.status != PLAYING:
            break
        actions = interface.legal(world, rules)
        if not (in_tree and rest(actions) and depth < MAX_DEPTH):
            at_random = random_percent and below(world, 100) < random_percent
            action = pick(next_word(world), actions) if at_random else best_rated(world, rules)
            continue
        key = interface.position_key(world, only(world.player))
        place = find(tree, key)
        node = tree[place]
        if node.key == 0:
            node.key, node.favourite = key, best_rated(world, rules)
        action = select(tree, node, actions)
        edge = find(tree, edge_key(key, action))
        in_tree = tree[edge].key != 0
        tree[edge].key = edge_key(key, action)
        path[depth, 0], path[depth, 1], path[depth, 2] = place, edge, world.player
        depth += 1
    values = scratch()
    for other in range(world.players):
        values[other] = interface.evaluate(world, rules, other)
    for step in range(depth):
        for part in range(2):
            tree[path[step, part]].visits += 1
            tree[path[step, part]].total += values[path[step, 2]]
    return values[seat]


@compiled
def draw_world(world: State, rules: CompiledRules, seat: int) -> None:
    """A world that fits the seat's view, drawn about as often as it explains the others' play."""
    for _ in range(MAX_DRAWS):
        interface.resample(world, rules, seat)
        if below(world, 100) < 100 * interface.plausibility(world, seat):
            return


@compiled
def write_head_starts(view: State, rules: CompiledRules, out: Array) -> None:
    """From 0 for the best-rated action down to -1 for the worst."""
    legal = interface.legal(view, rules)
    interface.rate(view, rules, out)
    best, worst = out[highest(legal, out)], math.inf
    for action in range(SCRATCH):
        if has(legal, action):
            worst = min(worst, out[action])
    for action in range(SCRATCH):
        out[action] = (out[action] - best) / (best - worst + 1e-12) if has(legal, action) else 0.0


@kernel
def choose(
    states: Array, rules: Array, seed: Any, simulations: int, sees_all: bool, tree: Array, path: Array
) -> Any:
    """The action for the mover of `states[0]`. `tree` comes from `new_tree`."""
    view = copy_of(states[0])
    seat = view.player
    if not sees_all:
        interface.conceal(view, seat)
    candidates = interface.legal(view, rules[0])
    totals, head_starts, scores = scratch(), scratch(), scratch()
    write_head_starts(view, rules[0], head_starts)
    for action in range(SCRATCH):
        totals[action] = 0.0
    halvings = math.ceil(math.log2(count(candidates)))
    sampled = copy_of(view)
    worlds, compared, squares = 0, 0, 0.0
    while rest(candidates):
        for _ in range(max(1, simulations // (halvings * count(candidates)))):
            sampled.rng = stream(seed, worlds)
            worlds += 1
            if not sees_all:
                draw_world(sampled, rules[0], seat)
            actions, previous = candidates, 0.0
            while actions:
                value = simulate(
                    copy_of(sampled), rules[0], first(actions), RANDOM_PERCENT * sees_all, tree, path
                )
                totals[first(actions)] += value
                if actions != candidates:
                    compared, squares = compared + 1, squares + (value - previous) ** 2
                actions, previous = rest(actions), value
        noise = math.sqrt(squares / compared) + 1e-9
        for action in range(SCRATCH):
            scores[action] = totals[action] + RATING_TRUST * noise * head_starts[action]
        candidates = highest_few(candidates, scores, (count(candidates) + 1) // 2)
    return first(candidates)
