"""A user's network and learner, named as module:attribute."""

import sys

import pytest

import hanafuda_agents
from hanafuda_env import Game, HanafudaError
from tests.training.support import TINY, curves, interrupted, train, weights

MINE = """
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, hidden=4):
        super().__init__()
        self.layers = nn.Sequential(nn.LazyLinear(hidden), nn.Dropout(0.1), nn.Linear(hidden, 51))
    def forward(self, observation, action_mask):
        out = self.layers(observation)
        return out[:, :50], out[:, 50:]  # unmasked

class Narrow(Net):
    def forward(self, observation, action_mask):
        return self.layers(observation)[:, :3], None

class Fit:
    def __init__(self, network, rate=0.01):
        self.network, self.optimiser = network, torch.optim.AdamW(network.parameters(), rate)
        self.schedules = [torch.optim.lr_scheduler.StepLR(self.optimiser, 3, 0.5)]
    def update(self, rollout, progress):
        gains, usable = rollout.advantages()
        value = self.network(rollout.observation[usable], rollout.action_mask[usable])[1].flatten()
        loss = (value - (gains + rollout.value)[usable] + torch.randn(1)).square().mean()
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        self.schedules[0].step()
        return {"mine/loss": loss, "mine/progress": progress}

class Late:
    def __init__(self, network):
        self.network = network
    def update(self, rollout, progress):
        self.optimiser = torch.optim.SGD(self.network.parameters())

class Counts:
    greedy = True
    def __init__(self, network):
        self.updates = 0
    def update(self, rollout, progress):
        self.updates += 1
        return {"mine/updates": self.updates}
    def state_dict(self):
        return {"updates": self.updates}
    def load_state_dict(self, state):
        self.updates = state["updates"]

class Unstorable(Counts):
    def state_dict(self):
        return {"call": print}

class Raises(Counts):
    def update(self, rollout, progress):
        return 1 / 0
"""
NETWORK = TINY | {"network": {"kind": "mine:Net", "options": {"Hidden": 7}}}
LEARNER = TINY | {"learner": "mine:Fit", "custom": {"num_envs": 16, "rollout": 16, "options": {"rate": 0.1}}}


@pytest.fixture(autouse=True)
def _mine(write_module):
    write_module("mine", MINE)


@pytest.mark.parametrize("config", [NETWORK, LEARNER, LEARNER | NETWORK], ids=["network", "learner", "both"])
def test_an_interrupted_run_resumes_as_if_unbroken(config, tmp_path):
    unbroken = train(tmp_path / "unbroken", config=config)
    assert (
        interrupted(tmp_path / "broken", config, 4).checkpoint.read_bytes()
        == unbroken.checkpoint.read_bytes()
    )
    assert weights(train(tmp_path / "short", {"steps": 1}, config=config).folder) != weights(unbroken.folder)


def test_a_checkpoint_loads_its_network_with_its_options_only_when_that_is_named(tmp_path):
    run = train(tmp_path / "run", config=NETWORK)
    del sys.modules["mine"]
    for name in (run.checkpoint, run.folder):
        with pytest.raises(HanafudaError, match="a network of your own, mine:Net"):
            hanafuda_agents.load(name)
    assert "mine" not in sys.modules
    agent, game = hanafuda_agents.load(run.agent), Game(seed=0)
    assert agent.network.layers[0].out_features == 7
    assert agent.act(game) in game.legal_actions()
    frozen = {"start": run.folder, "ppo.learning_rate": 0, "ppo.final_learning_rate": 0}
    assert weights(train(tmp_path / "next", frozen, config=NETWORK).folder) == weights(run.folder)


def test_a_state_that_has_no_place_on_resuming_is_not_dropped_in_silence(tmp_path):
    with pytest.raises(HanafudaError, match=r"optimiser\. Make that in __init__"):
        interrupted(tmp_path / "run", LEARNER | {"learner": "mine:Late", "custom": {"num_envs": 8}}, 2)


def test_a_saved_network_keeps_its_options_which_a_factory_without_arguments_is_spared(tmp_path):
    agent, path = hanafuda_agents.load(train(tmp_path / "run", config=NETWORK).agent), tmp_path / "copy"
    hanafuda_agents.save(agent.network, path, network_options={"hidden": 7}, greedy=True)
    assert hanafuda_agents.load(path, network="mine:Net").greedy
    assert hanafuda_agents.load(path, network=lambda: sys.modules["mine"].Net(7)).greedy


def test_a_learners_own_state_and_charts_are_kept(tmp_path):
    run = interrupted(tmp_path / "run", LEARNER | {"learner": "mine:Counts", "custom": {"num_envs": 8}}, 2)
    assert [count for _, count in curves(run.folder)["mine/updates"]] == list(range(1, 9))
    assert hanafuda_agents.load(run.checkpoint).greedy


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"learner": "absent:Fit"}, "Cannot import absent"),
        ({"custom.options.speed": 1}, "unexpected keyword argument 'speed'"),
        ({"custom.options.rate": None}, "None cannot be written"),
        ({"learner": "builtins:id", "custom": None}, "needs a method update"),
        ({"learner": "mine:Unstorable", "custom": None}, "only tensors and plain data"),
        ({"learner": "mine:Raises", "custom": None}, r"ZeroDivisionError.*mine\.py, line \d+"),
        ({"network.kind": "mine:Narrow"}, "network.kind: The network of mine:Narrow raised ValueError"),
        ({"network.kind": "mine:Fit"}, "network.kind: Cannot make the network"),
        ({"network.kind": "mine.py"}, "Unknown network 'mine.py'.* module:attribute"),
    ],
)
def test_faulty_code_gets_a_message_that_places_it(tmp_path, overrides, message):
    plain = {"custom": {"num_envs": 8}} if "custom" in overrides else {}
    with pytest.raises(HanafudaError, match=message):
        train(tmp_path / "run", overrides | plain, config=LEARNER | plain)
