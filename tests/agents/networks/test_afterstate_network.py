"""The compiled network agrees with its plain form in torch, and the equity table with arithmetic."""

import functools
import warnings

import numpy as np
import pytest
import torch

import hanafuda_agents
import hanafuda_env
from hanafuda_agents.networks.afterstates import equity
from hanafuda_agents.networks.afterstates.equity import LEADS, OUTCOMES
from hanafuda_env import Game, HanafudaError
from tests.agents.support import forecaster
from tests.support import every_game, play_out

LAYOUT = hanafuda_env.layout("koikoi", version=1)


@pytest.fixture(scope="module")
def batch():
    """In the middle of matches, with stops and picks among the decisions."""
    batch = hanafuda_env.vector(num_envs=40, seed=0, version=1, rounds=3)
    step = batch.reset()
    while batch.game(0).round == 0 or len({batch.game(index).phase for index in range(40)}) < 4:
        step = batch.step(batch.sample_actions())
    return batch, torch.from_numpy(step.observation), torch.from_numpy(step.action_mask)


def check_kernels_against_torch(network, observations, masks):
    network.temperature.fill_(0.2)

    def results(logits, values):
        network.zero_grad()
        first_legal = masks.int().argmax(dim=1, keepdim=True)
        (logits.log_softmax(dim=1).gather(1, first_legal).sum() + 3 * values.sum()).backward()
        assert torch.equal(logits > -1e8, masks)
        return logits.softmax(dim=1), values, *(one.grad.clone() for one in network.parameters())

    compiled, plain = results(*network(observations, masks)), results(*network.forward_in_torch(observations))
    torch.testing.assert_close(compiled[:2], plain[:2], rtol=0, atol=1e-3)
    for found, expected in zip(compiled[2:], plain[2:], strict=True):
        assert (found - expected).norm() < 0.01 * expected.norm()


@pytest.mark.parametrize(("width", "layers"), [(64, 1), (128, 2), (192, 3)])
def test_the_kernels_give_the_outputs_and_gradients_of_the_torch_form(batch, width, layers):
    check_kernels_against_torch(forecaster(width=width, layers=layers), *batch[1:])


@every_game
def test_the_champion_plays_as_its_torch_form_does(setup):
    batch = hanafuda_env.vector(**setup, num_envs=64, seed=0, version=1)
    for _ in range(25):
        step = batch.step(batch.sample_actions())
    champion, matches = hanafuda_agents.load("champion", preset="classic"), batch.matches
    with warnings.catch_warnings(action="ignore"):
        champion.prepare_for_setup(matches.setup)
    logits, values = champion.logits_and_values(matches.setup, matches.states, matches.rows, 0.01)
    with torch.no_grad():
        plain = champion.network.forward_in_torch(torch.from_numpy(step.observation), 0.01)
    assert np.allclose(torch.from_numpy(logits).softmax(dim=1), plain[0].softmax(dim=1), atol=0.01)
    assert np.allclose(values, plain[1], atol=1e-3)


def test_threads_share_out_a_large_batch_and_give_the_same(batch, request):
    request.addfinalizer(functools.partial(torch.set_num_threads, torch.get_num_threads()))
    inputs, results = [one.repeat(20, 1) for one in batch[1:]], []
    for threads in (1, 3):
        torch.set_num_threads(threads)
        network = forecaster()
        logits, values = network(*inputs)
        values.sum().backward()
        results.append((logits, values, network.table.grad, network.dense.grad))
    for one, three in zip(*results, strict=True):
        assert torch.allclose(one, three, rtol=1e-3, atol=1e-4)


def test_playing_from_states_gives_what_the_observations_give(batch):
    envs, observations, masks = batch
    network = forecaster()
    logits, values = network.forward_from_states(
        envs._matches.setup, envs._matches.states, envs._matches.rows
    )
    with torch.no_grad():
        expected = network(observations, masks)
    assert np.array_equal(logits, expected[0]) and np.array_equal(values, expected[1])


@pytest.mark.parametrize("number", [np.nan, np.inf, -1e9, 1e9, 10_000])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=["kernels", "torch"])
def test_numbers_that_are_no_codes_are_refused(batch, number, dtype):
    _, observations, masks = batch
    for column in (0, 1, 2, 4, 5, 35):
        damaged = observations[:1].clone()
        damaged[0, LAYOUT["afterstates"].start + column] = number
        with pytest.raises(HanafudaError, match="no valid afterstates"):
            forecaster().to(dtype)(damaged, masks[:1])


