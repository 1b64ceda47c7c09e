"""Filling the compile cache, by a short use of everything that calls a kernel."""

import contextlib
import io
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from pathlib import Path

import hanafuda_agents
import hanafuda_env
from hanafuda_agents.jobs.processes import worker_pool
from hanafuda_agents.luck.adjustment import luck_by_side
from hanafuda_agents.solver.solve import solve
from hanafuda_agents.tournament.arena import MAX_WORKERS, count_cores
from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.core.registry import GAMES, find_game
from hanafuda_env.core.setup import make_setup
from hanafuda_env.core.spec import GameSpec, MissingPart
from hanafuda_env.engine import single
from hanafuda_env.engine.cache import check_writable_cache
from hanafuda_env.support.errors import whole

_ROUNDS = 12  # enough to reach the phases whose words need compiled code


def _environments(spec: GameSpec) -> None:
    env, phases = hanafuda_env.env(spec.name, rounds=_ROUNDS), set()
    env.reset(seed=0)
    opening = env.game.view(env.game.mover)
    with contextlib.suppress(HanafudaError):  # not every game's opening can be stated so briefly
        View.from_cards(spec.name, hand=opening.hand, field=opening.field)
    while (seat := env.game.player) is not None:
        if (view := env.game.view(seat)).phase not in phases:
            phases.add(view.phase)
            view.sample(0)
            str(view)
            env.state()
            for action in view.legal_actions():
                spec.narrator.outcome(view, action, [""] * view.players)
        env.last()
        env.step(view.legal_actions()[-1])
    worlds = opening.worlds(2, 0)
    worlds.step(worlds.action_mask().argmax(axis=1))
    for version in (0, 1, 2) if spec.codebook else (0, 2):
        batch = hanafuda_env.vector(spec.name, 2, version=version, seed=0)
        batch.reset()
        batch.step(batch.sample_actions())
        batch.state()
        batch.game(0).view(0).observation(version)
    hanafuda_agents.self_play("random", spec.name, rounds=1, matches=2)[0].final()


def _play(spec: GameSpec, *agents: str) -> None:
    for name in agents:
        agent = hanafuda_agents.load(name, seed=0)
        agent.act(Game(spec.name, seed=0))
        hanafuda_agents.self_play(agent, spec.name, rounds=1, matches=2)


def _bots(spec: GameSpec) -> None:
    _play(spec, "easy", "hard,simulations=1", "nightmare,nodes=100")
    luck_by_side(hanafuda_agents.self_play("easy", spec.name, rounds=1, matches=1)[0].final())
    if "tiny" in spec.presets:
        with tempfile.TemporaryDirectory() as folder:
            solve(make_setup(spec.name, "tiny"), Path(folder, "solved"), target=1)
            hanafuda_agents.exploitability(Path(folder, "solved"), spec.name, "tiny")


def _champion(spec: GameSpec) -> None:
    _play(spec, "champion", "master,simulations=8")
    hanafuda_agents.load("champion").values(Game(spec.name, players=max(spec.players), seed=0))


def _learners(spec: GameSpec) -> None:
    import hanafuda_training

    for learner, kind in ("ppo", "tables"), ("td", "afterstates"), ("ppo", "afterstates"):
        config: dict[str, object] = {
            "game": spec.name,
            "learner": learner,
            "steps": 1,
            learner: {"num_envs": 8, "rollout": 64},
        }
        config |= {"network": {"kind": kind, "width": 64}, "threads": 2, "precision": "float32"}
        config |= {"evaluation": {"every": 0, "opponents": [], "final_opponents": []}}
        with tempfile.TemporaryDirectory() as folder:
            hanafuda_training.train(config, Path(folder, "run"), progress=False)


# The later stage calls what the first has compiled, so it would compile that again if they ran together.
_STAGES: tuple[dict[str, Callable[[GameSpec], None]], ...] = (
    {"environments": _environments},
    {"champion and master": _champion, "bots": _bots, "learners": _learners},
)


def _run_part(game: str, part: str, use: Callable[[GameSpec], None]) -> str:
    spec, start = find_game(game), time.perf_counter()
    with contextlib.redirect_stderr(io.StringIO()), warnings.catch_warnings(action="ignore"):
        try:
            use(spec)
        except MissingPart as error:
            return f"{spec.title}, {part}: left out. {error}"
    return f"{spec.title}, {part}: {time.perf_counter() - start:.0f} s"


def compile_games(games: Sequence[str] | None, workers: int | None) -> Iterator[str]:
    """A line of progress as it starts, and one as each part of a game is ready."""
    names = list(dict.fromkeys(find_game(game).name for game in games or GAMES))
    processes = count_cores() if workers is None else whole("workers", workers, 1, MAX_WORKERS)
    check_writable_cache(single.play)
    total, done = len(names) * sum(map(len, _STAGES)), 0
    yield f"Compiling {', '.join(names)}, in {total} parts."
    with worker_pool(min(processes, total)) as submit:
        for stage in _STAGES:
            for future in as_completed(
                [submit(_run_part, name, *part) for name in names for part in stage.items()]
            ):
                done += 1
                yield f"[{done}/{total}] {future.result()}"
