"""OpenSpiel with a chance node for each card, and states that start from a Game."""

import copy
import itertools
import math
import pickle
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import expected_game_score

import hanafuda_env
from hanafuda_env import Game, HanafudaError
from hanafuda_env.openspiel import dealing, state_from
from hanafuda_env.openspiel.games import game_of
from tests.env.games.koikoi import oracle
from tests.support import at_random, every_game_and_toy, positions, snapshot, swap_hidden

# Two months. A field of four is dealt again if it is one of them, and its pairs give picks.
MICRO = {
    "months": [3, 9],
    "hand_size": 1,
    "field_size": 4,
    "rounds": 1,
    "yaku": {"tanzaku": {"need": 2}},
    "exhausted_points": 1,
}
MICRO_CARDS = [8, 9, 10, 11, 32, 33, 34, 35]


def by_cards(game="koikoi", rounds=None, **setup):
    return game_of(Game(game, rounds=rounds, seed=0, **setup).setup, "cards")


def recalled(state):
    return [state.information_state_string(seat) for seat in range(state.num_players())]


def after_chance(state, chance=1.0):
    """Each state that chance leads to from here, with its probability."""
    if not state.is_chance_node():
        yield state, chance
        return
    for outcome, probability in state.chance_outcomes():
        yield from after_chance(state.child(outcome), chance * probability)


def deal_to(state, game):
    """Apply the outcomes that deal the round which `game` has just begun."""
    deal = game.record().deals[-1]
    for card in itertools.chain(*deal["hands"], deal["field"]):
        state.apply_action(card)


def micro_deals():
    options = oracle.options("classic")
    for one, two in itertools.permutations(MICRO_CARDS, 2):
        for field in itertools.combinations(sorted(set(MICRO_CARDS) - {one, two}), 4):
            if not oracle.is_dealt_again(options, [[one], [two]], field):
                yield ((one,), (two,)), field


def test_the_deals_that_the_rules_keep_are_equally_likely_and_each_has_one_history():
    found = [(state.to_game(), p) for state, p in after_chance(by_cards(rules=MICRO).new_initial_state())]
    kept = [(dealer, *deal) for dealer in (0, 1) for deal in micro_deals()]
    assert len(kept) < 2 * 8 * 7 * 15
    assert sorted((game.dealer, game.hands, game.field) for game, _ in found) == sorted(kept)
    assert [p for _, p in found] == pytest.approx([1 / len(kept)] * len(kept))


def test_every_deal_of_the_full_deck_is_equally_likely_and_a_refused_one_begins_anew():
    state, chance = by_cards().new_initial_state().child(0), 1.0
    first = state.chance_outcomes()
    for card in [*range(0, 32, 4), *range(1, 33, 4), 2, 6, 10, 14, 44, 45, 46, 47]:
        chance *= dict(state.chance_outcomes())[card]
        state.apply_action(card)
    assert 1 / chance == pytest.approx(math.comb(48, 8) * math.comb(40, 8) * math.comb(32, 8))
    assert state.chance_outcomes() == first
    assert math.comb(48, 8) > dealing.MAX_TRIED_DEALS


def value_at_random(game):
    if game.is_over:
        return np.sign(game.scores[0] - game.scores[1])
    values = []
    for action in game.legal_actions():
        after = game.clone()
        after.step(action)
        values.append(value_at_random(after))
    return sum(values) / len(values)


def test_openspiels_expected_score_is_the_mean_over_all_set_deals():
    rules, values = hanafuda_env.rules("koikoi", MICRO), []
    for hands, field in micro_deals():
        for stock in itertools.permutations(set(MICRO_CARDS).difference(*hands, field)):
            deal = {"dealer": 0, "hands": hands, "field": field, "stock": stock}
            values.append(value_at_random(Game(rules=rules, deals=[deal], seed=0)))
    game = by_cards(rules=rules)
    uniform = [policy.UniformRandomPolicy(game)] * 2
    theirs = expected_game_score.policy_value(game.new_initial_state().child(0), uniform)
    assert theirs[0] == pytest.approx(np.mean(values), abs=1e-12)
    assert abs(theirs[0]) > 0.05


def test_openspiels_cfr_nears_an_equilibrium(tmp_path):
    (tmp_path / "micro.toml").write_text("months = [3, 9]\nhand_size = 1\nfield_size = 4\nrounds = 1\n")
    ours = {"name": "hanafuda_koikoi", "rules": str(tmp_path / "micro.toml"), "chance": "cards"}
    game = pyspiel.load_game("cached_tree", {"game": ours})
    solver = pyspiel.CFRPlusSolver(game)
    before = pyspiel.nash_conv(game, solver.average_policy())
    for _ in range(5):
        solver.evaluate_and_update_policy()
    assert pyspiel.nash_conv(game, solver.average_policy()) < before / 4


@every_game_and_toy
def test_openspiels_own_checks_pass(setup):
    game = pyspiel.load_game(f"hanafuda_{setup['game']}", {"chance": "cards", "rounds": 2})
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


