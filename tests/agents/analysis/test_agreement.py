import math
import os
import subprocess
import sys

import numpy as np
import pytest

import hanafuda_agents
import hanafuda_env
from hanafuda_agents.analysis.agreement import agreement, pooled
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_env import Game
from tests.agents.support import ROOT, Lowest, environment
from tests.env.data.koikoi_ai_writer import SAMPLE
from tests.support import KOIKOI, play, play_out, set_deal

HAND = [2, 3, "moon", 4, 8, 12, 16, 20]
DEAL = set_deal(HAND, field=[30, 31, "sake cup", "plum ribbon", 6], stock=[35])


class Highest(hanafuda_agents.Agent):
    def choose(self, view):
        return view.legal_actions()[-1]


def counts(agent, *actions):
    found = agreement(agent, [play(Game(deals=[DEAL], seed=0), *actions).record()])
    return {kind: (one.agreed, one.decisions) for kind, one in found.items()}


def test_the_plains_of_a_month_are_one_choice_unless_a_yaku_tells_them_apart():
    assert choices(Game(deals=[DEAL]).view(0))[:2] == [(2, 3), (4,)]
    rules = hanafuda_env.rules("koikoi", yaku={"own": {"cards": [2, "moon"], "points": 1}})
    assert choices(Game(rules=rules, deals=[DEAL]).view(0))[:2] == [(2,), (3,)]


def test_playing_the_other_plain_of_a_month_agrees():
    assert counts(Lowest(), 3)["plays"] == (1, 1)
    assert counts(Lowest(), 4)["plays"] == (0, 1)


def test_plays_picks_and_calls_are_counted_apart_and_a_pick_between_plains_is_forced():
    assert counts(Highest(), "moon", 30, KOIKOI) == {
        "plays": (1, 1),
        "picks": (0, 0),
        "koi-koi calls": (1, 1),
    }
    assert counts(Lowest(), "moon", 30, KOIKOI)["koi-koi calls"] == (0, 1)
    assert counts(Lowest(), 4, "plum ribbon")["picks"] == (1, 1)


def test_an_agent_agrees_with_all_its_own_moves_and_a_seed_repeats_a_random_ones():
    easy = hanafuda_agents.load("easy")
    records = [
        play_out(Game(seed=seed, rounds=3), policy=lambda game, _: easy.act(game)).record() for seed in (1, 2)
    ]
    assert [one.rate for one in agreement(easy, iter(records)).values()] == [1, 1, 1]
    first, again, other = (agreement(hanafuda_agents.load("random"), records, seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("spread", [2, 2000], ids=["matches differ", "matches alike"])
def test_the_interval_holds_the_true_rate_95_times_in_100(spread):
    rng, held = np.random.default_rng(0), []
    for _ in range(1000):
        decisions = rng.integers(5, 100, 60)
        agreed = rng.binomial(decisions, rng.beta(0.7 * spread, 0.3 * spread, 60))
        found = pooled(list(zip(agreed, decisions, strict=True)))
        held.append(found.low <= 0.7 <= found.high)
    assert 0.93 <= np.mean(held) <= 0.98


def test_too_little_evidence_claims_no_certainty():
    assert math.isnan(pooled([]).rate)
    assert (pooled([(5, 9), (0, 0)]).low, pooled([(5, 9), (0, 0)]).high) == (0, 1)
    assert 0.5 < pooled([(50, 50)] * 10).low < 0.8
    assert pooled([(25, 50)] * 10).high > 0.54


def test_the_benchmark_prints_a_markdown_table():
    command = [sys.executable, ROOT / "benchmarks" / "people.py", "easy"]
    variables = environment() | {"HANAFUDA_HUMAN_GAMES": os.fspath(SAMPLE)}
    out = subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stdout
    assert out.startswith("| Agent | Plays | Picks | Koi-koi calls |\n|---|---|---|---|\n| easy | ")
    assert "Plains of one month count as the same choice" in out
