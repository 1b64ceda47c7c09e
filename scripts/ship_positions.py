"""Make the positions that `hanafuda errors` scores agents on: python scripts/ship_positions.py

It takes about 20 core-minutes. Each block of matches is kept in the folder as it ends, so the script goes on
where it stopped. docs/reference/error-rate.md describes the method.

Values are chances of winning the match. Shapes: N positions or matches, C choices of all positions, F folds.
"""

import argparse
import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import hanafuda_agents
from hanafuda_agents.error_rates.positions import (
    ALIKE,
    CONTENT,
    POSITIONS_FORMAT,
    SHIPPED,
    Floats,
    judged_setup,
)
from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.networks.afterstates.forecasts import write_gain_values
from hanafuda_agents.networks.tensor_files import write_arrays
from hanafuda_agents.players.champion import Champion
from hanafuda_agents.search import worlds as kernels
from hanafuda_agents.search.beliefs import infer_hands, systematic_sample
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_agents.search.plans import FAITHFUL
from hanafuda_agents.search.playouts import Playouts
from hanafuda_app.commands.common.exit_status import exit_on_error
from hanafuda_env import View
from hanafuda_env.engine.afterstates import GAIN_CAP
from hanafuda_env.envs.matches import Matches, Rows
from hanafuda_env.support.files import write_atomically
from hanafuda_env.support.seeds import derive_seed

Arrays = dict[str, NDArray[Any]]

SEED = 20261226
SETUP = judged_setup()
POSITIONS, MATCHES_PER_BLOCK = 20_000, 500
# Who leads up to a position: the agent, how often it moves at random instead, and its share of the matches.
MOVERS = (
    ("champion", 0.0, 0.35),
    ("champion", 0.1, 0.15),
    ("easy", 0.0, 0.25),
    ("easy", 0.1, 0.1),
    ("hard,simulations=100", 0.0, 0.15),
)
FULL_IMPORTANCE = 64  # a match whose decisions' importances add up to less is kept only in proportion
WORLDS, FEWEST_WORLDS = 480, 48  # for the champion's close calls, and for what it finds hopeless
HANDS_PER_WORLD = 2
FORECAST_SHARE = 0.2  # less than master's, to lean less on the champion's values
FOLDS = 8
PRIOR_ERROR = 0.016, 0.25  # how far the network's gap is off: this share of the stakes, and this of the gap
NOISE_WITH_HANDS = 1.5  # the rollouts' variance over that of independent worlds, since worlds share hands


def gaps_behind_favourite(champion: Champion, states: Any, rows: Rows) -> Floats:
    """[rows, actions]: by the champion's network, as a share of the round's stakes; huge where illegal."""
    temperature = 0.001  # at a high one, the logits would be mostly the network's untrained preferences
    return -temperature * champion.logits_and_values(SETUP, states, rows, temperature)[0].astype(np.float64)


def importances(champion: Champion, matches: Matches, rows: Rows) -> Floats:
    """Roughly how far good agents' losses differ at each decision; 0 only where there is no choice.

    The numbers are from a trial run. They bear on the intervals' widths, and the weights undo them otherwise.
    """
    states, gaps = matches.states[rows], gaps_behind_favourite(champion, matches.states, rows)
    others = matches.observe(rows)[1] & (ALIKE[gaps.argmin(axis=1), None] != ALIKE)
    runner_up = np.where(others, gaps, np.inf).min(axis=1)
    least = np.where(states["phase"] == SETUP.spec.phases.index("decide"), 0.6, 0.2)
    closeness = least + (1 - least) * np.exp(-runner_up / 0.05)
    sharpness = np.interp(states["turn"], (4, 11), (1, 3)) * np.where(states["calls"].any(axis=1), 1.5, 1)
    scratch = SETUP.compiled_rules, SETUP.new_afterstates(), np.empty(2 * GAIN_CAP + 1)
    equity = champion.equity_table(SETUP)
    stakes = np.array([write_gain_values(equity, one, *scratch) for one in states[:, None]])
    return np.asarray(others.any(axis=1) * (stakes + 0.1) * closeness * sharpness)


