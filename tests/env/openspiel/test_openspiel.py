import contextlib
import copy
import dataclasses
import itertools
import pickle
import random
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms.generate_playthrough import playthrough
from open_spiel.python.observation import make_observation

import hanafuda_env
import hanafuda_env.openspiel
from hanafuda_env import Game, HanafudaError
from hanafuda_env.core.registry import GAMES
from hanafuda_env.openspiel.games import game_of
from hanafuda_env.openspiel.recall import RecalledMatch
from hanafuda_env.openspiel.states import SpielState
from tests.support import (
    at_random,
    every_game_and_toy,
    every_koikoi_preset,
    every_setup_and_toy,
    play_out,
    snapshot,
    swap_hidden,
)


def load(game="koikoi", **params):
    return pyspiel.load_game(f"hanafuda_{game}", {"rounds": 2} | params)


def dealt(game, seed=0):
    state = game.new_initial_state()
    for byte in seed.to_bytes(8, "little"):
        state.apply_action(byte)
    return state


def states(game, seed=0):
    """A random match's states (one object, not copies), the last one included."""
    state, rng = dealt(game, seed), random.Random(seed)
    while not state.is_terminal():
        yield state
        state.apply_action(at_random(state, rng))
    yield state


def replayed(game, record):
    state = SpielState(game, RecalledMatch(next(record.replay())))
    for action in record.actions:
        state.apply_action(action)
    return state


def shown_to(state, seat):
    return (
        state.information_state_string(seat),
        state.observation_string(seat),
        state.observation_tensor(seat),
    )


def whole(state):
    return snapshot(state.to_game()), [shown_to(state, seat) for seat in range(state.num_players())]


@pytest.mark.parametrize("name", GAMES)
def test_every_game_loads_with_its_own_defaults(name):
    ours, theirs = Game(name), dealt(pyspiel.load_game(f"hanafuda_{name}")).to_game()
    assert (theirs.name, theirs.rules, theirs.players, theirs.rounds) == (
        name,
        ours.rules,
        ours.players,
        ours.rounds,
    )


@every_setup_and_toy
def test_openspiels_own_checks_pass(setup):
    game = load(**setup)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert game.num_players() == setup["players"]


@every_setup_and_toy
def test_a_state_follows_the_game_of_its_seed(setup):
    seed = 2**63 + 12345
    ours, moves = Game(**setup, rounds=2, seed=seed), 0
    for state in states(load(**setup), seed):
        for action in state.history()[8 + moves :]:
            ours.step(action)
            moves += 1
        assert snapshot(state.to_game()) == snapshot(ours)
        assert state.legal_actions() == ours.legal_actions()
        for seat in range(ours.players):
            assert np.array_equal(state.observation_tensor(seat), ours.view(seat).observation())
        seat = moves % ours.players
        assert np.array_equal(state.information_state_tensor(seat), ours.view(seat).observation(2))
    assert state.to_game().record() == ours.record()


@every_game_and_toy
def test_returns_pay_for_winning_the_match(setup):
    for seed in range(10):
        returns = [state.returns() for state in states(load(**setup), seed)]
        *_, last = states(load(**setup), seed)
        assert not np.any(returns[:-1])
        assert tuple(np.flatnonzero(np.array(returns[-1]) == max(returns[-1]))) == last.to_game().winners
        assert sum(returns[-1]) == pytest.approx(0)


@every_game_and_toy
def test_nothing_shown_or_resampled_depends_on_the_hidden_cards(setup):
    game = load(**setup)
    for number, state in enumerate(states(game, 1)):
        seat = number // 3 % setup["players"]
        if state.is_terminal() or number % 3:
            continue
        other = replayed(game, swap_hidden(state.to_game(), seat).record())
        assert shown_to(other, seat) == shown_to(state, seat)
        one, two = (each.resample_from_infostate(seat, random.Random(0).random) for each in (state, other))
        assert whole(one) == whole(two)
        assert snapshot(play_out(one.to_game())) == snapshot(play_out(two.to_game()))
        assert one.history() == two.history() == []


def twins_in_the_second_round(game):
    """Two states whose first rounds went alike, with other cards left in the hands hidden from seat 0."""
    for seed in range(100):
        matches = [state.to_game() for state in states(game, seed)]
        last, true = next(pair for pair in itertools.pairwise(matches) if pair[1].round or pair[1].is_over)
        record, swapped = true.record(), swap_hidden(last, 0)
        with contextlib.suppress(HanafudaError):  # the round's last action may turn another card
            twin = dataclasses.replace(record, deals=(swapped.record().deals[0], *record.deals[1:]))
            if true.round and swapped.hands[1] != last.hands[1] and twin.final().events(0) == true.events(0):
                return replayed(game, record), replayed(game, twin)
    raise AssertionError("No first round ended with cards in hand.")


@every_koikoi_preset
def test_a_hand_of_a_past_round_is_recalled_by_its_holder_alone(setup):
    state, other = twins_in_the_second_round(load(**setup))
    assert other.information_state_string(0) == state.information_state_string(0)
    assert other.observation_tensor(1) == state.observation_tensor(1)
    assert other.information_state_string(1) != state.information_state_string(1)
    one, two = (each.resample_from_infostate(0, random.Random(0).random) for each in (state, other))
    assert whole(one) == whole(two)