def test_half_precision_is_refused_and_padding_is_not(batch):
    _, observations, masks = batch
    with pytest.raises(HanafudaError, match="do not fit in torch"):
        forecaster()(observations.bfloat16(), masks)
    logits, value = forecaster()(0 * observations[0], masks[0] & False)
    assert logits.max() == -1e9 and value == 0


@every_game
def test_a_waiting_seats_observation_is_refused_and_a_finished_match_is_worth_nothing_more(setup):
    game, network = (
        Game(**setup, rounds=1, seed=0),
        hanafuda_agents.network(setup["game"], kind="afterstates"),
    )
    no_actions = torch.zeros(game.setup.spec.num_actions, dtype=torch.bool)
    waiting = game.view((game.player + 1) % game.players)
    with pytest.raises(HanafudaError, match="no value for a seat that waits"):
        network(torch.from_numpy(waiting.observation(1)), no_actions)
    assert network(torch.from_numpy(play_out(game).view(0).observation(1)), no_actions)[1] == 0


@pytest.mark.parametrize("search", [False, True])
def test_weights_that_overflow_are_an_error_and_not_a_move(search):
    network = forecaster()
    with torch.no_grad():
        network.table *= 1e37
        network.dense *= 1e37
    with pytest.raises(HanafudaError, match="not finite"):
        hanafuda_agents.load(network, search=search).act(hanafuda_env.Game(seed=0))


def test_an_observation_of_version_0_and_an_odd_width_are_refused():
    with pytest.raises(HanafudaError, match="898 numbers of observation version 1, not 322"):
        forecaster()(torch.zeros(1, 322), torch.ones(1, 50, dtype=torch.bool))
    with pytest.raises(HanafudaError, match="multiple of 64, not 100"):
        hanafuda_agents.network(kind="afterstates", width=100)


def test_a_saved_network_plays_as_it_did_and_one_without_a_temperature_is_refused(tmp_path):
    network, game, path = forecaster(), hanafuda_env.Game(seed=1), tmp_path / "own.safetensors"
    hanafuda_agents.save(network, path)
    assert np.array_equal(hanafuda_agents.load(path).policy(game), hanafuda_agents.load(network).policy(game))
    network.temperature.zero_()
    hanafuda_agents.save(network, path)
    with pytest.raises(HanafudaError, match="temperature"):
        hanafuda_agents.load(path)


def coin_flips(points):
    counts = equity.new_counts()
    counts[..., np.abs(OUTCOMES) == points] = 1e9
    return counts


def test_the_equity_table_is_the_odds_of_the_rounds_to_come():
    table = equity.solve(coin_flips(4), equity.MatchFormat())

    def value(rounds, lead):
        return pytest.approx(table[rounds, 0, list(LEADS).index(lead)], abs=1e-4)

    assert [value(0, -1), value(0, 0), value(0, 1)] == [-1, 0, 1]
    assert [value(1, 3), value(1, 4), value(1, 5)] == [0, 0.5, 1]
    assert [value(2, 1), value(2, -8), value(3, 5)] == [0.5, -0.75, 0.75]


def test_a_lead_that_ends_the_match_is_a_win_however_many_rounds_are_left():
    table = equity.solve(coin_flips(4), equity.MatchFormat(8))
    assert (table[:, :, LEADS >= 8] == 1).all() and (table[:, :, LEADS <= -8] == -1).all()
    assert table[2, 0, LEADS == 4] == pytest.approx(0.5, abs=1e-4)
    assert table[3, 0, LEADS == 5] == pytest.approx(0.75, abs=1e-4)


def test_where_a_gain_does_not_win_the_deal_the_table_does_not_tell_dealers_apart():
    counts = equity.new_counts()
    counts[:, 1, :, equity.OUTCOMES == 6] = counts[:, 0, :, equity.OUTCOMES == -6] = 1e6
    table = equity.solve(counts, equity.MatchFormat(deal_probability=1 / 3))
    assert np.array_equal(table[:, 0], table[:, 1])
    assert table[1, 0, 127] == pytest.approx(-1 / 3, abs=1e-3)
