"""Turns and stops on stacked decks. Cards are ids: a month is four in a row."""

import pytest

import hanafuda_env
from hanafuda_env import Game
from tests.support import KOIKOI, STOP, never_stopping, play, positions, set_deal

# Seat 0 makes hanami in its first turn and tsukimi in its second. Seat 1 makes akatan in its second.
RACE = set_deal([8, 28], [1, 9], field=[10, 11, 34, 2, 6, 30], stock=[32, 5, 16, 20])
HANAMI, TSUKIMI = (8, 10), (1, 28)


def race(rules="classic", rounds=1, **changes):
    return Game(rules=hanafuda_env.rules("koikoi", rules, **changes), rounds=rounds, deals=[RACE] * rounds)


def kinds(game):
    return [event.kind for event in game.events(0)]


def test_a_card_that_matches_nothing_stays_on_the_field():
    game = play(Game(deals=[set_deal([0], stock=[4])]), 0)
    assert {0, 4} <= set(game.field)
    assert (game.captures, game.player) == (((), ()), 1)


def test_the_stock_card_can_capture_the_card_just_laid():
    assert play(Game(deals=[set_deal([0], stock=[1])]), 0).captures == ((0, 1), ())


def test_a_hand_card_that_matches_two_waits_for_a_pick_before_the_stock_is_turned():
    game = play(Game(deals=[set_deal([0], field=[1, 2], stock=[3])]), 0)
    assert (game.phase, game.pending, game.legal_actions(), len(game.stock)) == ("pick_hand", 0, [1, 2], 24)
    assert play(game, 2).captures[0] == (0, 1, 2, 3)


def test_a_stock_card_that_matches_two_waits_for_a_pick():
    game = play(Game(deals=[set_deal([4], field=[1, 2], stock=[3])]), 4)
    assert (game.phase, game.pending, game.legal_actions()) == ("pick_stock", 3, [1, 2])
    assert play(game, 2).captures[0] == (2, 3)
    assert 1 in game.field


def test_a_hand_card_takes_three_field_cards():
    assert play(Game(deals=[set_deal([3], field=[0, 1, 2], stock=[4])]), 3).captures[0] == (0, 1, 2, 3)


def test_a_stock_card_takes_three_field_cards():
    game = play(Game(deals=[set_deal([4], field=[0, 1, 2], stock=[3])]), 4)
    assert (game.captures[0], game.player) == ((0, 1, 2, 3), 1)


def test_a_yaku_made_by_the_hand_card_counts_though_the_stock_card_takes_nothing():
    game = play(Game(deals=[set_deal([8, 32], [6], field=[10, 34], stock=[2, 14, 18])]), 8, 6, 32)
    assert 18 in game.field
    assert (game.player, game.legal_actions()) == (0, [STOP, KOIKOI])


def test_an_eleventh_plain_after_koikoi_offers_a_stop_again():
    stock = [6, 1, 14, 5, 8, 13, 16]
    game = Game(deals=[set_deal([2, 10, 18, 22], [0, 4, 12], [3, 7, 11, 15, 19, 21], stock)])
    assert play(game, 2, 0, 10, 4, 18).view(0).yaku[0] == {"kasu": 1}
    assert play(game, KOIKOI, 12, 22).view(0).yaku[0] == {"kasu": 2}
    assert play(game, STOP).scores == (2, 0)


def test_four_lights_replace_three():
    game = Game(deals=[set_deal([0, 28, 44], [4, 12], [2, 10, 30, 46], [8, 5, 16, 13, 20])])
    assert play(game, 0, 4, 28).view(0).yaku[0] == {"sanko": 5}
    assert play(game, KOIKOI, 12, 44).view(0).yaku[0] == {"shiko": 8}
    assert play(game, STOP).scores == (16, 0)


def test_the_stopper_scores_even_when_the_opponents_yaku_are_worth_more():
    game = play(race(), *HANAMI, KOIKOI, *TSUKIMI, KOIKOI, 9)
    assert game.view(0).yaku == ({"hanami": 5, "tsukimi": 5}, {"akatan": 5})
    assert play(game, STOP).scores == (0, 10)


