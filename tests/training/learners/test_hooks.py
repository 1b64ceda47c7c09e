"""A user's hooks, and a network's further outputs."""

import sys

import pytest
import torch

import hanafuda_agents
import hanafuda_training
from hanafuda_agents.user_code import import_named
from hanafuda_env import Game, HanafudaError, layout
from tests.training.support import (
    AFTERSTATES,
    DMC,
    MMD,
    TD,
    TINY,
    UPDATE,
    curves,
    interrupted,
    train,
    weights,
)

MINE = """
import torch
from torch import nn
import hanafuda_agents

SEEN, FAULT = [], {}

class Idle:
    def __init__(self, network):
        pass
    def rewards(self, rollout, progress):
        return rollout.rewards
    def loss(self, minibatch, progress):
        return 0 * minibatch.value.mean()

class Doubled(Idle):
    def rewards(self, rollout, progress):
        return 2 * rollout.rewards

class Probe:
    sees_all = True
    def __init__(self, network, weight=1.0):
        self.head, self.weight, self.network = nn.Linear(1, 1), weight, network
    def loss(self, minibatch, progress):
        SEEN.append(minibatch)
        noise = torch.randn(())
        return {"probe": self.weight * (self.head(minibatch.value[:, None]) - 3 + noise).square().mean()}
    def after_update(self, rollout, progress):
        SEEN.append(rollout)
        return {"bias": self.head.bias[0], "progress": progress}

class Faulty(Idle):
    def rewards(self, rollout, progress):
        return self.answer("rewards", progress, rollout.rewards)
    def loss(self, minibatch, progress):
        return self.answer("loss", progress, {})
    def after_update(self, rollout, progress):
        return self.answer("after_update", progress, None)
    def answer(self, method, progress, sound):
        return FAULT[method](sound) if method in FAULT and progress >= FAULT.get("from", 0) else sound

class Further(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = hanafuda_agents.network("koikoi", kind="mlp", width=4)
    def forward(self, observation, action_mask):
        return *self.inner(observation, action_mask), observation[:, :3]

class Remembers(Further):
    memory = 0
    def forward(self, observation, action_mask):
        self.memory = 0.5 * self.memory + observation
        return super().forward(self.memory, action_mask)

class Noisy(Further):
    def forward(self, observation, action_mask):
        return super().forward(observation + torch.randn(()), action_mask)
"""
QUIET = {"precision": "float32", "evaluation": {"every": 0, "final_opponents": []}}
LEARNERS = pytest.mark.parametrize(
    "config", [TINY | QUIET, MMD | QUIET, DMC | QUIET], ids=["ppo", "mmd", "dmc"]
)


@pytest.fixture(autouse=True)
def _mine(write_module):
    write_module("mine", MINE)


@LEARNERS
def test_shaped_rewards_are_learnt_as_the_same_true_ones_would_be(config, tmp_path):
    def after(name, overrides):
        return weights(train(tmp_path / name, overrides | {"steps": 3 * UPDATE}, config=config).folder)

    scaled = after("scaled", {f"{config.get('learner', 'ppo')}.reward_scale": 2})
    assert after("doubled", {"hooks": "mine:Doubled"}) == scaled != after("idle", {"hooks": "mine:Idle"})


@LEARNERS
def test_a_loss_trains_the_network_and_its_own_module_and_resumes_exactly(config, tmp_path):
    config = config | {"hooks": "mine:Probe"}
    unbroken, broken = train(tmp_path / "whole", config=config), interrupted(tmp_path / "broken", config, 4)
    assert weights(broken.folder) == weights(unbroken.folder)
    assert weights(train(tmp_path / "off", {"hook_options.weight": 0}, config=config).folder) != weights(
        unbroken.folder
    )
    charts = curves(broken.folder)
    assert charts["hooks/bias"][0][1] < charts["hooks/bias"][-1][1]
    assert [value for _, value in charts["hooks/progress"]] == [number / 8 for number in range(8)]
    assert charts["hooks/probe"] == curves(unbroken.folder)["hooks/probe"]


