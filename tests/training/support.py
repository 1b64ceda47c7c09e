"""A run of a few thousand decisions."""

import json
import shutil
import signal
import tempfile
from unittest import mock

import pytest
import safetensors.torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hanafuda_training
from hanafuda_training.learners.base import Learner

UPDATE = 16 * 16  # decisions
TINY = {
    "steps": 8 * UPDATE,
    "rounds": 2,
    "threads": 1,
    "checkpoint_every": 2 * UPDATE,
    "network": {"width": 16, "layers": 1},
    "ppo": {"num_envs": 16, "rollout": 16, "minibatch": 64},
    "pool": {"size": 3, "every": UPDATE, "share": 0.5},
    "evaluation": {
        "every": 4 * UPDATE,
        "opponents": ["random", "easy"],
        "matches": 4,
        "final_opponents": ["easy"],
        "final_matches": 4,
    },
}
AFTERSTATES = TINY | {"network": {"kind": "afterstates", "width": 64}}
TD = AFTERSTATES | {
    "learner": "td",
    "td": {"num_envs": 16, "rollout": 16, "minibatch": 64, "lengths": [1, 3]},
}
SMALL = {"num_envs": 16, "rollout": 16, "minibatch": 64}
MMD = TINY | {"learner": "mmd", "mmd": SMALL}
DMC = TINY | {"learner": "dmc", "reward": "points", "dmc": SMALL | {"round_discount": 0}}


def train(out, overrides=None, resume=False, config=TINY):
    return hanafuda_training.train(config, out, overrides, resume, progress=False)


def interrupted(out, config, updates):
    """A run that got Ctrl-C after some updates, and was resumed."""
    update = Learner.update

    def interrupting(learner):
        if learner.steps == updates * UPDATE:
            signal.raise_signal(signal.SIGINT)
        return update(learner)

    with mock.patch.object(Learner, "update", interrupting), pytest.raises(KeyboardInterrupt):
        train(out, config=config)
    return train(out, resume=True, config=config)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def weights(folder):
    tensors = safetensors.torch.load_file(folder / "latest.safetensors")
    return {name: tensor.tolist() for name, tensor in tensors.items()}


def saved_steps(folder):
    with safetensors.safe_open(folder / "resume.safetensors", "pt") as file:
        return json.loads(file.metadata()["hanafuda"])["steps"]


def curves(folder):
    """Each tag's points, as TensorBoard shows them."""
    # It reads files in the order of their names, which is not that of runs begun within one second.
    files = sorted(folder.glob("events.*"), key=lambda path: path.stat().st_mtime_ns)
    with tempfile.TemporaryDirectory() as ordered:
        for number, path in enumerate(files):
            shutil.copy(path, f"{ordered}/events.out.tfevents.{number}")
        events = EventAccumulator(ordered).Reload()
    return {tag: [(one.step, one.value) for one in events.Scalars(tag)] for tag in events.Tags()["scalars"]}