def play(champion: Champion, count: int, rng: np.random.Generator) -> tuple[Matches, Floats]:
    """Matches of the MOVERS against the champion, and [N, moves] the importance of each mover's decision."""
    matches = Matches(SETUP, rng.integers(2**32, size=count).tolist())
    names, slips, shares = zip(*MOVERS, ("champion", FAITHFUL.random_moves, 0), strict=True)
    *agents, at_random = (
        hanafuda_agents.load(one, seed=int(rng.integers(2**32))) for one in (*names, "random")
    )
    movers, seats = rng.choice(len(shares), count, p=shares), rng.integers(2, size=count)
    found = []
    while len(rows := np.flatnonzero(matches.player >= 0)):
        own = matches.player[rows] == seats[rows]
        found.append(np.zeros(count))
        found[-1][rows[own]] = importances(champion, matches, rows[own])
        deciders, actions = np.where(own, movers[rows], len(MOVERS)), at_random.act_in_matches(matches, rows)
        for number, agent in enumerate(agents):
            asked = (deciders == number) & (rng.random(len(rows)) >= slips[number])
            actions[asked] = agent.act_in_matches(matches, rows[asked])
        matches.step(rows, actions)
    return matches, np.stack(found, axis=1)


def roll_out(champion: Champion, view: View, most_worlds: int, rng: np.random.Generator) -> Arrays:
    """Each choice against the champion's favourite, in the same worlds and with the same stocks."""
    playouts = Playouts(champion, champion, view, rng)
    actions = np.array([group[0] for group in choices(view)])
    gaps = gaps_behind_favourite(champion, view.states, np.zeros(1, np.int64))[0, actions]
    favourite = int(gaps.argmin())
    counts = (most_worlds * np.maximum(np.exp(-gaps / 0.05), FEWEST_WORLDS / WORLDS)).astype(int)
    counts[favourite] = size = np.delete(counts, favourite).max()
    beliefs = infer_hands(champion, FAITHFUL, view, HANDS_PER_WORLD * size, rng)
    hands = rng.permutation(systematic_sample(beliefs.weights, size, rng))
    worlds = SETUP.new_states(size)
    kernels.branch(beliefs.worlds, hands, rng.bit_generator.random_raw(1)[0], 1, worlds, np.empty_like(hands))
    starts = worlds[np.concatenate([np.arange(count) for count in counts])]
    results = playouts.play_on(starts, actions.repeat(counts), FORECAST_SHARE) / 2  # its values span 2
    by_choice = np.split(results, counts.cumsum()[:-1])
    gains = [one - by_choice[favourite][: len(one)] for one in by_choice]
    folds = np.eye(FOLDS)[hands % FOLDS]  # by hand, so that no two folds share the luck of one
    return {
        "stakes": np.array([playouts.stakes / 2]),
        "choice_counts": np.array([len(actions)]),
        "actions": actions,
        "gaps": gaps,
        "worlds": np.array([folds[: len(one)].sum(axis=0) for one in gains]),  # [C, F]
        "sums": np.array([one @ folds[: len(one)] for one in gains]),  # [C, F]
        "variances": np.array([one.var() for one in gains]),
    }


