import itertools

import numpy as np
import pytest
import torch

import hanafuda_agents
from hanafuda_agents import arena, load, self_play
from hanafuda_agents.search import beliefs
from hanafuda_agents.search import worlds as kernels
from hanafuda_agents.search.plans import FAITHFUL, SIMILAR
from hanafuda_env import Game, card
from hanafuda_env.core.registry import GAMES
from tests.agents.players.test_champion import offered_five_points
from tests.agents.support import LUCKY_HAND, small_network
from tests.env.games.gardening.support import position
from tests.support import (
    KOIKOI,
    STOP,
    every_game,
    every_koikoi_deck,
    never_stopping,
    play,
    positions,
    set_deal,
    swap_hidden,
)


class Blind(torch.nn.Module):
    """It has no preference but for calling, and its value is nonsense."""

    def forward(self, observation, mask):
        logits = torch.zeros(mask.shape)
        logits[:, KOIKOI] = 0.5
        return logits, torch.full((len(mask),), 1e6)


@every_koikoi_deck
def test_the_others_decisions_are_retraced_as_they_were(setup):
    for seed in range(3):
        earlier = []
        for game in positions(Game(**setup, rounds=3, seed=seed), seed, never_stopping):
            earlier = [one for one in earlier if one.round == game.round] + [game.clone()]
            if game.is_over:
                break
            expected = [
                (
                    one.view(one.player).observation(1).tolist(),
                    after.actions_played[-1],
                    len(one.legal_actions()),
                )
                for one, after in itertools.pairwise(earlier)
                if one.player != game.player and len(one.legal_actions()) > 1
            ]
            found = []
            for state, action, options, _ in beliefs._decisions_of_others(
                game.view(game.player), game, game.setup.spec.retrace
            ):
                past = Game.from_states(game.setup, state.copy(), b"")
                found.append((past.view(past.player).observation(1).tolist(), action, options))
            assert found == expected


def chance_of_holding(month, game, model):
    view = game.view(game.player)
    found = beliefs.infer_hands(load("champion"), model, view, 2000, np.random.default_rng(0))
    holds = found.worlds["hands"][:, 1 - game.player] & (0xF << 4 * month) != 0
    return np.average(holds, weights=found.weights)


@pytest.mark.parametrize("model", [FAITHFUL, SIMILAR])
def test_an_opponent_who_took_plains_and_left_the_moon_is_believed_to_lack_its_match(model):
    deal = set_deal([4], [46], field=["moon", 47], stock=[19], bottom=[29, 30, 31], dealer=1)
    before = Game(seed=0, deals=[deal | {"dealer": 0}])
    assert chance_of_holding(7, before, model) == pytest.approx(1 - 24 * 23 * 22 / (32 * 31 * 30), abs=0.04)
    assert chance_of_holding(7, play(Game(seed=0, deals=[deal]), 46), model) < 0.15


def test_weighted_worlds_average_to_the_exact_posterior():
    """Late in a round the hands can be listed, and each one's likelihood worked out by playing it."""
    guide = load("champion", generation=1)
    guide.network.temperature.fill_(FAITHFUL.temperature)
    game = Game(rounds=2, seed=5)
    while game.view(0).hand_sizes[1] > 1 or game.player != 0:
        game.step(KOIKOI if KOIKOI in game.legal_actions() else guide.policy(game).argmax())
    assert game.round == 0
    record, exact = game.record(), np.zeros(48)
    (held,) = game.hands[1]
    for other in game.view(0).unseen:
        swap = {held: other, other: held}
        deal = dict(record.deals[0])
        deal |= {"hands": [[swap.get(one, one) for one in hand] for hand in deal["hands"]]}
        world = Game(rounds=2, deals=[deal | {"stock": [swap.get(one, one) for one in deal["stock"]]}])
        exact[other] = world.phase != "lucky"
        for action in record.actions if exact[other] else ():
            if world.player == 1:
                slip = FAITHFUL.random_moves / len(world.legal_actions())
                exact[other] *= (1 - FAITHFUL.random_moves) * guide.policy(world)[action] + slip
            world.step(action)
    found = beliefs.infer_hands(guide, FAITHFUL, game.view(0), 8000, np.random.default_rng(0))
    estimate = np.bincount(np.log2(found.worlds["hands"][:, 1]).astype(int), found.weights, 48)
    assert exact.max() / exact.sum() > 2 / len(game.view(0).unseen)
    assert estimate / estimate.sum() == pytest.approx(exact / exact.sum(), abs=0.03)


