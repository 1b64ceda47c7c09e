"""Solving a game to a target, and saving its equilibrium."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.jobs.progress import progress_bar
from hanafuda_agents.players.equilibrium import Equilibrium, Keys, Strategy, write_equilibrium
from hanafuda_agents.solver.cfr import Solver, Standing
from hanafuda_agents.solver.information_sets import keys_of
from hanafuda_agents.solver.size import check_solvable, estimate_size
from hanafuda_agents.solver.tree import Tree, build_tree
from hanafuda_env.core.setup import Setup
from hanafuda_env.support.errors import HanafudaError, brief
from hanafuda_env.support.files import check_writable, is_file

LOOSE_TARGET, TIGHT_TARGET = 1e-4, 1e-6
MIN_TARGET = 1e-7  # payoffs and strategies are float32
MAX_ITERATIONS = 100_000
_FEW_SETS = 100_000  # so few that the tight target takes seconds
_CONVERGENCE = 1.5  # exploitability falls about as this power of the iterations


def default_target(setup: Setup) -> float:
    return TIGHT_TARGET if estimate_size(setup).information_sets <= _FEW_SETS else LOOSE_TARGET


def run_to(solver: Solver, target: float, progress: bool = False) -> Iterator[Standing]:
    """Iterate until the exploitability is below `target`, or for MAX_ITERATIONS. Yields each measurement."""
    with progress_bar("per cent", 100, 0, progress) as advance:
        done = 0
        while solver.iterations < MAX_ITERATIONS:
            solver.iterate(min(max(3, solver.iterations // 5), MAX_ITERATIONS - solver.iterations))
            yield (standing := solver.standing())
            if standing.exploitability < target:
                return
            more = max(0, int(100 * (target / standing.exploitability) ** (1 / _CONVERGENCE)) - done)
            done += more
            advance(more, f"exploitability {standing.exploitability:.2g}")


def _index(tree: Tree) -> tuple[Keys, NDArray[np.int32]]:
    """A Strategy's keys and starts, for weights that hold the dealer's sequences and then the other's."""
    dealer, other = (seat.choices for seat in tree.seats)
    keys = np.concatenate([keys_of(tree, dealer), keys_of(tree, other)])
    starts = np.concatenate([dealer["first_sequence"], other["first_sequence"] + tree.seats[0].sequences])
    order = keys.argsort()
    keys = keys[order]
    if (keys[1:] == keys[:-1]).any():
        raise HanafudaError("Two histories of this game share a hash, so its equilibrium cannot be stored.")
    return keys, starts[order]


def solve(setup: Setup, out: Path, target: float | None = None, progress: bool = False) -> list[Standing]:
    """Write an equilibrium to `out`, or after Ctrl-C the strategy so far. The last standing is the file's."""
    check_solvable(setup)
    target = default_target(setup) if target is None else target
    if not MIN_TARGET <= target <= 1:
        raise HanafudaError(f"The target must be from {MIN_TARGET:.7f} to 1, not {brief(target)}.")
    check_writable(out)
    tree = build_tree(setup, progress)
    keys, starts = _index(tree)
    tree = tree.without_choices()
    solver, interrupted = Solver(tree), False
    try:
        curve = list(run_to(solver, target, progress))
    except KeyboardInterrupt:
        curve, interrupted = [solver.standing()], True
        if is_file(out):  # it may be the better one
            out = out.with_stem(f"{out.stem}-unfinished")
    averages = solver.averages
    del solver, tree  # writing takes memory
    agent = Equilibrium(setup, Strategy(keys, starts, np.concatenate(averages)))
    write_equilibrium(out, agent, curve[-1]._asdict())
    if interrupted:
        raise KeyboardInterrupt(
            f"The strategy so far is in {out}, with an exploitability of {curve[-1].exploitability:.2g}."
        )
    return curve
