"""The networks with memory, the two encoders, and that every user of a network gives it the true history."""

import numpy as np
import pytest
import torch

import hanafuda_agents
import hanafuda_env
from hanafuda_agents.players.network import NetworkAgent
from hanafuda_agents.search import beliefs
from hanafuda_env import Game, HanafudaError
from tests.agents.support import small_network
from tests.support import every_game, positions

LAYOUT = hanafuda_env.layout(version=2)
both_kinds = pytest.mark.parametrize("kind", ["gru", "transformer"])


@pytest.fixture(scope="module")
def batch():
    batch = hanafuda_env.vector(num_envs=24, seed=0, version=2)
    for _ in range(30):
        step = batch.step(batch.sample_actions())
    return batch, torch.from_numpy(step.observation), torch.from_numpy(step.action_mask)


@both_kinds
def test_it_is_a_function_of_one_observation_and_the_history_counts(batch, kind):
    network, (_, observations, masks) = small_network(kind=kind), batch
    together = network(observations, masks)
    alone = zip(*map(network, observations, masks), strict=True)
    torch.testing.assert_close(together, tuple(map(torch.stack, alone)), rtol=1e-4, atol=1e-4)
    with torch.no_grad():  # attention then takes another path
        torch.testing.assert_close(together, network.eval()(observations, masks), rtol=1e-4, atol=1e-4)
    forgetful = observations.clone()
    forgetful[:, LAYOUT["history"]] = 0
    assert (network(forgetful, masks)[1] != together[1]).all()
    together[1].sum().backward()
    assert all(one.grad.any() for one in network.events.parameters())


@both_kinds
def test_what_is_no_history_is_refused(batch, kind):
    network, (_, observations, masks) = small_network(kind=kind), batch
    with pytest.raises(HanafudaError, match="450 numbers of observation version 2 in float32, not 322"):
        network(observations[:, :322], masks)
    with pytest.raises(HanafudaError, match=r"in torch\.bfloat16"):
        network.events(observations.bfloat16())
    for scale in (1 / 14335, -1, 100, np.nan):
        with pytest.raises(HanafudaError, match="must not be normalised"):
            network.events(observations * scale)
    with pytest.raises(HanafudaError, match="needs observation version 2, not 1"):
        hanafuda_agents.network(kind=kind, version=1)


def test_the_gru_reads_each_historys_turns_in_order(batch):
    network = small_network(kind="gru")
    turns, lengths = network.events(batch[1])
    for own, length, found in zip(turns, lengths, network.recall(turns, lengths, None), strict=True):
        state = None
        for turn in own[:length]:
            state = network.gru(turn, state)
        torch.testing.assert_close(found, state)


def test_the_event_encoder_sums_each_turns_tokens():
    encoder, game = hanafuda_agents.event_encoder(width=4), Game(seed=0)
    opening = game.view(0).observation(2)
    while game.view(0).observation()[LAYOUT["turn"]] < 3 / 16:
        game.step(game.legal_actions()[-1])
    observations = torch.from_numpy(np.stack([0 * opening, game.view(0).observation(2), opening]))
    with torch.no_grad():
        encoder.roles.fill_(1), encoder.months.zero_(), encoder.subjects.zero_()
    turns, lengths = encoder(observations)
    assert lengths.tolist() == [1, 3, 1] and turns.shape == (3, 3, 4)
    assert (
        turns[..., 0].sum(dim=1).tolist() == observations[:, LAYOUT["history"]].count_nonzero(dim=1).tolist()
    )
    assert turns[2, :, 0].tolist() == [8, 0, 0]


def test_the_card_encoder_is_the_tables_network_around_a_trunk(batch):
    encoder, (_, observations, masks) = hanafuda_agents.card_encoder(width=16), batch
    network = small_network()
    encoder.tables.load_state_dict(network.state_dict())
    found = encoder.heads(observations, encoder(observations).relu(), masks)
    torch.testing.assert_close(found, network(observations[:, :322], masks))


@every_game
def test_one_plays_every_game_from_its_checkpoint_as_from_a_batch(tmp_path, setup):
    network = small_network(kind="gru", game=setup["game"], players=setup["players"])
    hanafuda_agents.save(network, tmp_path / "gru.safetensors", **setup)
    agent = hanafuda_agents.load(tmp_path / "gru.safetensors", greedy=True)
    batch = hanafuda_env.vector(**setup, num_envs=2, seed=0)
    for _ in range(12):
        actions = agent.act_batch(batch)
        assert actions[1] == agent.act(batch.game(1))
        batch.step(actions)


def test_values_of_views_and_of_worlds_remember(batch):
    agent, views = hanafuda_agents.load(small_network(kind="gru")), [batch[0].game(row) for row in range(3)]
    agent.learnt_win_value = True
    own = [chances[game.player] for chances, game in zip(agent.values(views), views, strict=True)]
    assert np.allclose(
        own, (1 + agent.network(batch[1][:3], batch[2][:3])[1].detach().clamp(-1, 1)) / 2, atol=1e-5
    )
    assert np.allclose(
        agent.values(views[0].view(views[0].player).worlds(2, 0)), agent.values(views[0]), atol=1e-5
    )


def test_exact_exploitability_is_that_of_its_policy_in_each_view():
    class AskedViewByView(NetworkAgent):
        def policy(self, view):
            return super().policy(view)

    network, rules = small_network(kind="gru"), {"preset": "tiny", "hand_size": 1, "field_size": 2}
    slowly = hanafuda_agents.exploitability(AskedViewByView(network, False, 2, None), rules=rules)
    assert hanafuda_agents.exploitability(network, rules=rules) == pytest.approx(slowly, abs=1e-6)


class Checking(torch.nn.Module):
    """It plays at random, and checks that each history tells of the hand and the turn that it comes with."""

    checked = 0

    def forward(self, observations, masks):
        for fields in map(LAYOUT.read, observations[:4]):
            plays = [event["actor"] for event in fields["history"] if event["kind"] == "play"]
            assert plays.count(0) + len(fields["hand"]) == 8 and len(plays) - fields["turn"] in (0, 1)
            Checking.checked += 1
        return torch.zeros(masks.shape), torch.zeros(len(masks))


def test_a_search_and_the_error_rate_give_it_the_history_of_each_position():
    game = next(one for number, one in enumerate(positions(Game(seed=1))) if number == 5)
    for use in (
        lambda: hanafuda_agents.load(Checking(), seed=0, version=2, simulations=8).chances(game),
        lambda: hanafuda_agents.error_rate(hanafuda_agents.load(Checking(), version=2), positions=100),
    ):
        Checking.checked = 0
        use()
        assert Checking.checked


@every_game
def test_a_search_judges_an_earlier_move_by_the_history_of_its_time(setup):
    game, before = Game(**setup, seed=1), []
    if not (retrace := game.setup.spec.retrace):
        pytest.skip("its hands draw hidden cards, so earlier moves are not judged")
    for _ in range(9):
        before.append((game.player, len(game.legal_actions()), game.histories()))
        game.step(game.legal_actions()[-1])
    view = game.view(game.player)
    found = [
        beliefs._histories_at(view, one, 1)
        for one in beliefs._decisions_of_others(view, view.sample(0), retrace)
    ]
    assert found and all(
        any(np.array_equal(one, true) for seat, _, true in before if seat != view.seat) for one in found
    )
