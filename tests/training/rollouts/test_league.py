"""Who has which seats in a run's matches."""

import sys
from collections import Counter, defaultdict

import numpy as np
import pytest
import torch

import hanafuda_agents
from hanafuda_env import HanafudaError
from hanafuda_env.core.setup import make_setup
from hanafuda_training.config.loading import load_config
from hanafuda_training.learners.base import make_learner
from hanafuda_training.rollouts.seats import LearnerSeats
from tests.training.support import DMC, TD, TINY, UPDATE, curves, interrupted, train, weights

MINE = """
MET = []

class Spy(Agent):
    def __init__(self, label):
        self.label = label
    def act_in_matches(self, matches, rows):
        MET.extend((seed, self.label) for seed in matches.states["seed"][rows].tolist())
        return matches.observe(rows)[1].argmax(axis=1)
"""
LEAGUE = {"opponents": ["self", {"agent": "past", "weight": 2}, "random"]}


def test_the_learner_takes_each_side_in_turn_against_others_and_every_seat_in_self_play():
    seats = LearnerSeats.against_others(make_setup("sakura", "pairs", 4, 1), envs=3, how_many=2)
    assert seats.always.tolist() == [[True, False, True, False], [False, True, False, True], [True] * 4]


@pytest.mark.parametrize("config", [TINY, TD], ids=["ppo", "td"])
def test_each_match_draws_one_opponent_by_the_weights(config, write_module):
    write_module("mine", MINE)
    shares = {"a": 1, "SELF": 2, "never": 0, "b": 5}
    opponents = [
        {"Agent": name if name == "SELF" else f"mine:Spy,label={name}", "weight": weight}
        for name, weight in shares.items()
    ]
    section = config.get("learner", "ppo")
    settings = {"rules": "tiny", "rounds": 1, f"{section}.num_envs": 1000, f"{section}.rollout": 24}
    learner = make_learner(load_config(config, settings | {"opponents": opponents}))
    learner.update()
    rollout, met = learner.collector.rollout, defaultdict(set)
    for seed, label in sys.modules["mine"].MET:
        met[seed].add(label)
    assert {len(labels) for labels in met.values()} == {1}
    assert len(sys.modules["mine"].MET) == (~rollout.by_learner).sum()
    counts = Counter(label for (label,) in met.values())
    assert counts.keys() == {"a", "b"} and counts["a"] / len(met) == pytest.approx(1 / 6, abs=0.02)
    assert float((~rollout.by_learner).sum()) / 24_000 == pytest.approx(6 / 8 / 2, abs=0.02)
    if learner.equity_counts:  # a round of self-play counts for both seats
        assert learner.equity_counts.counts.sum() / rollout.round_done.sum() == pytest.approx(
            10 / 8, abs=0.03
        )


def test_past_selves_are_frozen_and_the_oldest_gives_way():
    learner, after = make_learner(load_config(TINY, {"opponents": "past"})), []
    for _ in range(4):
        learner.update()
        after.append(learner.network.value.weight.clone())
    kept = [member.network.value.weight for member in learner.past_selves.members]
    assert len(kept) == 3 and all(map(torch.equal, kept, [after[2], after[3], after[1]]))
    asked = []
    for member in learner.past_selves.members:
        member.network.register_forward_hook(lambda module, *_: asked.append(module))
    learner.collector.collect(np.random.default_rng(0))
    assert len(set(asked)) == 3


@pytest.mark.parametrize("config", [TINY, DMC, TD], ids=["ppo", "dmc", "td"])
def test_a_league_resumes_as_if_unbroken(config, tmp_path):
    config = config | LEAGUE | {"evaluation": {"every": 0, "final_opponents": []}}
    unbroken, broken = train(tmp_path / "whole", config=config), interrupted(tmp_path / "broken", config, 4)
    assert weights(broken.folder) == weights(unbroken.folder)
    assert [size for _, size in curves(broken.folder)["charts/pool_size"]] == [2] + [3] * 7


def test_a_league_whose_member_has_changed_is_not_resumed(tmp_path):
    path = tmp_path / "member.safetensors"
    overrides = {"opponents": ["self", path], "steps": UPDATE}
    hanafuda_agents.save(hanafuda_agents.network("koikoi", width=4), path)
    train(tmp_path / "run", overrides)
    hanafuda_agents.save(hanafuda_agents.network("koikoi", width=4), path)
    with pytest.raises(HanafudaError, match="the weights of an opponent have changed"):
        train(tmp_path / "run", overrides, resume=True)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"opponents": ["self", "eazy"]}, "opponents: Unknown agent 'eazy'"),
        ({"opponents": [{"agent": "easy", "weight": -1}]}, r"opponents\.0\.weight: should be greater"),
        ({"opponents": [{"agent": "easy", "weight": 0}]}, "at least one weight must be above 0"),
        ({"opponents": [{"name": "easy"}]}, "Unknown key 'name'"),
        ({"opponents": ["easy"] * 101}, "at most 100"),
        ({"opponents": ["easy"], "opponent": "easy"}, "both set"),
        ({"opponents": ["easy"], "learner": "bc"}, "takes no opponent"),
    ],
)
def test_a_bad_league_is_refused_before_a_folder_is_made(overrides, message, tmp_path):
    with pytest.raises(HanafudaError, match=message):
        train(tmp_path / "run", overrides)
    assert not (tmp_path / "run").exists()
