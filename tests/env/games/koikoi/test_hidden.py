"""Sampled worlds respect lucky hands, and are uniform among those that fit."""

import itertools
from collections import Counter

import pytest
from scipy.stats import chisquare

from hanafuda_env import Game
from tests.env.games.koikoi import oracle
from tests.support import KOIKOI, STOP, play, positions, set_deal

THREE_OF_A_MONTH = [0, 1, 2, 4, 8, 12, 16, 20]
THREE_PAIRS = [0, 1, 4, 5, 8, 9, 12, 16]
FOUR_PAIRS = [20, 21, 24, 25, 28, 29, 32, 33]


def lowest_first(game, rng):
    return KOIKOI if game.phase == "decide" else game.legal_actions()[0]


def fitting_worlds(view, preset):
    """Every pair of the opponent's hand and the stock's top card."""
    played = [event.cards[0] for event in view.history if (event.kind, event.seat) == ("play", 1)]
    return [
        (hand, top)
        for hand in itertools.combinations(view.unseen, view.hand_sizes[1])
        if not oracle.luck(oracle.options(preset), [*played, *hand])
        for top in view.unseen
        if top not in hand
    ]


@pytest.mark.parametrize(
    ("preset", "hand", "bottom", "cards_left", "ruled_out"),
    [
        ("classic", THREE_OF_A_MONTH, [3], 1, {3}),
        ("classic", THREE_OF_A_MONTH, [3], 2, {3}),
        ("classic", THREE_PAIRS, [13, 14, 15], 1, {13, 14, 15}),
        ("japan", THREE_OF_A_MONTH, [3], 1, {3}),
        ("japan", THREE_PAIRS, [13, 14, 15], 1, set()),
    ],
)
def test_sampled_worlds_match_the_frequencies_of_an_enumeration(preset, hand, bottom, cards_left, ruled_out):
    start = Game(rules=preset, rounds=1, deals=[set_deal(hand1=hand, bottom=bottom)])
    view = next(
        game.view(0) for game in positions(start, policy=lowest_first) if len(game.hands[1]) == cards_left
    )
    worlds = fitting_worlds(view, preset)
    assert set(view.unseen) - {card for hand, _ in worlds for card in hand} == ruled_out

    samples = map(view.sample, range(max(3000, 12 * len(worlds))))
    counts = Counter((world.hands[1], world.stock[0]) for world in samples)
    assert set(counts) == set(worlds)
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("preset", oracle.PRESETS)
def test_no_sampled_world_has_an_undeclared_lucky_hand(preset):
    view, rules = Game(rules=preset, deals=[set_deal()]).view(0), oracle.options(preset)
    assert not any(oracle.luck(rules, view.sample(seed).hands[1]) for seed in range(1500))


def test_an_opponent_about_to_declare_has_some_lucky_hand_in_every_world():
    view = Game(deals=[set_deal(hand1=FOUR_PAIRS)]).view(0)
    hands = [view.sample(seed).hands[1] for seed in range(200)]
    assert all(oracle.luck(oracle.options("classic"), hand) for hand in hands)
    assert {4 in oracle.month_counts(hand) for hand in hands} == {True, False}


def test_the_holder_of_a_lucky_hand_samples_no_second_one():
    view = Game(deals=[set_deal(FOUR_PAIRS)]).view(0)
    assert not any(oracle.luck(oracle.options("classic"), view.sample(seed).hands[1]) for seed in range(500))


def test_a_shown_lucky_hand_is_the_same_in_every_world():
    view = play(Game(rounds=1, deals=[set_deal(hand1=FOUR_PAIRS)]), STOP).view(0)
    assert {view.sample(seed).hands[1] for seed in range(20)} == {tuple(FOUR_PAIRS)}
