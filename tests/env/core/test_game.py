"""What holds for a Game of any kind."""

import copy
import pickle
import tracemalloc

import pytest

from hanafuda_env import Game, HanafudaError
from tests.support import every_setup_and_toy, face_up, play_out, positions, snapshot

COPIERS = [Game.clone, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]


@every_setup_and_toy
def test_each_card_is_in_exactly_one_place(setup):
    for seed in range(10):
        for game in positions(Game(**setup, rounds=2, seed=seed), seed):
            zones = [*game.hands, game.stock, face_up(game.view(0))]
            assert sorted(card for zone in zones for card in zone) == list(game.setup.cards)


@every_setup_and_toy
def test_a_match_has_a_mover_with_sorted_actions_until_it_has_winners(setup):
    for game in positions(Game(**setup, seed=1)):
        legal = game.legal_actions()
        assert legal == sorted(set(legal))
        assert bool(legal) == (game.player is not None) == (not game.is_over) == (not game.winners)
    assert {game.scores[seat] for seat in game.winners} == {max(game.scores)}


@every_setup_and_toy
def test_an_illegal_action_names_the_legal_ones_and_changes_nothing(setup):
    for game in positions(Game(**setup, rounds=1, seed=2)):
        before, legal = pickle.dumps(game), game.legal_actions()
        for action in sorted(set(range(-1, 66)) - set(legal)):
            with pytest.raises(HanafudaError) as error:
                game.step(action)
        assert all(f" {action} (" in str(error.value) for action in legal)
        assert pickle.dumps(game) == before
    assert "the match is over" in str(error.value)


@every_setup_and_toy
@pytest.mark.parametrize("copier", COPIERS, ids=["clone", "copy", "deepcopy", "pickle"])
def test_a_copy_goes_on_as_the_original_does_and_leaves_it_alone(setup, copier):
    game = next(game for step, game in enumerate(positions(Game(**setup, seed=3))) if step == 25)
    before, record = snapshot(game), game.record()
    twin = play_out(copier(game))
    assert (snapshot(game), game.record()) == (before, record)
    play_out(game)
    assert (snapshot(twin), twin.record(), twin.events(0)) == (snapshot(game), game.record(), game.events(0))


def cards_dealt(game):
    return [(deal["hands"], deal["field"], deal["stock"]) for deal in game.record().deals]


@every_setup_and_toy
def test_a_rounds_shuffle_does_not_depend_on_play_length_or_earlier_deals(setup):
    usual = cards_dealt(play_out(Game(**setup, rounds=3, seed=4), seed=0))
    other = Game(**setup, rounds=4, seed=4, deals=Game(**setup, seed=99).record().deals)
    dealt = cards_dealt(play_out(other, seed=1))
    assert dealt[0] != usual[0] != usual[1] != usual[2]
    assert dealt[1:3] == usual[1:]


@every_setup_and_toy
def test_games_without_a_seed_differ(setup):
    assert Game(**setup).stock != Game(**setup).stock


@every_setup_and_toy
def test_the_score_events_add_up_to_the_scores(setup):
    game = Game(**setup, seed=5)
    scores = list(game.scores)
    for event in play_out(game).events(0):
        if event.kind == "score":
            scores[event.seat] += event.points
    assert tuple(scores) == game.scores


def test_a_clone_takes_no_more_memory_late_in_a_long_match():
    def size_of_clones(game):
        tracemalloc.start()
        clones = [game.clone() for _ in range(20)]
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return size / len(clones)

    short, long = (play_out(Game(rounds=rounds, seed=0)) for rounds in (2, 1500))
    assert size_of_clones(long) < 1.2 * size_of_clones(short)
    assert (
        pickle.loads(pickle.dumps(long)).record() == long.record()
    )  # more rounds than Python's recursion limit


@pytest.mark.parametrize("copier", COPIERS, ids=["clone", "copy", "deepcopy", "pickle"])
def test_a_copy_in_a_later_round_keeps_the_whole_past(copier):
    record = play_out(Game(rounds=4, seed=0)).record()
    replayed = next(game for game in record.replay() if game.round == 2)
    world = next(game for game in positions(Game(rounds=4, seed=0).view(0).sample(0)) if game.round == 2)
    for game in replayed, world:
        twin = play_out(copier(copier(game)))
        play_out(game)
        assert (twin.events(0), twin.dealt) == (game.events(0), game.dealt)
        assert (twin.actions_played, twin.action_count) == (game.actions_played, len(game.actions_played))
