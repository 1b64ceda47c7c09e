import functools
import json
import pickle
import warnings

import numpy as np
import pytest
import safetensors
import safetensors.torch
import torch

import hanafuda_env
from hanafuda_agents import load, save
from hanafuda_agents.networks.tensor_files import read_tensors, write_tensors
from hanafuda_env import Game, HanafudaError
from hanafuda_env.support.errors import HanafudaNotice
from tests.agents.support import small_network


class Own(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(hanafuda_env.layout().size, 50)

    def forward(self, observation, action_mask):
        return self.layer(observation), observation.sum(-1)


@pytest.fixture
def path(tmp_path):
    save(small_network(), tmp_path / "agent.safetensors")
    return tmp_path / "agent.safetensors"


def rewrite(path, **changes):
    with safetensors.safe_open(path, "pt") as file:
        header = json.loads(file.metadata()["hanafuda"])
    weights = safetensors.torch.load(path.read_bytes())
    safetensors.torch.save_file(weights, path, {"hanafuda": json.dumps(header | changes)})


def policy(agent, **table):
    return agent.policy(Game(seed=0, **table)).tolist()


def refusal(path):
    with pytest.raises(HanafudaError) as caught:
        load(path)
    assert path.name in str(caught.value) and "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("kind", ["tables", "mlp"])
def test_a_saved_network_plays_as_it_did(path, kind):
    network = small_network(1, kind)
    save(network, path)
    assert policy(load(path)) == policy(load(network)) != policy(load(small_network(2, kind)))


def test_loading_leaves_torchs_generator_alone(path):
    before = torch.get_rng_state()
    load(path)
    assert torch.equal(torch.get_rng_state(), before)


def test_a_network_samples_from_its_policy_unless_it_is_greedy(path, request):
    request.addfinalizer(functools.partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(1)
    game, agent = Game(seed=0), load(path, seed=0)
    frequencies = np.bincount([agent.act(game) for _ in range(600)], minlength=50) / 600
    assert frequencies == pytest.approx(agent.policy(game), abs=0.07)
    greedy = load(path, greedy=True)
    assert {greedy.act(game) for _ in range(20)} == {agent.policy(game).argmax()}


def test_a_users_own_module_loads_only_when_it_is_named(path):
    network = Own()
    save(network, path)
    assert "network=module:attribute" in refusal(path)
    for agent in (load(path, network=Own), load(path, network=Own()), load(f"{path},network={__name__}:Own")):
        assert policy(agent) == policy(load(network))
    with pytest.raises(HanafudaError, match="do not fit"):
        load(path, network=torch.nn.Linear(2, 2))


def test_two_checkpoints_loaded_with_one_module_keep_their_own_weights(tmp_path):
    networks, shared = {"a": Own(), "b": Own()}, Own()
    for name, network in networks.items():
        save(network, tmp_path / name)
    agents = [load(tmp_path / name, network=shared) for name in networks]
    assert [policy(agent) for agent in agents] == [policy(load(one)) for one in networks.values()]


@pytest.mark.parametrize("length", [0, 5, 8, 100, -1000, -1])
def test_a_cut_off_checkpoint_is_refused(path, length):
    path.write_bytes(path.read_bytes()[:length])
    assert "cut off" in refusal(path)


def test_foreign_files_are_refused(path):
    safetensors.torch.save_file({"weight": torch.zeros(2)}, path)
    assert "not a hanafuda checkpoint" in refusal(path)
    path.write_bytes(pickle.dumps({"weight": [0] * 100}))
    assert "not a safetensors file" in refusal(path)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 99}, "Upgrade hanafuda"),
        ({"game": "chess"}, "another game, 'chess'"),
        ({"players": 5}, "not 5"),
        ({"observation_version": 99}, "observation version"),
        ({"rules": {"rounds": -1}}, "rules"),
        ({"network": {"width": 10**9}}, "network.width"),
        ({"network": {"width": 17}}, "do not fit"),
    ],
)
def test_a_header_that_this_release_cannot_use_is_refused(path, changes, message):
    rewrite(path, **changes)
    assert message in refusal(path)


def test_a_huge_shape_in_a_small_file_is_refused_before_it_takes_memory(path):
    rewrite(path, network={"width": 4096, "layers": 16})

    def weigh(module, name, parameter):
        assert parameter is None or parameter.is_meta or parameter.numel() < 1_000_000

    with torch.nn.modules.module.register_module_parameter_registration_hook(weigh):
        assert "do not fit" in refusal(path)


@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_weights_that_are_not_finite_are_refused(path, value):
    header, weights = read_tensors(path, "checkpoint", 1)
    weights["value.weight"].view(-1)[0] = value
    write_tensors(path, "checkpoint", 1, header, weights)
    assert "not all finite" in refusal(path)


def test_a_checkpoint_plays_under_other_rules_with_one_notice(path):
    agent = load(path)
    with pytest.warns(HanafudaNotice, match="trained under classic rules and now plays under japan") as seen:
        assert policy(agent, rules="japan") == policy(agent, rules="japan")
    assert len(seen) == 1


def test_another_number_of_rounds_needs_no_notice(path):
    save(small_network(), path, rules="japan", rounds=3)
    with warnings.catch_warnings(action="error"):
        assert sum(policy(load(path), rules="japan", rounds=1)) == pytest.approx(1)


def test_a_module_whose_forward_wants_more_is_refused_before_its_first_move(tmp_path):
    class Recurrent(torch.nn.Module):
        def forward(self, observation, action_mask, hidden):
            raise AssertionError

    path = tmp_path / "net.safetensors"
    save(torch.nn.Module(), tmp_path / "other.safetensors")  # it has no weights either
    for use in (
        lambda: save(Recurrent(), path),
        lambda: load(Recurrent()),
        lambda: load(tmp_path / "other.safetensors", network=Recurrent),
    ):
        with pytest.raises(HanafudaError, match=r"Recurrent.forward must take .*'hidden'"):
            use()
    assert not path.exists()
