"""Tests of a device that is not the CPU: CUDA if there is one, and else a simulated one.

test_devices.py runs them in a process of their own.
"""

from unittest import mock

import numpy as np
import pytest
import safetensors.torch
import torch

import hanafuda_agents
from hanafuda_agents.networks.kinds import KINDS
from hanafuda_env import Game
from hanafuda_training.learners.base import Learner
from tests.training.support import DMC, MMD, TINY, UPDATE, interrupted, train

SHORT = {"steps": 2 * UPDATE, "precision": "float32", "evaluation": TINY["evaluation"] | {"every": 0}}


@pytest.fixture(autouse=True)
def gpu(monkeypatch):
    """The type of the device that the name "cuda" gives."""
    if torch.cuda.is_available():
        return "cuda"
    from tests.training.simulated_gpu import NAME

    for module in ("agents.players.network", "agents.players.champion", "training.devices"):
        monkeypatch.setattr(f"hanafuda_{module}.find_device", lambda name: name.replace("cuda", NAME))
    return NAME


def test_the_device_refuses_the_cpus_tensors_and_arrays(gpu):
    there = torch.ones(2).to(gpu)
    for mistake in (lambda: there + torch.ones(2), lambda: torch.ones(2)[there > 0], there.numpy):
        with pytest.raises((RuntimeError, TypeError)):
            mistake()


@pytest.mark.parametrize(
    "config",
    [
        *(TINY | {"network": {"kind": kind, "width": 64, "layers": 1}} for kind in KINDS),
        TINY | {"ppo": TINY["ppo"] | {"critic": "state"}, "opponents": ["past", "champion,device=cuda"]},
        MMD | {"mmd": MMD["mmd"] | {"magnet_every": UPDATE}},
        DMC,
    ],
    ids=[*KINDS, "critic and league", "mmd", "dmc"],
)
def test_a_run_that_is_stopped_and_resumed_learns_what_it_does_on_the_cpu(tmp_path, gpu, config, monkeypatch):
    monkeypatch.setattr("hanafuda_training.learners.base.SOLVE_EVERY", UPDATE)
    runs = [train(tmp_path / "cpu", config=config | SHORT)]
    with mock.patch.object(Learner, "close", autospec=True, side_effect=Learner.close) as closed:
        runs.append(interrupted(tmp_path / "gpu", config | SHORT | {"device": "cuda"}, 0))
    assert {one.device.type for one in closed.call_args.args[0].network.parameters()} == {gpu}
    expected, found = (safetensors.torch.load_file(run.checkpoint) for run in runs)
    torch.testing.assert_close(found, expected, rtol=0, atol=2e-3)


@pytest.mark.parametrize("kind", [*KINDS, "champion"])
def test_a_loaded_network_plays_and_searches_as_on_the_cpu(tmp_path, gpu, kind):
    name, game = kind if kind == "champion" else tmp_path / "network.safetensors", Game(seed=3, rounds=1)
    if kind in KINDS:
        hanafuda_agents.save(hanafuda_agents.network(kind=kind, width=64), name)
    here, there = (hanafuda_agents.load(name, device=device) for device in ("cpu", "cuda"))
    assert np.allclose(here.policy(game), there.policy(game), atol=1e-2)
    assert next(there.network.parameters()).device.type == gpu
    chances = [
        hanafuda_agents.load(name, seed=0, device=device, simulations=4).chances(game)
        for device in ("cpu", "cuda")
    ]
    assert np.array_equal(*np.isnan(chances))
    if here.has_values:
        assert np.allclose(here.values(game), there.values(game), atol=1e-3)