@every_game
def test_chances_cover_the_legal_actions_and_depend_on_no_hidden_card(setup):
    master = load("master", simulations=16)

    def chances(game):
        master.reseed(0)
        return master.chances(game.view(game.player))

    for step, game in enumerate(positions(Game(**setup, rounds=2, seed=1), 1, never_stopping)):
        if not game.is_over and step % 4 == 0:
            found = chances(game)
            assert np.flatnonzero((found >= 0) & (found <= 1)).tolist() == game.legal_actions()
            assert np.array_equal(chances(swap_hidden(game, game.player)), found, equal_nan=True)


def test_a_stop_that_ends_the_match_has_its_exact_chance():
    master = load("master", seed=0, simulations=64)
    assert [master.chances(offered_five_points(lead, 0))[STOP] for lead in (-6, -5, -4)] == [0, 0.5, 1]
    assert master.chances(Game(rounds=1, deals=[set_deal(LUCKY_HAND)]))[STOP] == 1


@pytest.mark.filterwarnings("ignore::hanafuda_env.HanafudaNotice")
def test_a_stop_that_ruins_the_opponent_is_a_win_under_any_starting_score():
    game = offered_five_points(0, 5, {"loser_pays": True, "end_at_zero": True, "start_score": 5})
    assert load("master", simulations=8).chances(game)[STOP] == 1


def test_a_round_counts_for_little_in_a_very_long_match():
    chances = load("master", seed=0, simulations=64).chances(offered_five_points(0, 9999))
    assert 0.49 < chances[STOP] < 0.51 and 0.49 < chances[KOIKOI] < 0.51


def test_search_finds_what_its_network_does_not_know():
    winning_stop = offered_five_points(0, 0)
    assert load(Blind(), greedy=True).act(winning_stop) == KOIKOI
    assert load(Blind(), seed=0, search=True, simulations=200).act(winning_stop) == STOP
    game = Game(
        rounds=1, seed=0, deals=[set_deal(["moon", "sake cup"], field=[30, 34, "curtain", 0], stock=[47])]
    )
    assert load(Blind(), seed=0, simulations=300).act(game) in (card("moon"), card("sake cup"))


def test_a_checkpoint_takes_the_search_as_an_option(tmp_path):
    hanafuda_agents.save(small_network(), tmp_path / "own.safetensors")
    names = [f"{tmp_path}/own.safetensors{options}" for options in (",search=true,simulations=50", "")]
    assert arena(names, rounds=1, matches=2, workers=1).agents[0].options == {
        "generation": 2,
        "simulations": 50,
    }
    assert load(names[0]).chances(offered_five_points(0, 0))[STOP] == 1
    assert not hasattr(load(names[1]), "chances")


@pytest.mark.parametrize("simulations", [1, 2, 7])
def test_the_least_budgets_play_whole_matches(simulations):
    pair = arena([f"master,simulations={simulations}", "random"], rounds=3, matches=4, workers=1).pairs[0]
    assert pair.margin > 0


@pytest.mark.parametrize("game", [game for game in GAMES if game != "koikoi"])
def test_the_chances_of_a_last_move_are_its_results(game):
    master, results = load("master", seed=0, simulations=8), set()
    for record in self_play("easy", game, rounds=1, matches=12):
        *_, before, last = record.replay()
        if last.view(0).history[-1].kind == "score":
            results.add(share := last.setup.share_of(last.scores, before.player))
            assert (
                master.chances(before)[record.actions[-1]] == pytest.approx(share, abs=0.01) or 0 < share < 1
            )
    assert 1 in results


def test_a_search_keeps_buried_cards_at_the_bottom():
    game = play(position(["curtain"], shelves=[[28]]), "curtain", 28)
    worlds, rows = game.setup.new_states(20), np.zeros(20, np.int64)
    kernels.branch(game.states.copy(), rows, np.uint64(0), 1, worlds, rows.copy())
    assert set(worlds["deck"][:, -1]) == {28} and len(set(worlds["deck"][:, -2])) > 5


@pytest.mark.filterwarnings("ignore::hanafuda_env.HanafudaNotice")
def test_a_sure_draw_is_an_equal_share_whatever_number_of_players_came_before():
    master = load("master", seed=0, simulations=8)
    for players in (4, 2, 3):
        game = position([], size=5, others=[()] * (players - 1), stock=[])
        assert master.chances(game)[48] == pytest.approx(1 / players)