def test_a_minibatch_has_the_further_outputs_and_the_hidden_cards_of_its_rows(tmp_path):
    run = train(tmp_path / "run", {"hooks": "mine:Probe", "network.kind": "mine:Further", "steps": 1})
    *_, minibatch, rollout = sys.modules["mine"].SEEN
    assert torch.equal(minibatch.outputs[0], minibatch.observation[:, :3])
    assert torch.equal(minibatch.action, rollout.action.flatten()[minibatch.rows])
    assert torch.equal(minibatch.state[:, : layout().size], minibatch.observation)
    hidden = minibatch.state[:, layout(hidden=True)["opponent_hand"]]
    assert hidden.any() and (hidden <= minibatch.observation[:, layout()["unseen"]]).all()
    assert hanafuda_agents.load(run.agent).act(game := Game(seed=0)) in game.legal_actions()


@pytest.mark.parametrize(
    ("method", "fault", "message"),
    [
        ("rewards", lambda sound: sound[0], r"must return .*\[16, 16, 2\], not the shape \[16, 2\]"),
        ("rewards", lambda sound: sound / 0, "returned a NaN"),
        ("loss", lambda sound: torch.zeros(3), r"must return a tensor of one number.*shape \[3\]"),
        ("loss", lambda sound: None, "must return a tensor of one number.*not None"),
        ("loss", lambda sound: {"a": torch.tensor(torch.nan)}, "returned a NaN"),
        ("loss", lambda sound: 1 / 0, "raised ZeroDivisionError"),
        ("after_update", lambda sound: {"a": "text"}, "must return a dict of numbers"),
        ("after_update", lambda sound: {"a": float("nan")}, "returned a NaN"),
    ],
)
def test_a_faulty_hook_is_named(method, fault, message, tmp_path):
    import_named("mine:FAULT")[method] = fault
    with pytest.raises(HanafudaError, match=rf"The hook mine:Faulty\.{method} {message}.* --resume"):
        train(tmp_path / "run", {"hooks": "mine:Faulty"}, config=TINY | QUIET)


@pytest.mark.parametrize("progress", [0, 0.6])
def test_a_run_goes_on_once_its_hook_is_mended(progress, tmp_path):
    config = TINY | QUIET | {"hooks": "mine:Faulty"}
    sound = train(tmp_path / "sound", config=config)
    sys.modules["mine"].FAULT |= {"loss": lambda sound: 1 / 0, "from": progress}
    with pytest.raises(HanafudaError, match="ZeroDivisionError"):
        train(tmp_path / "run", config=config)
    sys.modules["mine"].FAULT.clear()
    run = hanafuda_training.train(tmp_path / "run", resume=True, progress=False)
    assert run.folder == tmp_path / "run" and weights(run.folder) == weights(sound.folder)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (TINY | {"hooks": "mine.py"}, "hooks: Expected module:attribute"),
        (TINY | {"hooks": "builtins:id"}, "has none of the methods rewards, loss, after_update"),
        (TINY | {"hooks": "mine:Idle", "hook_options": {"speed": 1}}, "unexpected keyword argument 'speed'"),
        (TD | {"hooks": "mine:Idle"}, "calls no hooks. They are for ppo, mmd and dmc"),
        (AFTERSTATES | {"hooks": "mine:Idle"}, "cannot learn the rewards of mine:Idle"),
        (TINY | {"network": {"kind": "mine:Remembers"}}, "keeps state between calls"),
    ],
)
def test_what_cannot_work_is_refused_before_a_folder_is_made(config, message, tmp_path):
    with pytest.raises(HanafudaError, match=message):
        train(tmp_path / "run", config=config)
    assert not (tmp_path / "run").exists()


def test_noise_in_a_network_is_not_taken_for_state(tmp_path):
    assert train(tmp_path / "run", {"network.kind": "mine:Noisy", "steps": 1}, config=TINY | QUIET).steps
