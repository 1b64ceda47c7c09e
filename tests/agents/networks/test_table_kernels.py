"""The kernels that the `tables` network trains with compute what its torch form does."""

import pytest
import torch

import hanafuda_agents
import hanafuda_env
from hanafuda_agents.networks import table_kernels
from hanafuda_training.openmp import torch_threads
from tests.support import every_setup


def results_and_gradients(forward, network, observations, masks):
    network.zero_grad()
    logits, value = forward(observations, masks)
    weights = torch.randn(logits.shape, generator=torch.Generator().manual_seed(0))
    ((logits * weights)[masks].mean() + value.square().mean()).backward()
    return {"logits": logits, "value": value} | {name: one.grad for name, one in network.named_parameters()}


def check(monkeypatch, setup, envs=40, **shape):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        network = hanafuda_agents.network(setup["game"], players=setup["players"], **shape)
        with torch.no_grad():
            for weights in network.parameters():
                weights.normal_(0, 0.1)
    batch = hanafuda_env.vector(**setup, num_envs=envs, rounds=100, seed=0, version=network.version)
    steps = [batch.step(batch.sample_actions()) for _ in range(100)][::9]
    observations = torch.cat([torch.from_numpy(step.observation) for step in steps])
    masks = torch.cat([torch.from_numpy(step.action_mask) for step in steps])
    expected = results_and_gradients(network, network, observations, masks)
    monkeypatch.setattr(network, "forward", None)
    found = results_and_gradients(network.forward_in_training, network, observations, masks)
    torch.testing.assert_close(found, expected, rtol=1e-3, atol=1e-4)
    return observations


@every_setup
def test_results_and_gradients_agree_with_torchs(monkeypatch, setup):
    check(monkeypatch, setup, envs=8, width=64)


@pytest.mark.parametrize("shape", [{"width": 192, "layers": 1, "worths": 3}, {"kind": "gru", "worths": 1}])
def test_they_agree_for_other_shapes_on_two_threads_and_with_numbers_beyond_the_limit(monkeypatch, shape):
    with torch_threads(2):
        observations = check(monkeypatch, {"game": "koikoi", "players": 2}, envs=50, **shape)
    assert (observations[:, hanafuda_env.layout()["rounds_left"]] > table_kernels.INPUT_LIMIT).any()


@pytest.mark.parametrize("shape", [{"width": 48}, {"kind": "mlp"}])
def test_a_shape_that_does_not_suit_them_trains_in_torch(shape):
    network, step = hanafuda_agents.network("koikoi", **shape), hanafuda_env.vector(num_envs=4).reset(seed=0)
    inputs = torch.from_numpy(step.observation), torch.from_numpy(step.action_mask)
    torch.testing.assert_close(network.forward_in_training(*inputs), network(*inputs), rtol=0, atol=0)