@every_game_and_toy
def test_chance_can_follow_any_game_and_turns_each_unknown_card_with_the_same_probability(setup):
    true, rng = Game(**setup, rounds=2, seed=3), random.Random(3)
    state = by_cards(**setup, rounds=2).new_initial_state().child(true.dealer)
    deal_to(state, true)
    while True:
        wanted = recalled(state_from(true, "cards"))
        state = next(one for one, _ in after_chance(state) if recalled(one) == wanted)
        world = state.to_game()
        assert (world.hands, sorted(world.stock)) == (true.hands, sorted(true.stock))
        assert state.observation_tensor(0) == true.view(0).observation().tolist()
        if true.is_over:
            break
        before, action = true.clone(), at_random(true, rng)
        ended = true.step_to_round_end(action)
        state.apply_action(action)
        unknown = before.stock[: len(before.stock) - len(before.view(0).buried)]
        left = (ended or true).stock
        taken = len(before.stock) - len(left)
        for place in range(min(taken, len(unknown) - 1) if before.stock[taken:] == left else 0):
            possible = sorted(unknown[place:])
            assert state.chance_outcomes() == [(card, 1 / len(possible)) for card in possible]
            state.apply_action(unknown[place])
        if ended and not true.is_over:
            deal_to(state, true)
    assert state.returns() == true.last_rewards(for_win=True)


@every_game_and_toy
def test_nothing_shown_or_resampled_depends_on_the_hidden_cards(setup):
    for number, game in enumerate(itertools.islice(positions(Game(**setup, rounds=2, seed=1)), 0, 60, 7)):
        seat = number % game.players
        pair = [state_from(one, "cards") for one in (game, swap_hidden(game, seat))]
        worlds = [state.resample_from_infostate(seat, random.Random(0).random) for state in pair]
        shown = {
            (one.information_state_string(seat), one.observation_string(seat), *one.observation_tensor(seat))
            for one in pair + worlds
        }
        assert len(shown) == 1
        assert str(worlds[0]) == str(worlds[1])


def test_a_card_that_waits_for_the_stock_is_recalled_by_its_player_alone():
    state = state_from(Game(seed=0), "cards")
    seat, waiting = state.current_player(), [state.child(action) for action in state.legal_actions()]
    waiting = [one for one in waiting if one.is_chance_node()]
    assert len({one.information_state_string(seat) for one in waiting}) == len(waiting) > 1
    assert len({one.information_state_string(1 - seat) for one in waiting}) == 1


def test_a_copy_of_the_match_gets_its_stock_and_later_deals_from_a_seed_and_never_from_the_first_game():
    game = Game(seed=0)
    state, twin = (state_from(one, "cards") for one in (game, game.with_new_seed(1)))
    assert state.to_game(5).states.tobytes() == twin.to_game(5).states.tobytes()
    assert len({game.stock, state.to_game(5).stock, state.to_game(6).stock, state.to_game().stock}) == 4


def test_a_state_from_a_game_is_the_one_that_its_seed_and_actions_lead_to():
    played = pyspiel.load_game("hanafuda_koikoi", {"rounds": 3}).new_initial_state()
    for byte in (7).to_bytes(8, "little"):
        played.apply_action(byte)
    for game in positions(Game(rounds=3, seed=7)):
        for action in game.actions_played[len(played.history()) - 8 :]:
            played.apply_action(action)
        state, before = state_from(game), snapshot(game)
        assert (recalled(state), snapshot(state.to_game())) == (recalled(played), before)
        if not game.is_over:
            state.apply_action(state.legal_actions()[0])
            assert snapshot(game) == before


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))])
def test_a_copy_of_any_node_goes_on_as_the_original(duplicate):
    state, rng = by_cards(rules=MICRO, rounds=2).new_initial_state(), random.Random(0)
    while not state.is_terminal():
        twin, action = duplicate(state), at_random(state, rng)
        twin.apply_action(action)
        assert twin.history() == [*state.history(), action]
        state.apply_action(action)
        assert (str(twin), twin.legal_actions()) == (str(state), state.legal_actions())


def test_the_default_games_string_does_not_name_its_chance():
    assert "chance" not in str(pyspiel.load_game("hanafuda_koikoi"))
    cards = pyspiel.load_game("hanafuda_koikoi", {"chance": "Cards"})
    assert pyspiel.load_game(str(cards)).new_initial_state().legal_actions() == [0, 1]


def test_bad_input_is_refused_and_changes_nothing():
    dealing_state = by_cards(rules=MICRO).new_initial_state().child(0)
    playing = state_from(Game(seed=0), "cards")
    before = str(dealing_state), str(playing)
    for message, attempt in {
        "Did you mean 'cards'": lambda: pyspiel.load_game("hanafuda_koikoi", {"chance": "card"}),
        "takes a Game": lambda: state_from(Game(seed=0).view(0)),
        r"must be one of \[8, 9,": lambda: dealing_state.apply_action(0),
        "Chance is to move": dealing_state.to_game,
        "the legal actions are": lambda: playing.apply_action(49),
        "seat must be": lambda: playing.recalled_by(2),
    }.items():
        with pytest.raises(HanafudaError, match=message):
            attempt()
    assert (str(dealing_state), str(playing)) == before