def joined(parts: list[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def make_block(number: int, count: int = MATCHES_PER_BLOCK, most_worlds: int = WORLDS) -> Arrays:
    """At most one decision of each of `count` matches, so that the positions are independent."""
    champion, rng = Champion(generation=1), np.random.default_rng(derive_seed(SEED, "positions", number))
    matches, importance = play(champion, count, rng)
    chances = importance / np.maximum(importance.sum(axis=1, keepdims=True), FULL_IMPORTANCE)
    lengths = (chances.cumsum(axis=1) <= rng.random((count, 1))).sum(axis=1)
    parts = []
    for row in np.flatnonzero(lengths < chances.shape[1]):
        matches.lengths[row] = length = lengths[row]
        game = matches.game(row)
        position = {
            "seeds": matches.states["seed"][row : row + 1],
            "lengths": lengths[row : row + 1],
            "moves": matches.moves[row, :length],
            "inverse_chances": 1 / chances[row, length : length + 1],
        }
        parts.append(position | roll_out(champion, game.view(game.mover), most_worlds, rng))
    return joined(parts) | {"matches": np.array([count])}


def stored_block(folder: Path, number: int) -> Arrays:
    path = folder / f"{number}.npz"
    if not path.exists():
        np.savez(stored := io.BytesIO(), allow_pickle=False, **make_block(number))
        write_atomically(path, stored.getvalue())
    with np.load(path) as arrays:
        return dict(arrays)


def best_choices(blocks: Arrays, sums: Floats, worlds: Floats) -> Rows:
    """[N] places among the choices: by some rollouts and the network, each weighted by its precision."""
    counts = blocks["choice_counts"]
    stakes, gaps = blocks["stakes"].repeat(counts), blocks["gaps"]
    prior, prior_variance = -gaps * stakes, ((PRIOR_ERROR[0] + PRIOR_ERROR[1] * gaps) * stakes) ** 2
    prior_worlds = NOISE_WITH_HANDS * blocks["variances"] / prior_variance + 1e-9
    values = (sums + prior_worlds * prior) / (worlds + prior_worlds)
    return np.asarray(np.lexsort((-values, np.arange(len(counts)).repeat(counts)))[counts.cumsum() - counts])


def best_values(blocks: Arrays) -> tuple[Floats, Floats]:
    """[N] twice: the best choice's value by cross-fitting, and by the rollouts that chose it.

    In the first, each fold values what the other folds choose. That is too low, since they may choose
    wrongly. The second is too high, since it includes the luck that got the choice chosen.
    """
    by_fold, worlds_by_fold = blocks["sums"], blocks["worlds"]
    sums, worlds = by_fold.sum(axis=1), worlds_by_fold.sum(axis=1)
    cross_fitted = np.zeros(len(blocks["choice_counts"]))
    for fold in range(FOLDS):
        best = best_choices(blocks, sums - by_fold[:, fold], worlds - worlds_by_fold[:, fold])
        cross_fitted += by_fold[best, fold] / worlds[best]
    return cross_fitted, (sums / worlds)[best_choices(blocks, sums, worlds)]


def losses_of(blocks: Arrays) -> Floats:
    """[C]: against the mean of the two `best_values`, whose biases cancel to first order."""
    best = np.mean(best_values(blocks), axis=0).repeat(blocks["choice_counts"])
    return np.asarray(best - blocks["sums"].sum(axis=1) / blocks["worlds"].sum(axis=1))


def ship(blocks: Arrays, path: Path) -> None:
    worlds, kept_share = blocks["worlds"].sum(axis=1), len(blocks["seeds"]) / blocks["matches"].sum()
    best = best_choices(blocks, blocks["sums"].sum(axis=1), worlds)
    arrays = {
        "seeds": blocks["seeds"].astype(np.uint32),
        **{name: blocks[name].astype(np.uint8) for name in ("lengths", "moves", "choice_counts", "actions")},
        "best": blocks["actions"][best].astype(np.uint8),
        "weights": (blocks["inverse_chances"] * kept_share).astype(np.float32),
        "losses": (100 * losses_of(blocks)).astype(np.float16),
        "errors": (100 * np.sqrt(NOISE_WITH_HANDS * blocks["variances"] / worlds)).astype(np.float16),
    }
    header = {
        "judge": Champion(generation=1).weights_fingerprint(),
        "seed": SEED,
        "rollouts": int(worlds.sum()),
    }
    write_arrays(path, CONTENT, POSITIONS_FORMAT, header, arrays)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, default=Path("runs", "positions"), metavar="DIR")
    folder = parser.parse_args().keep
    blocks: list[Arrays] = []
    with exit_on_error("Run it again to go on."), progress_bar("positions", POSITIONS, 0, True) as advance:
        folder.mkdir(parents=True, exist_ok=True)
        while sum(len(block["seeds"]) for block in blocks) < POSITIONS:
            blocks.append(stored_block(folder, len(blocks)))
            advance(len(blocks[-1]["seeds"]), "")
        ship(found := joined(blocks), SHIPPED)
    low, high = (100 * one @ found["inverse_chances"] / found["matches"].sum() for one in best_values(found))
    print(f"{SHIPPED}: {SHIPPED.stat().st_size:,} bytes")
    print(f"The champion's favourites lose {low:.2f} points a match by cross-fitting, {high:.2f} without.")


if __name__ == "__main__":
    main()
