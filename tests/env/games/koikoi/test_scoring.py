import random

import pytest

import hanafuda_env
from hanafuda_env import Game
from tests.support import KOIKOI, STOP, positions, set_deal

NINE_PLAINS = [2, 3, 6, 7, 10, 11, 14, 15, 18]
SIX_RIBBONS = [1, 5, 9, 21, 33, 37]

# Captures, their yaku, what a stop scores, and what it scores against a koi-koi.
EXAMPLES = [
    ([0, 8, 44, 40], {"ame-shiko": 7}, 7, 14),
    ([0, 8, 28, 44], {"shiko": 8}, 16, 32),
    ([8, 28, 32], {"hanami": 5, "tsukimi": 5}, 20, 40),
    (SIX_RIBBONS, {"kasane": 10, "tanzaku": 2}, 24, 48),
    ([20, 24, 36, 4, 12], {"ino-shika-cho": 5, "tane": 1}, 6, 12),
]


def yaku(cards, preset="classic", round=0, **changes):
    return hanafuda_env.yaku("koikoi", cards, hanafuda_env.rules("koikoi", preset, **changes), round=round)


def offered_a_stop(cards, wanted, opponent_called):
    """A game in which seat 0 has collected `cards` and may stop with just the `wanted` yaku."""
    months = {card // 4 for card in cards}

    def collect(game, rng):
        legal = game.legal_actions()
        if KOIKOI in legal:
            return KOIKOI
        return max(legal, key=lambda card: (card in cards, card // 4 not in months, rng.random()))

    for seed in range(5000):
        mates = [card // 4 * 4 + random.Random(seed).choice((2, 3)) for card in cards]
        deal = set_deal(cards, field=mates, seed=seed)
        for game in positions(Game(rounds=1, deals=[deal], seed=0), seed, collect):
            if (game.player, game.phase) == (0, "decide"):
                view = game.view(0)
                if view.yaku[0] == wanted and bool(view.calls[1]) == opponent_called:
                    return game
    raise AssertionError("No deal led there.")


@pytest.mark.parametrize(("cards", "found", "plain", "doubled"), EXAMPLES, ids=str)
def test_an_example_makes_its_yaku_and_scores_as_stated(cards, found, plain, doubled):
    assert yaku(cards) == found
    for opponent_called, points in ((False, plain), (True, doubled)):
        game = offered_a_stop(cards, found, opponent_called)
        game.step(STOP)
        assert game.scores == (points, 0)


def test_the_rain_man_makes_no_sanko():
    assert yaku([0, 8, 40]) == {}


def test_five_lights_count_as_goko_alone():
    assert yaku([0, 8, 28, 40, 44]) == {"goko": 10}


def test_the_sake_cup_is_a_tenth_plain_only_in_japan():
    assert yaku([*NINE_PLAINS, 32]) == {}
    assert yaku([*NINE_PLAINS, 32], "japan") == {"kasu": 1}


def test_a_sake_cup_that_is_a_plain_is_still_an_animal():
    assert yaku([*NINE_PLAINS, 32, 4, 12, 16, 29], "japan") == {"kasu": 1, "tane": 1}


def test_in_japan_kasane_comes_on_top_of_akatan_and_aotan():
    assert yaku(SIX_RIBBONS, "japan") == {"akatan": 5, "aotan": 5, "kasane": 10, "tanzaku": 2}


def test_kasane_gets_the_further_ribbons_only_where_it_replaces_akatan_and_aotan():
    seven = [*SIX_RIBBONS, 13]
    assert yaku(seven, further_ribbon_points=1) == {"kasane": 11, "tanzaku": 3}
    assert yaku(seven, "japan", further_ribbon_points=1) == {
        "akatan": 9,
        "aotan": 9,
        "kasane": 10,
        "tanzaku": 3,
    }


def test_a_spoiler_spoils_the_viewing_yaku_of_its_holder():
    assert yaku([8, 28, 32, 43], viewing_spoiled_by=["lightning"]) == {}
    assert yaku([8, 28, 32, 40], viewing_spoiled_by=["lightning"]) == {"hanami": 5, "tsukimi": 5}


@pytest.mark.parametrize(("round", "counts"), [(0, False), (1, True), (12, False), (13, True)])
def test_the_months_yaku_follows_the_round_and_starts_again_after_twelve(round, counts):
    assert yaku([4, 5, 6, 7], round=round, month_yaku_points=4) == ({"tsukifuda": 4} if counts else {})


def test_each_of_the_most_yaku_that_rules_may_have_counts():
    added = {f"card {card}": {"cards": [card], "points": card} for card in range(10, 28)}
    for card in range(10, 28):
        assert yaku([card], yaku=added, month_yaku_points=4) == {f"card {card}": card}
    assert yaku([4, 5, 6, 7], round=1, yaku=added, month_yaku_points=4) == {"tsukifuda": 4}


def test_cards_may_be_named():
    assert hanafuda_env.yaku("koikoi", ["Moon", "sake-cup"]) == {"tsukimi": 5}
