"""A seat is given what it may know, and nothing else."""

import copy
import pickle

import pytest

import hanafuda_env
from hanafuda_env import Game, HanafudaError
from hanafuda_env.core.registry import find_game
from tests.support import (
    every_setup_and_toy,
    is_swapped,
    play_out,
    positions,
    rare_phases,
    snapshot,
    swap_hidden,
)


def in_every_phase(setup):
    """Copies of a few positions from each phase that the table's first seeds reach."""
    phases, found = find_game(setup["game"]).phases, {}
    for seed in range(150):
        start = Game(**setup, rounds=2, seed=seed)
        is_wanted = seed < 10 or set(phases) - set(found) - rare_phases(setup)
        for step, game in enumerate(positions(start, seed) if is_wanted else [start]):
            games = found.setdefault(game.phase, [])
            if len(games) < max(1, 48 // (len(phases) * game.players)) and (
                game.phase != "play" or step == 7 * seed
            ):
                games.append(game.clone())
    assert set(phases) - set(found) <= rare_phases(setup)
    return [game for games in found.values() for game in games]


def all_that_a_view_gives(view):
    world = view.sample(7)
    return {
        "view": view,
        "hash": hash(view),
        "pickle": pickle.dumps(view),
        "tensor": view.observation().tobytes(),
        "actions": view.legal_actions(),
        "history": view.history,
        "repr": repr(view),
        "text": str(view),
        "picture": view._repr_svg_(),
        "world": snapshot(world),
        "the world's future": play_out(world).events(view.seat),
    }


def all_that_the_environment_gives(game, seat):
    record = game.record()
    options = {"rules": game.rules, "players": game.players, "rounds": game.rounds}
    env = hanafuda_env.env(game.name, render_mode="ansi", **options)
    env.reset(seed=record.seed, options={"deals": record.deals})
    env.unwrapped._game = next(record.replay())  # the same deal, with the record's chance outcomes to come
    for action in record.actions:
        env.step(action)
    agent = env.possible_agents[seat]
    arrays = {name: array.tobytes() for name, array in env.observe(agent).items()}
    text = env.render() if agent == env.agent_selection else None
    return arrays, text, env.infos[agent], env.rewards[agent], env.agent_selection


@every_setup_and_toy
def test_shuffling_what_a_seat_cannot_see_changes_nothing_it_is_given(setup):
    swapped = []
    for number, game in enumerate(in_every_phase(setup)):
        for seat in range(game.players):
            twin = swap_hidden(game, seat, number)
            swapped.append(is_swapped(twin, game))
            assert all_that_a_view_gives(twin.view(seat)) == all_that_a_view_gives(game.view(seat))
            assert all_that_the_environment_gives(twin, seat) == all_that_the_environment_gives(game, seat)
    assert sum(swapped) > len(swapped) / 2


@every_setup_and_toy
def test_a_view_shows_the_seats_own_cards_and_the_public_ones(setup):
    public = ("field", "captures", "pending", "player", "dealer", "round", "scores", "rules")
    for game in positions(Game(**setup, rounds=2, seed=0)):
        for seat in range(game.players):
            view = game.view(seat)
            others = [card for other, hand in enumerate(game.hands) if other != seat for card in hand]
            assert (view.seat, view.hand) == (seat, game.hands[seat])
            assert set(view.unseen) == {*others, *game.stock}.difference(*view.known, view.buried)
            assert all(
                set(view.shown[one]) <= set(view.known[one]) <= set(hand)
                for one, hand in enumerate(game.hands)
            )
            assert view.phase == ("play" if game.phase == "plant" and seat != game.player else game.phase)
            assert (view.hand_sizes, view.stock_size) == (tuple(map(len, game.hands)), len(game.stock))
            assert all(getattr(view, name) == getattr(game, name) for name in public)
            assert view.legal_actions() == (game.legal_actions() if seat == game.player else [])


@every_setup_and_toy
def test_a_sampled_world_fits_the_view(setup):
    for number, game in enumerate(in_every_phase(setup)):
        for view in map(game.view, range(game.players)):
            world = view.sample(number)
            assert world.view(view.seat) == view
            assert tuple(map(len, world.hands)) == view.hand_sizes
            cards = [*world.stock, *(card for hand in world.hands for card in hand)]
            assert sorted(cards) == sorted({*view.unseen, *view.buried}.union(*view.known))
            assert len(view.unseen) < 12 or is_swapped(world, view.sample(number + 1))


@every_setup_and_toy
def test_a_sampled_world_has_later_deals_of_its_own_and_no_record(setup):
    game = Game(**setup, rounds=2, seed=0)
    worlds = [game.view(0).sample(seed) for seed in range(3)]
    stocks = {next(one.stock for one in positions(start) if one.round == 1) for start in (game, *worlds)}
    assert len(stocks) == 4
    with pytest.raises(HanafudaError, match="no record"):
        worlds[0].record()


@every_setup_and_toy
def test_a_view_is_an_immutable_hashable_snapshot(setup):
    game = Game(**setup, seed=0)
    view, fresh = game.view(0), Game(**setup, seed=0).view(0)
    play_out(view.sample(0))
    view.observation()[:] = 9
    assert len({view, fresh, copy.deepcopy(view), pickle.loads(pickle.dumps(view))}) == 1
    assert len({view, game.view(1), play_out(game).view(0)}) == 3
    assert (view.history, view.observation().tolist()) == (fresh.history, fresh.observation().tolist())
    with pytest.raises(AttributeError):
        view.hand = ()


@every_setup_and_toy
def test_a_views_history_is_this_rounds_share_of_the_events_that_the_seat_saw(setup):
    for seat in (0, setup["players"] - 1):
        round = earlier = 0
        for game in positions(Game(**setup, rounds=2, seed=0)):
            events = game.events(seat)
            if game.round != round:
                round = game.round
                earlier = max(place for place, event in enumerate(events) if event.kind == "deal")
            assert game.view(seat).history == events[earlier:]
