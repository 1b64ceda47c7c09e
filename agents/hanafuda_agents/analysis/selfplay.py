"""Records of an agent's matches against itself."""

from typing import Any

import numpy as np

from hanafuda_agents.loading import load
from hanafuda_env import Record
from hanafuda_env.core.rules import RulesLike
from hanafuda_env.core.setup import make_setup
from hanafuda_env.envs.matches import Matches
from hanafuda_env.support.errors import whole
from hanafuda_env.support.seeds import derive_seed, resolve_seed

MAX_MATCHES = 1_000_000
MATCHES_AT_ONCE = 512


def self_play(
    agent: Any,
    game: str = "koikoi",
    rules: RulesLike = None,
    *,
    players: int | None = None,
    rounds: int | None = None,
    matches: int = 200,
    seed: int = 0,
) -> list[Record]:
    """One agent plays every seat, and each match has its own deals. A seed deals alike under any rules."""
    setup, seed = make_setup(game, rules, players, rounds), resolve_seed(seed)
    numbers = range(whole("matches", matches, 1, MAX_MATCHES))
    player = load(agent, seed=derive_seed(seed, "agent"))
    player.prepare_for_setup(setup)
    names, records = [str(player.name)] * setup.players, []
    for start in numbers[::MATCHES_AT_ONCE]:
        seeds = [derive_seed(seed, "deal", number) for number in numbers[start : start + MATCHES_AT_ONCE]]
        played = Matches(setup, seeds)
        while len(rows := np.flatnonzero(played.player >= 0)):
            played.step(rows, player.act_in_matches(played, rows))
        records += [played.game(row).record().with_info(agents=names[:]) for row in played.rows]
    return records