@every_game_and_toy
def test_an_information_state_tells_every_own_action_apart_for_good(setup):
    for seed in range(2):
        earlier = {seat: [] for seat in range(setup["players"])}
        for state in states(load(**setup), seed):
            seat = state.current_player()
            after = {state.child(action).information_state_string(seat) for action in state.legal_actions()}
            assert len(after) == len(state.legal_actions())
            for seat, known in earlier.items():
                lines = state.information_state_string(seat).splitlines()[
                    :-2
                ]  # less the present hand and turn
                assert lines[: len(known)] == known
                earlier[seat] = lines


@every_game_and_toy
def test_a_resampled_state_is_the_same_to_its_player_and_otherwise_new(setup):
    sampler, stocks = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0), []
    for state in states(load(**setup), 2):
        for seat in range(setup["players"]):
            world = state.resample_from_infostate(seat, sampler)
            assert shown_to(world, seat) == shown_to(state, seat)
            assert world.current_player() == state.current_player()
            stocks.append((world.to_game().stock, state.to_game().stock))
    assert all(made_up != true for made_up, true in stocks if len(true) > 8)


def test_resampling_before_the_deal_draws_the_seed_anew():
    state = load().new_initial_state().child(7).child(7)
    assert state.resample_from_infostate(0, lambda: 0.5).history() == [128, 128]


def deserialised(state):
    return pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(state.get_game(), state))[1]


@pytest.mark.parametrize(
    "duplicate",
    [pyspiel.State.clone, copy.deepcopy, deserialised, lambda state: pickle.loads(pickle.dumps(state))],
)
def test_a_copy_is_independent_and_goes_on_as_the_original(duplicate):
    true = next(state for state in states(load(rules="japan", rounds=3)) if state.to_game().round)
    for state in (true.resample_from_infostate(0, random.Random(0).random), true):
        before, other = whole(state), duplicate(state)
        assert (whole(other), other.history()) == (before, state.history())
        for one in (other, state):
            assert whole(state) == before
            while not one.is_terminal():
                one.apply_action(one.legal_actions()[0])
        assert whole(other) == whole(state)


def test_a_game_can_be_pickled():
    game = load(rules="bonus")
    assert whole(dealt(pickle.loads(pickle.dumps(game)))) == whole(dealt(game))


def test_a_rules_file_and_an_observation_version_are_parameters(tmp_path):
    (tmp_path / "house.toml").write_text("rounds = 3\n")
    game = load(rules=str(tmp_path / "house.toml"), rounds=0, version=1)
    state, observer = dealt(game), make_observation(game)
    observer.set_from(state, 0)
    assert state.to_game().rounds == 3
    assert game.observation_tensor_size() == hanafuda_env.layout(version=1).size
    assert tuple(np.flatnonzero(observer.dict["hand"])) == state.to_game().hands[0]


def test_openspiels_rl_environment_plays_a_match():
    env = rl_environment.Environment(load())
    env.seed(0)
    step = env.reset()
    while not step.last():
        step = env.step([step.observations["legal_actions"][step.current_player()][0]])
    assert step.rewards == env.get_state.returns()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"rules": "clasic"}, "Did you mean 'classic'"),
        ({"players": 3}, "for 2 players"),
        ({"rounds": -1}, "rounds must be"),
        ({"version": 9}, "version must be"),
    ],
)
def test_bad_parameters_are_refused(params, message):
    with pytest.raises(HanafudaError, match=message):
        load(**params)


def test_a_bad_action_is_refused_and_changes_nothing():
    fresh, state = load().new_initial_state(), dealt(load())
    before = whole(state), state.history()
    with pytest.raises(HanafudaError, match="the legal actions are"):
        state.apply_action(49)
    with pytest.raises(HanafudaError, match="from 0 to 255"):
        fresh.apply_action(256)
    with pytest.raises(HanafudaError, match="not dealt yet"):
        fresh.to_game()
    assert (whole(state), state.history(), fresh.history()) == (*before, [])


def test_an_observer_of_another_kind_is_none():
    public = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE)
    assert make_observation(load(), public) is None


@pytest.mark.parametrize("name", GAMES)
def test_openspiel_writes_a_playthrough(name):
    text = playthrough(f"hanafuda_{name}(rounds=1)", None, seed=0)
    assert "InformationStateString(0)" in text and "IsTerminal() = True" in text


@pytest.mark.parametrize("name", ["double=7.toml", "a,b (100%).toml", "a%3Db.toml", "7", "true"])
def test_a_state_is_stored_whatever_its_rules_file_is_named(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text("rounds = 3\n")
    game = load(rules=name, rounds=0)
    state = next(itertools.islice(states(game), 5, None))
    _, read = pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))
    stored = pickle.dumps(state)
    (tmp_path / name).unlink()
    for twin in read, pickle.loads(stored), copy.deepcopy(state):
        assert (whole(twin), twin.history(), twin.to_game().rounds) == (whole(state), state.history(), 3)
        assert str(twin.get_game()) == str(game)


def test_a_state_whose_rules_are_an_object_can_be_pickled():
    state = dealt(game_of(Game(rules=hanafuda_env.rules("koikoi", loser_pays=False)).setup))
    assert whole(pickle.loads(pickle.dumps(state))) == whole(state)


def test_a_program_that_imports_the_adapter_ends_cleanly_and_without_torch():
    code = "import sys, pyspiel, hanafuda_env.openspiel; pyspiel.load_game('hanafuda_koikoi')"
    done = subprocess.run([sys.executable, "-c", f"{code}; sys.exit('torch' in sys.modules)"])
    assert done.returncode == 0


def test_a_missing_openspiel_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "hanafuda_env.openspiel")
    with pytest.raises(HanafudaError, match="from the openspiel extra"):
        __import__("hanafuda_env.openspiel")
