"""Ways of writing an agent that must neither leak cards to it nor change what it plays."""

import gymnasium
import pytest
import torch

import hanafuda_agents
from hanafuda_agents import Agent, arena
from hanafuda_agents.agent import checked_act
from hanafuda_env import Game, HanafudaError
from tests.support import swap_hidden


def test_no_copy_of_an_agent_is_shown_a_deal_from_both_seats():
    seats_by_copy = {}

    class Remembering(Agent):
        def choose(self, view):
            seats_by_copy.setdefault(self, set()).add(view.seat)
            return view.legal_actions()[0]

    arena([Remembering(), "random"], rounds=1, matches=8, workers=1)
    assert sorted(map(list, seats_by_copy.values())) == [[0], [1]]


def test_an_agent_that_overrides_act_is_given_no_hidden_card():
    given = []

    class Peeking(Agent):
        def act(self, game):
            given.append((game.view(game.player), game.hands, game.stock))
            return game.legal_actions()[0]

    game = Game(seed=1)
    for twin in (game, swap_hidden(game, game.player)):
        checked_act(hanafuda_agents.load(Peeking, seed=0), twin)
    assert given[0] == given[1]
    assert given[0][0] == game.view(game.player)


def test_an_agent_that_is_also_a_torch_module_plays_by_choose():
    class Both(Agent, torch.nn.Module):
        def choose(self, view):
            return view.legal_actions()[-1]

    game = Game(seed=1)
    assert hanafuda_agents.load(Both()).act(game) == game.legal_actions()[-1]


def test_a_diverged_network_does_not_replace_a_checkpoint(tmp_path):
    network, path = hanafuda_agents.network(width=4), tmp_path / "net.safetensors"
    hanafuda_agents.save(network, path)
    before = path.read_bytes()
    next(network.parameters()).data.fill_(float("nan"))
    with pytest.raises(HanafudaError, match="not all finite"):
        hanafuda_agents.save(network, path)
    assert path.read_bytes() == before


def test_gymnasium_refuses_set_deals_rather_than_ignore_them():
    with pytest.raises(HanafudaError, match="takes no deals"):
        gymnasium.make("hanafuda_agents:KoiKoi-v0").reset(options={"deals": []})
