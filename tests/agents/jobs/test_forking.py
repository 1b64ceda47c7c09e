"""What works before a fork works after it."""

import functools

import gymnasium
import pytest
import torch

import hanafuda_agents
import hanafuda_env
from hanafuda_agents.jobs import forking
from tests.support import DATA, in_a_fork, needs_fork

pytestmark = needs_fork


def sum_in_threads():
    return torch.ones(1_000_000).sum().item()


@pytest.fixture(autouse=True)
def torch_has_started_its_threads(request):
    request.addfinalizer(functools.partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    sum_in_threads()


def champion_with_torch():
    champion = hanafuda_agents.load("champion")
    assert isinstance(champion.network, torch.nn.Module)
    return champion


@pytest.mark.parametrize("opponent", ["champion", champion_with_torch, DATA / "run-v1"])
def test_an_opponent_plays_in_a_forked_child(opponent):
    def play():
        envs = gymnasium.make_vec("hanafuda_agents:KoiKoi-v0", 600, opponent=opponent, rounds=1)
        return envs.step(envs.reset(seed=0)[1]["action_mask"].argmax(axis=1))[0].tobytes()

    assert play() == in_a_fork(play)


def test_an_afterstates_network_learns_with_several_threads_in_a_forked_child():
    network = hanafuda_agents.network(kind="afterstates", version=1)
    step = hanafuda_env.vector(num_envs=600, version=1, seed=0).reset()

    def gradient():
        network.zero_grad()
        network(torch.tensor(step.observation), torch.tensor(step.action_mask))[1].sum().backward()
        return network.table.grad.abs().sum().item()

    assert gradient() == pytest.approx(in_a_fork(gradient), rel=1e-4)


def test_a_child_has_one_thread_where_openmp_cannot_pause(monkeypatch):
    monkeypatch.setattr(forking, "_openmp_pause", lambda: None)
    assert in_a_fork(lambda: (sum_in_threads(), torch.get_num_threads())) == (1_000_000, 1)