def test_the_last_turn_is_played_and_offers_no_koikoi():
    endings = set()
    for seed in range(60):
        for game in positions(Game(rounds=1, seed=seed), seed, never_stopping):
            assert game.phase != "decide" or game.hands[game.player]
        if game.hands == ((), ()):
            last = 1 - game.dealer
            assert (kinds(game).count("play"), len(game.stock), game.scores[game.dealer]) == (16, 8, 0)
            assert (game.scores[last] > 0) == ("stop" in kinds(game))
            endings.add(game.scores[last] > 0)
    assert endings == {True, False}


def test_nothing_of_one_rounds_yaku_or_calls_reaches_the_next():
    game = play(race(rounds=2), *HANAMI, KOIKOI, *TSUKIMI, KOIKOI, 9, STOP)
    view = game.view(0)
    assert (view.round, view.calls, view.yaku, view.captures) == (1, (0, 0), ({}, {}), ((), ()))
    assert [event.kind for event in view.history] == ["deal"]
    # Hanami is worth less than this seat's last total, and its last calls would double a stop against it.
    assert play(game, *HANAMI, KOIKOI, *TSUKIMI, STOP).scores == (20, 10)


def test_a_stop_is_not_doubled_by_a_call_in_an_earlier_round():
    quiet = RACE | {"dealer": 1, "hands": RACE["hands"][::-1]}
    game = play(Game(deals=[RACE, quiet]), *HANAMI, KOIKOI, *TSUKIMI, STOP)
    assert play(game, *HANAMI, STOP).scores == (20, 5)


def test_past_the_limit_of_calls_the_round_is_scored_without_an_action():
    game = play(race(max_koikoi=1), *HANAMI, KOIKOI, *TSUKIMI)
    assert (game.is_over, game.scores) == (True, (20, 0))


@pytest.mark.parametrize(("double_from", "points"), [(10, 22), (11, 11)])
def test_the_doubling_threshold_looks_at_the_total_before_koikoi_bonuses(double_from, points):
    game = play(race("bonus", double_from=double_from), *HANAMI, KOIKOI, *TSUKIMI, STOP)
    assert game.scores == (points, 0)


def test_in_japan_the_rise_of_hanami_with_the_call_offers_no_stop():
    game = play(race("japan"), *HANAMI, KOIKOI, 1)
    assert game.view(0).yaku[0] == {"hanami": 3}
    idle = next(card for card in game.hands[0] if card // 4 not in {one // 4 for one in game.field})
    assert (play(game, idle).phase, game.player) == ("play", 1)


@pytest.mark.parametrize(("start_score", "is_over"), [(6, True), (7, True), (8, False)])
def test_in_japan_the_loser_pays_and_the_match_ends_at_zero_or_less(start_score, is_over):
    game = play(race("japan", rounds=2, start_score=start_score), *HANAMI, KOIKOI, *TSUKIMI, STOP)
    assert (game.scores, game.is_over) == ((start_score + 7, start_score - 7), is_over)


def test_equal_totals_are_a_draw():
    mirrored = RACE | {"dealer": 1, "hands": RACE["hands"][::-1]}
    game = play(Game(rounds=2, deals=[RACE, mirrored]), *HANAMI, STOP, *HANAMI, STOP)
    assert (game.scores, game.winners) == ((5, 5), (0, 1))


def test_the_events_spell_out_a_stop():
    game = play(race(koikoi_bonus=1), *HANAMI, KOIKOI, *TSUKIMI, KOIKOI, 9, STOP)
    assert [(event.kind, event.seat, event.points, event.name) for event in game.events(0)[-4:]] == [
        ("yaku", 1, 5, "akatan"),
        ("stop", 1, 5, None),
        ("bonus", 1, 10, "opponent's koi-koi"),
        ("score", 1, 10, None),
    ]
