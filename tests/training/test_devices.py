"""Devices by name, their generators, and the tests that need one that is not the CPU."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch

import hanafuda_agents
from hanafuda_agents.networks.devices import find_device
from hanafuda_agents.tournament.chunks import repeatable
from hanafuda_env import HanafudaError
from hanafuda_training.learners.base import seeded_torch
from tests.training.support import train


def test_every_network_and_learner_works_on_another_device():
    command = [sys.executable, "-m", "pytest", "-q", "-x", str(Path(__file__).with_name("on_a_gpu.py"))]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("device", ["cuda", "mps"])
def test_an_absent_device_is_refused_before_any_work(tmp_path, monkeypatch, device):
    monkeypatch.setattr(getattr(torch, device), "is_available", lambda: False)
    for agent in ("champion", "master", hanafuda_agents.network()):
        with pytest.raises(HanafudaError, match=f"finds no {device.upper()} device"):
            hanafuda_agents.load(agent, device=device)
    with pytest.raises(HanafudaError, match=f"finds no {device.upper()} device"):
        train(tmp_path / "run", {"device": device})
    assert not (tmp_path / "run").exists()


def test_a_device_is_named_as_in_torch(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    names = " CPU", "auto", torch.device("cuda", 1)
    assert list(map(find_device, names)) == ["cpu", "cuda", "cuda:1"]
    with pytest.raises(HanafudaError, match='the last that torch finds is "cuda:1"'):
        find_device("cuda:2")
    with pytest.raises(HanafudaError, match="cpu, cuda, cuda:N, mps or auto, not 'gpu'"):
        find_device("gpu")


@pytest.mark.parametrize("seeded", [repeatable, seeded_torch])
def test_a_seed_covers_the_devices_generator_and_leaves_it_as_it_was(monkeypatch, seeded):
    generator, draws = torch.Generator(), []
    monkeypatch.setattr(torch.cuda, "default_generators", (generator,))
    for seed in (1, 1, 2):
        before = generator.manual_seed(100 + len(draws)).get_state()
        with seeded(seed):
            draws.append(torch.rand(1, generator=generator).item())
        assert torch.equal(generator.get_state(), before)
    assert draws[0] == draws[1] != draws[2]
