"""A built-in learner or network kind is a file and one line. Each is added here to a copy of its package."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
import safetensors.numpy
import tomli_w

from tests.agents.support import ROOT, environment
from tests.training.support import SMALL, TINY, UPDATE, curves

REINFORCE = """
from hanafuda_training.config.learners import ReturnSettings
from hanafuda_training.devices import run_network
from hanafuda_training.learners.base import Learner
from hanafuda_training.learners.optimiser import Adam

class Reinforce(Learner):
    def __init__(self, config, resuming=False):
        super().__init__(config, resuming)
        settings = config.section(ReturnSettings)
        self.collector = self.make_collector(settings)
        self.adam = Adam(dict(self.network.named_parameters()), settings)

    def learn(self, progress, rng):
        rollout = self.collector.collect(rng, self.cluster)
        advantages, usable = rollout.advantages()
        logits, _ = run_network(self.network, rollout.observation[usable], rollout.action_mask[usable])
        played = logits.log_softmax(dim=1).gather(1, rollout.action[usable][:, None])[:, 0]
        self.adam.anneal(progress)
        self.adam.minimise(loss := -(played * advantages[usable]).mean())
        return {"losses/reinforce": loss.item()}

    def state_dict(self):
        return self.adam.state_dict()

    def load_state_dict(self, state, source):
        self.adam.load_state_dict(state)
"""
LINEAR = """
from torch import nn
from hanafuda_agents.networks.base import BuiltInNetwork
from hanafuda_agents.networks.kinds import ILLEGAL

class Linear(BuiltInNetwork):
    def __init__(self, setup, version, shape):
        super().__init__(setup, version, shape)
        self.only = nn.Linear(setup.layouts(version)[0].size, setup.spec.num_actions + 1)

    def forward(self, observation, action_mask):
        outputs = self.only(observation)
        return outputs[..., 1:].masked_fill(~action_mask, ILLEGAL), outputs[..., 0]
"""
TRAIN_AND_RESUME = f"""
import hanafuda_agents, hanafuda_env, hanafuda_training
hanafuda_training.train("tiny.toml", "run", {{"steps": {UPDATE}}}, progress=False)
run = hanafuda_training.train("tiny.toml", "run", resume=True, progress=False)
hanafuda_agents.load(run.agent).policy(hanafuda_env.Game(seed=0))
"""


@pytest.fixture
def copy_of(tmp_path):
    def copy(package):
        ignored = shutil.ignore_patterns("__pycache__", "*.safetensors")
        return shutil.copytree(ROOT / package, tmp_path / package.partition("/")[2], ignore=ignored)

    return copy


def add_line(path, after, line):
    text = path.read_text("utf-8")
    assert text.count(after) == 1
    path.write_text(text.replace(after, f"{after}\n    {line}"), "utf-8")


def train_with_the_copy(folder, config):
    evaluation = {"every": 0, "opponents": [], "final_opponents": []}
    (folder / "tiny.toml").write_text(tomli_w.dumps(TINY | {"evaluation": evaluation} | config))
    variables = environment()
    variables["PYTHONPATH"] = os.pathsep.join([str(folder), variables["PYTHONPATH"]])
    command = [sys.executable, "-c", TRAIN_AND_RESUME]
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "run"


def test_a_learner_with_a_section_of_its_own_is_a_file_and_one_line(copy_of, tmp_path):
    package = copy_of("training/hanafuda_training")
    (package / "learners" / "reinforce.py").write_text(REINFORCE)
    line = '"reinforce": LearnerKind("reinforce:Reinforce", {"reinforce": ReturnSettings}),'
    add_line(package / "config" / "learners.py", "LEARNERS = {", line)
    run = train_with_the_copy(tmp_path, {"learner": "reinforce", "reinforce": SMALL})
    assert len(curves(run)["losses/reinforce"]) == TINY["steps"] // UPDATE
    assert tomllib.loads((run / "config.toml").read_text())["reinforce"].items() > SMALL.items()


def test_a_network_kind_is_a_file_and_one_line(copy_of, tmp_path):
    package = copy_of("agents/hanafuda_agents")
    (package / "networks" / "linear.py").write_text(LINEAR)
    add_line(package / "networks" / "kinds.py", "KINDS = {", '"linear": Kind("linear:Linear"),')
    run = train_with_the_copy(tmp_path, {"network": {"kind": "linear"}})
    assert safetensors.numpy.load_file(run / "latest.safetensors").keys() == {"only.weight", "only.bias"}
