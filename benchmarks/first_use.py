"""Compiling and starting, beside release b7d90cb in one run; and one cache shared by processes that die."""

import random
import resource
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, report_parts
from earlier import RELEASE, ROOT, start, unpack

from hanafuda_env.core.registry import GAMES

REPEATS, PROCESSES, KILLED = 5, 8, 4

EVERY_AGENT = """
import hanafuda_agents, hanafuda_env
game, batch = hanafuda_env.Game(seed=0), hanafuda_env.vector(num_envs=4, seed=0)
batch.reset(), batch.step(batch.sample_actions())
game.view(0).observation(), game.view(0).sample(0)
for name in "random easy hard,simulations=10 nightmare,nodes=100 champion master,simulations=8".split():
    agent = hanafuda_agents.load(name, seed=0)
    agent.act_batch(batch), game.step(agent.act(game))
"""

PLAYTHROUGHS = """
import sys
from tests.env.games.test_playthroughs import test_a_stored_playthrough_is_unchanged as check
from tests.support import SETUPS
for setup in SETUPS:
    if setup["game"] in sys.argv[1:]:
        check(setup)
"""


def cpu_seconds(tree: Path, cache: Path, code: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with start(tree, cache, "-c", code) as process:
        errors = process.communicate()[1]
    if process.returncode:
        raise RuntimeError(errors)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def seconds_to_prompt(tree: Path, cache: Path) -> float:
    began, shown = time.perf_counter(), ""
    with start(tree, cache, "-m", "hanafuda_app", "play", "--against=champion", "--seed=1") as process:
        while "hint, help, quit" not in shown:
            if not (process.stdout and (more := process.stdout.read(1))):
                raise RuntimeError(process.communicate()[1])
            shown += more
        seconds = time.perf_counter() - began
        process.communicate()
    return seconds


def beside_the_release(_: Path) -> Iterator[Bar]:
    with tempfile.TemporaryDirectory() as folder:
        release, cache = unpack(RELEASE, Path(folder)), Path(folder, "cache")

        old, new = (cpu_seconds(tree, cache, EVERY_AGENT) for tree in (release, ROOT))
        yield Bar("Koi-Koi and its agents from an empty cache, CPU s", new, note=f"{RELEASE}: {old:.1f}")
        yield Bar(f"that / {RELEASE}", new / old, at_most=2 / 3)

        timings = [[seconds_to_prompt(tree, cache) for tree in (release, ROOT)] for _ in range(REPEATS + 1)]
        old, new = map(statistics.median, zip(*timings[1:], strict=True))
        yield Bar("play --against champion, to its prompt, s", new, note=f"{RELEASE}: {old:.2f}")
        yield Bar(f"that / {RELEASE}", new / old, at_most=1 / 2)


def shared_cache(_: Path) -> Iterator[Bar]:
    games, rng = list(GAMES), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder)
        processes = [start(ROOT, cache, "-c", PLAYTHROUGHS, games[n % len(games)]) for n in range(PROCESSES)]
        doomed = rng.sample(processes, KILLED)
        for number, process in enumerate(doomed, start=1):  # each as more of the cache has been written
            while process.poll() is None and len(list(cache.rglob("*.nbc"))) < 5 * number:
                time.sleep(0.01)
            process.kill()
        for process in processes:
            process.communicate()
        yield Bar("processes killed on the way", sum(one.returncode < 0 for one in doomed), at_least=KILLED)
        failed = sum(one.returncode != 0 for one in processes if one not in doomed)
        yield Bar("others that failed", failed, at_most=0)
        with start(ROOT, cache, "-c", PLAYTHROUGHS, *games) as last:
            last.communicate()
        yield Bar("the cache gives every stored playthrough", float(last.returncode == 0), at_least=1)


if __name__ == "__main__":
    report_parts(__doc__, {"release": beside_the_release, "shared-cache": shared_cache})
