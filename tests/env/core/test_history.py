"""Observation version 2: version 0, and then the round's events as the seat saw them."""

import hashlib

import numpy as np
import pytest

import hanafuda_env
from hanafuda_env import Game, View
from hanafuda_env.envs.matches import Matches
from tests.support import (
    every_copier,
    every_game,
    every_game_and_toy,
    every_setup_and_toy,
    is_swapped,
    never_stopping,
    positions,
    swap_hidden,
)


def told(view):
    """What the history must hold, from the view's own events."""
    setup, events = view.setup, []
    for event in view.history:
        if event.kind not in setup.spec.events_without_tokens:
            actor = None if event.seat < 0 else (event.seat - view.seat) % view.players
            name = 0 if event.name is None else list(setup.event_names[event.kind]).index(event.name)
            events.append({"kind": event.kind, "actor": actor, "cards": event.cards, "name": name})
    return tuple(events)


@every_setup_and_toy
def test_it_is_version_0_and_then_every_event_that_the_seat_saw(setup):
    layout = hanafuda_env.layout(setup["game"], players=setup["players"], version=2)
    low, high = layout.bounds()
    for number, game in enumerate(positions(Game(**setup, rounds=2, seed=4))):
        view = game.view(number % game.players)
        tensor = view.observation(version=2)
        assert np.array_equal(tensor[: layout["history"].start], view.observation())
        assert (low <= tensor)[layout["history"]].all() and (tensor <= high)[layout["history"]].all()
        found = layout.read(tensor)["history"]
        if tensor[-1]:  # it is full, so the oldest event may be cut
            assert setup["game"] == "gardening" and found[1:] == told(view)[1 - len(found) :]
        else:
            assert found == told(view)


@every_game
def test_hidden_cards_do_not_change_it(setup):
    swapped = 0
    for number, game in enumerate(positions(Game(**setup, rounds=1, seed=5))):
        if number % 8 == 3 and number < 40 and not game.is_over:
            seat = number % game.players
            twin = swap_hidden(game, seat, number)
            swapped += is_swapped(twin, game)
            assert np.array_equal(twin.histories()[0, seat], game.histories()[0, seat])
            assert np.array_equal(game.view(seat).histories()[0, seat], game.histories()[0, seat])
    assert swapped


@every_game_and_toy
def test_the_batch_gives_what_views_do_through_rounds_matches_and_resets(setup):
    batch, ended = hanafuda_env.vector(**setup, num_envs=3, rounds=2, version=2, seed=0), 0
    step = batch.reset()
    while ended < 4:
        row = ended % 3
        assert np.array_equal(step.observation[row], batch.game(row).view(step.player[row]).observation(2))
        step = batch.step(batch.sample_actions())
        ended += step.done.sum()
    first = batch.reset(seed=1).observation
    batch.step(batch.sample_actions())
    assert np.array_equal(batch.reset(seed=1).observation, first)


@every_copier
def test_threads_and_copies_of_a_batch_give_the_same(copier):
    one, two = (hanafuda_env.vector(num_envs=5000, version=2, seed=0, threads=threads) for threads in (1, 2))
    for number in range(30):
        actions = one.sample_actions()
        assert np.array_equal(one.step(actions).observation, two.step(actions).observation)
        two = copier(two) if number == 20 else two


@every_game
def test_the_aec_environment_gives_it_to_every_seat(setup):
    env = hanafuda_env.env(**setup, version=2)
    env.reset(seed=0)
    for _ in range(12):
        env.step(env.game.legal_actions()[-1])
    for seat, agent in enumerate(env.agents):
        assert env.observation_space(agent).contains(env.observe(agent))
        assert np.array_equal(env.observe(agent)["observation"], env.game.view(seat).observation(2))


@every_game
def test_worlds_go_on_from_the_views_history(setup):
    game = next(one for number, one in enumerate(positions(Game(**setup, seed=2))) if number == 9)
    view = game.view(game.player)
    worlds = view.worlds(4, seed=0)
    assert (worlds.observation(2) == view.observation(2)).all()
    for number in range(40):
        worlds.step(worlds.action_mask().argmax(axis=1))
        worlds = worlds[::-1] if number == 20 else worlds
        if number % 13 == 0:
            for seat in range(2):
                assert np.array_equal(worlds.observation(2, seat)[1], worlds[1].view(seat).observation(2))


def test_a_history_that_was_not_asked_for_on_the_way_is_caught_up():
    game = Game(seed=3)
    matches = Matches(game.setup, [3, 4])
    for number, _ in enumerate(positions(game, policy=never_stopping)):
        if number:
            matches.step(matches.rows[:1], np.array(game.actions_played[-1:]))
        if number % 23 == 0 or game.is_over:
            assert np.array_equal(matches.histories()[:1], game.histories())


def test_a_position_from_cards_has_an_empty_history():
    opening = Game(seed=0).view(0)
    view = View.from_cards(hand=opening.hand, field=opening.field)
    assert hanafuda_env.layout(version=2).read(view.observation(2))["history"] == ()


def test_a_token_is_made_as_the_manual_says():
    game = Game(seed=0)
    mover, field, played = game.player, game.field, game.legal_actions()[0]
    deal, play = 2 * 1024 + 128, 3 * 1024 + 128  # by the opponent
    game.step(played)
    tokens = game.view(1 - mover).observation(2)[hanafuda_env.layout(version=2)["history"]]
    assert tokens[:9].tolist() == [
        deal + 64 + field[0],
        *(deal + one for one in field[1:]),
        play + 64 + played,
    ]


@pytest.mark.parametrize(
    ("game", "digest"),
    [
        ("koikoi", "f84293e74d48ca90"),
        ("blumenkoenig", "4053e81bba302809"),
        ("gardening", "6de6ca51496d8930"),
        ("gostop", "23ed459decaabd0b"),
        ("sakura", "85f04eb11ebdecea"),
        ("hachihachi", "66a935cfea733ff3"),
    ],
)
def test_the_tokens_never_change(game, digest):
    batch, found = hanafuda_env.vector(game, 16, version=2, seed=0), hashlib.blake2b(digest_size=8)
    for _ in range(200):
        found.update(batch.step(batch.sample_actions()).observation.astype("<f4").tobytes())
    assert found.hexdigest() == digest
