import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import evaluate_bots, expected_game_score

import hanafuda_agents
import hanafuda_env
from hanafuda_agents.openspiel import ISMCTS, AgentBot, AgentPolicy, BotAgent
from hanafuda_env import Game, HanafudaError
from hanafuda_env.openspiel import state_from
from tests.support import STOP, every_game_and_toy, positions, swap_hidden

NAME = "hanafuda_agents.openspiel:ISMCTS"


def test_the_public_names_are_these():
    assert hanafuda_agents.openspiel.__all__ == ["ISMCTS", "AgentBot", "AgentPolicy", "BotAgent"]
    assert hanafuda_env.openspiel.__all__ == ["state_from"]


@every_game_and_toy
@pytest.mark.parametrize("horizon", ["round", "match"])
def test_ismcts_plays_in_the_arena_and_a_seed_repeats_it(setup, horizon):
    name = f"{NAME},simulations=2,rollouts=1,horizon={horizon}"
    first, again = (
        hanafuda_agents.arena(
            [name, "random"], **setup, rounds=1 + (setup["game"] == "koikoi"), matches=2, workers=1
        )
        for _ in range(2)
    )
    assert first.pairs == again.pairs
    assert first.agents[0].options["horizon"] == horizon


def test_ismcts_takes_a_stop_that_wins_the_match():
    agent, stops = hanafuda_agents.load(ISMCTS(simulations=30), seed=0), []
    for seed in range(12):
        for game in positions(Game(rounds=1, seed=seed), seed):
            if game.phase == "decide":
                stops.append(agent.act(game) == STOP)
    assert len(stops) > 5
    assert sum(stops) >= 0.8 * len(stops)


def test_ismcts_beats_random():
    results = hanafuda_agents.arena([ISMCTS(simulations=20), "random"], rounds=1, matches=32, workers=1)
    assert results.pairs[0].margin > 0


def test_a_bot_that_reads_every_card_learns_none_of_the_true_ones():
    seen = []

    class Peeker(pyspiel.Bot):
        def step(self, state):
            seen.append((state.to_game().hands, state.to_game().stock, state.history()))
            return state.legal_actions()[0]

    game = Game(rules=hanafuda_env.rules(exhausted_points=3), seed=0)
    for one in (game, swap_hidden(game, game.player)):
        hanafuda_agents.load(BotAgent(lambda game, player, seed: Peeker()), seed=0).act(one)
    assert seen[0] == seen[1]
    assert seen[0][1] != game.stock


def test_a_compiled_bot_enters_the_arena():
    agent = BotAgent(lambda game, player, seed: pyspiel.make_uniform_random_bot(player, seed))
    assert hanafuda_agents.arena([agent, "easy"], matches=20, workers=1).pairs[0].win_rate < 0.5


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("simulations=1", "simulations must be"),
        ("uct_c=nan", "uct_c must be"),
        ("rollouts=0", "rollouts must be"),
        ("horizon=rund", "Did you mean 'round'"),
        ("final=best", "max_value"),
    ],
)
def test_bad_options_are_refused(option, message):
    with pytest.raises(HanafudaError, match=message):
        hanafuda_agents.load(f"{NAME},{option}")


def test_a_bot_in_place_of_its_factory_is_refused():
    with pytest.raises(HanafudaError, match="Expected a function"):
        BotAgent(pyspiel.make_uniform_random_bot(0, 0))


@pytest.mark.parametrize("chance", ["seed", "cards"])
def test_agents_play_as_bots_and_a_seed_repeats_them(chance):
    game = pyspiel.load_game("hanafuda_koikoi", {"rounds": 1, "chance": chance})

    def returns():
        bots, rng = [AgentBot(game, name, seed=0) for name in ("easy", "random")], np.random.RandomState(0)
        return [evaluate_bots.evaluate_bots(game.new_initial_state(), bots, rng)[0] for _ in range(30)]

    assert returns() == returns()
    assert np.mean(returns()) > 0.2


def test_an_agents_policy_is_an_openspiel_policy():
    rules = {"months": [3, 9], "hand_size": 2, "field_size": 0, "rounds": 1}
    match, easy = Game(rules=rules, seed=0), hanafuda_agents.load("easy")
    state = state_from(match, "cards")
    ours, uniform = (AgentPolicy(state.get_game(), name, seed=0) for name in ("easy", "random"))
    assert ours(state) == {action: easy.policy(match)[action] for action in match.legal_actions()}
    assert uniform(state) == dict.fromkeys(match.legal_actions(), 0.5)
    assert sum(expected_game_score.policy_value(state, [ours, uniform])) == pytest.approx(0)
    with pytest.raises(HanafudaError, match="sees every card"):
        AgentPolicy(state.get_game(), "nightmare")
    with pytest.raises(HanafudaError, match="hanafuda games"):
        AgentBot(pyspiel.load_game("kuhn_poker"), "easy")


def test_a_bot_can_be_given_states_whose_chance_is_by_cards():
    seen = []

    def make_bot(game, player, seed):
        seen.append(game.get_parameters().get("chance"))
        return pyspiel.make_uniform_random_bot(player, seed)

    for agent in BotAgent(make_bot), BotAgent(make_bot, chance="cards"):
        agent.act(Game(seed=0))
    assert seen == [None, "cards"]
