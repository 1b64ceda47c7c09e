"""The games other than Koi-Koi: python benchmarks/games.py [PART]... [--keep DIR]

All of it takes about three hours of one core. The matches are kept, so it goes on where it stopped, and it
exits with 1 if a bar is missed.
"""

import functools
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from bars import Bar, report_parts, win_rate
from soak import faults_in
from strength import duel

import hanafuda_env
from hanafuda_env.core.registry import find_game
from hanafuda_env.core.setup import make_setup, player_counts

# Each game's least share of Koi-Koi's speed.
GAMES = {"blumenkoenig": 1 / 2, **dict.fromkeys(("gardening", "gostop", "sakura", "hachihachi"), 1 / 3)}
OPTIONS = Path(__file__).parents[1] / "tests" / "data"  # GAME-options.toml changes a game's options
RANDOM_MATCHES = 1_000_000
RUNGS = (
    ("easy", "random"),
    ("hard", "easy"),
    ("nightmare", "hard"),
    ("champion", "easy"),
    ("champion", "hard"),
)
MATCHES = {
    "blumenkoenig": (3000, 150, 48, 30_000, 192),
    "gardening": (3000, 256, 96, 20_000, 400),
    "gostop": (3000, 300, 32, 10_000, 200),
    "sakura": (3000, 600, 64, 20_000, 600),
    "hachihachi": (3000, 900, 48, 21_000, 450),
}


def soak(game: str, _: Path) -> Iterator[Bar]:
    spec = find_game(game)
    tables = [
        make_setup(game, rules, players)
        for rules in (*spec.presets, *map(str, OPTIONS.glob(f"{game}-options.toml")))
        for players in player_counts(spec, hanafuda_env.rules(game, rules))
    ]
    each = -(-RANDOM_MATCHES // len(tables))
    found = [faults_in(table, each, seed) for seed, table in enumerate(tables)]
    note = f"in {each * len(tables):,} matches, {sum(decisions for _, decisions in found):,} decisions"
    yield Bar(f"{game}: faults", sum(faults for faults, _ in found), at_most=0, note=note)


def _batch_speed(game: str, players: int | None) -> float:
    batch = hanafuda_env.vector(game, 1024, players=players, seed=0, copy=False)
    for _ in range(100):
        batch.step(batch.sample_actions())
    start = time.perf_counter()
    for _ in range(1000):
        batch.step(batch.sample_actions())
    return 1000 * batch.num_envs / (time.perf_counter() - start)


def speed(_: Path) -> Iterator[Bar]:
    tables = [(game, players) for game in ("koikoi", *GAMES) for players in find_game(game).players]
    timings = zip(*([_batch_speed(*table) for table in tables] for _ in range(5)), strict=True)
    koikoi, *others = map(statistics.median, timings)
    for (game, players), rate in zip(tables[1:], others, strict=True):
        bar = GAMES[game] if players == find_game(game).players[0] else None
        note = f"{rate:,.0f} against {koikoi:,.0f} decisions a second"
        yield Bar(f"{game}, {players} players: share of Koi-Koi's speed", rate / koikoi, bar, note=note)


def ladder(game: str, keep: Path) -> Iterator[Bar]:
    equal = 100 / find_game(game).players[0]
    for rung, matches in zip(RUNGS, MATCHES[game], strict=True):
        pair, speed = duel(keep / game, *rung, "classic", matches, game)
        # The champion need only not be behind hard.
        label, figure = ("% won", pair.win_rate) if rung == RUNGS[-1] else ("low end, %", pair.win_rate_low)
        yield Bar(f"{game}: {pair.a} against {pair.b}, {label}", 100 * figure, equal, note=win_rate(pair))
        yield from (Bar(one.what, one.value) for one in speed)


if __name__ == "__main__":
    by_game = {
        f"{part.__name__}-{game}": functools.partial(part, game) for part in (soak, ladder) for game in GAMES
    }
    report_parts(__doc__, {"speed": speed, **by_game})
