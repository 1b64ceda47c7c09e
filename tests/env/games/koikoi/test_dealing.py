"""The first dealer, the next dealer, redeals and lucky hands."""

import dataclasses

import pytest
from scipy.stats import binomtest

import hanafuda_env
from hanafuda_env import Game, HanafudaError
from tests.env.games.koikoi import oracle
from tests.support import STOP, never_stopping, play, positions, set_deal

FOUR_OF_A_MONTH = [0, 1, 2, 3, 4, 8, 12, 16]
FOUR_PAIRS = [20, 21, 24, 25, 28, 29, 32, 33]


def drawn_cards(game):
    cards = [event.cards[0] for event in game.view(0).history if event.kind == "draw"]
    return list(zip(cards[::2], cards[1::2], strict=True))


def rank(card):
    """Lower deals: the earlier month, then the higher value."""
    kinds = (oracle.LIGHTS, oracle.ANIMALS, oracle.RIBBONS, oracle.PLAINS)
    return oracle.month(card), next(place for place, kind in enumerate(kinds) if card in kind)


def test_the_earlier_month_deals_first_then_the_higher_value_else_both_draw_again():
    same_month = drawn_again = 0
    for seed in range(1000):
        game = Game(seed=seed)
        *ties, last = drawn_cards(game)
        assert all(one != two and rank(one) == rank(two) for one, two in ties)
        assert rank(last[game.dealer]) < rank(last[1 - game.dealer])
        assert game.phase == "lucky" or game.player == game.dealer
        same_month += rank(last[0])[0] == rank(last[1])[0]
        drawn_again += len(ties)
    assert same_month
    assert drawn_again


def test_in_bonus_the_earlier_of_two_different_months_deals_first():
    months = set()
    for seed in range(100):
        game = Game(rules="bonus", seed=seed)
        (cards,) = drawn_cards(game)
        assert cards[game.dealer] // 4 < cards[1 - game.dealer] // 4
        months |= {card // 4 for card in cards}
    assert months == set(range(12))


@pytest.mark.parametrize("preset", oracle.PRESETS)
def test_each_seat_is_as_likely_to_deal_first(preset):
    assert binomtest(sum(Game(rules=preset, seed=seed).dealer for seed in range(1000)), 1000).pvalue > 0.001


@pytest.mark.parametrize("preset", oracle.PRESETS)
def test_no_seed_gives_a_deal_that_must_be_dealt_again(preset):
    rules = oracle.options(preset)
    for seed in range(1500):
        game = Game(rules=preset, seed=seed)
        assert not oracle.is_dealt_again(rules, game.hands, game.field)


@pytest.mark.parametrize(
    ("preset", "deal"),
    [
        ("classic", set_deal(field=FOUR_OF_A_MONTH)),
        ("classic", set_deal(FOUR_OF_A_MONTH, FOUR_PAIRS)),
        ("japan", set_deal(hand1=FOUR_OF_A_MONTH)),
    ],
    ids=["a month on the field", "two lucky hands", "a month in a japan hand"],
)
def test_a_set_deal_that_the_rules_would_deal_again_is_refused(preset, deal):
    with pytest.raises(HanafudaError, match=r"deals\[1\]: The rules would deal it again"):
        Game(rules=preset, deals=[set_deal(), deal])


@pytest.mark.parametrize("hand", [FOUR_OF_A_MONTH, FOUR_PAIRS])
def test_a_lucky_hands_holder_can_only_stop_scores_six_and_deals_next(hand):
    game = Game(deals=[set_deal(hand1=hand, dealer=0)], seed=0)
    assert (game.player, game.legal_actions(), game.scores) == (1, [STOP], (0, 0))
    assert (play(game, STOP).scores, game.round, game.dealer) == ((0, 6), 1, 1)


def test_a_lucky_hand_is_shown_once_it_is_declared():
    game = Game(rounds=1, deals=[set_deal(hand1=FOUR_PAIRS)])
    assert game.view(0).shown == ((), ())
    assert play(game, STOP).view(0).shown == ((), tuple(FOUR_PAIRS))


def test_four_pairs_are_nothing_in_japan_or_on_the_field():
    assert Game(rules="japan", deals=[set_deal(FOUR_PAIRS)]).phase == "play"
    assert Game(deals=[set_deal(field=FOUR_PAIRS)]).phase == "play"


@pytest.mark.parametrize("passes", [False, True])
def test_after_an_exhausted_round_the_dealer_stays_unless_the_deal_passes(passes):
    rules = hanafuda_env.rules(exhausted_passes_deal=passes, yaku={"kasu": False})
    exhausted = 0
    for seed in range(10):
        start = Game(rules=rules, seed=seed)
        game = next(one for one in positions(start.clone(), seed, never_stopping) if one.round == 1)
        if game.scores == (0, 0):
            assert (game.dealer != start.dealer) == passes
            exhausted += 1
    assert exhausted


def test_a_set_deals_dealer_overrides_the_rules_in_any_round():
    lucky = set_deal(FOUR_PAIRS, dealer=1)
    assert play(Game(deals=[lucky, set_deal(dealer=1)]), STOP).dealer == 1
    assert play(Game(deals=[lucky, set_deal(dealer=None)]), STOP).dealer == 0


def test_a_set_deal_without_a_dealer_leaves_the_first_to_the_draw():
    for seed in range(10):
        assert Game(deals=[set_deal(dealer=None)], seed=seed).dealer == Game(seed=seed).dealer


def test_a_recorded_draw_with_a_tie_replays_without_the_seed():
    game = next(game for seed in range(1000) if len(drawn_cards(game := Game(seed=seed))) > 1)
    assert drawn_cards(dataclasses.replace(game.record(), seed=None).final()) == drawn_cards(game)
