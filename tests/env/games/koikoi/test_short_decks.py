"""Rules with fewer months, or smaller deals."""

import itertools
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

import hanafuda_env
from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.render.scene import scene_of
from tests.env.games.koikoi import oracle
from tests.env.games.koikoi.test_against_oracle import CHANGES, assert_same
from tests.env.games.koikoi.test_from_cards import stated
from tests.support import at_random, never_stopping, play_out

NEEDS = 2, 2, 3  # of animals, ribbons and plains: so few that short rounds have yaku
LOW_YAKU = {name: {"need": need} for name, need in zip(("tane", "tanzaku", "kasu"), NEEDS, strict=True)}
THREE_MONTHS = {"months": [3, 8, 9], "hand_size": 2, "field_size": 3}
CARDS = [8, 9, 10, 11, *range(28, 36)]
SIZES = [
    (months, hand, field)
    for months, hand, field in itertools.product(range(2, 13), range(1, 9), range(9))
    if 4 * hand + field <= 4 * months
]


@st.composite
def decks(draw):
    months, hand, field = draw(st.sampled_from(SIZES))
    chosen = draw(st.permutations(range(1, 13)))[:months]
    return {"months": tuple(chosen), "hand_size": hand, "field_size": field}


def cards_of(months):
    return [card for card in range(48) if oracle.month(card) + 1 in months]


@settings(max_examples=70)
@given(decks(), CHANGES, st.integers(0, 2**32), st.sampled_from([at_random, never_stopping]))
def test_the_engine_agrees_with_the_oracle_on_any_deck(deck, changes, seed, policy):
    changes = changes | deck | {"month_yaku_points": 0, "rounds": 3}
    rules, options = hanafuda_env.rules(yaku=LOW_YAKU, **changes), oracle.options("classic", NEEDS, **changes)
    record = play_out(Game(rules=rules, seed=seed), seed, policy).record()
    for deal in record.deals:
        assert [*map(len, deal["hands"]), len(deal["field"])] == [options.hand_size] * 2 + [
            options.field_size
        ]
        assert sorted(itertools.chain(*deal["hands"], deal["field"], deal["stock"])) == cards_of(
            options.months
        )
    match = oracle.Match(options, record.deals)
    for game, action in itertools.zip_longest(record.replay_in_place(), record.actions):
        assert_same(game, match)
        if action is not None:
            match.step(action)


@settings(max_examples=25)
@given(decks(), st.integers(0, 2**32))
def test_cards_out_of_play_are_nowhere_that_a_seat_or_a_critic_looks(deck, seed):
    rules = hanafuda_env.rules(yaku=LOW_YAKU, rounds=1, **deck)
    env, layout = hanafuda_env.env(rules=rules), hanafuda_env.layout(hidden=True)
    env.reset(seed=seed)
    while (seat := (game := env.game).player) is not None:
        view, fields = game.view(seat), layout.read(env.state())
        hidden = tuple(sorted(game.hands[1 - seat] + game.stock))
        assert view.unseen == fields["unseen"] == hidden
        assert (view.stock_size, view.buried, scene_of(view).buried) == (len(game.stock), (), ())
        to_turn = len(game.hands[0] + game.hands[1])
        assert fields["stock"][:to_turn] == game.stock[:to_turn]
        assert sorted(fields["stock"]) == sorted(game.stock)
        assert env.state_space.contains(env.state())
        for one in view, View.from_cards(rules=rules, **stated(view)):
            np.testing.assert_array_equal(one.observation(), view.observation())
            world = one.sample(seed)
            assert tuple(sorted(world.hands[1 - seat] + world.stock)) == hidden
        env.step(never_stopping(game, random.Random(seed)))


def test_sampled_worlds_are_uniform():
    view = Game(rules=THREE_MONTHS, seed=0).view(0)
    worlds = Counter((world.hands[1], world.stock[-1]) for world in map(view.sample, range(3000)))
    assert len(worlds) == 21 * 5
    assert chisquare(list(worlds.values())).pvalue > 0.001


def test_every_allowed_size_has_deals_that_the_strictest_rules_keep():
    options = oracle.options("bga", four_of_a_month="redeal", four_pairs="redeal")
    rng = random.Random(0)
    for months, hand, field in SIZES:
        shuffled = (rng.sample(range(4 * months), 2 * hand + field) for _ in range(40))
        assert not all(
            oracle.is_dealt_again(options, [cards[:hand], cards[hand : 2 * hand]], cards[2 * hand :])
            for cards in shuffled
        )


@pytest.mark.parametrize(("draw", "cards"), [("cards", CARDS), ("months", [8, 28, 32])])
def test_the_first_dealer_is_drawn_from_the_deck(draw, cards):
    games = [Game(rules=THREE_MONTHS | {"first_dealer": draw}, seed=seed) for seed in range(100)]
    drawn = {event.cards[0] for game in games for event in game.events(0) if event.kind == "draw"}
    assert sorted(drawn) == cards


def test_the_yaku_are_those_that_the_deck_can_make_and_have_only_its_cards():
    rules = hanafuda_env.rules(yaku=LOW_YAKU, **THREE_MONTHS)
    assert {yaku.name: yaku.cards for yaku in rules.yaku_in_play()} == {
        "hanami": (8, 32),
        "tsukimi": (28, 32),
        "tane": (29, 32),
        "tanzaku": (9, 33),
        "kasu": (10, 11, 30, 31, 34, 35),
    }


def test_a_yaku_whose_further_cards_are_all_out_of_play_does_not_grow():
    own = {"plains": {"cards": ["plains"], "need": 1, "points": 2, "each_further": 1, "further": ["crane"]}}
    assert hanafuda_env.yaku("koikoi", CARDS, THREE_MONTHS | {"inherit_yaku": False, "yaku": own}) == {
        "plains": 2
    }


def test_a_deck_without_any_yaku_is_played_out():
    game = play_out(Game(rules=THREE_MONTHS | {"inherit_yaku": False}, seed=0))
    assert (game.rules.yaku, game.scores, game.hands) == ((), (0, 0), ((), ()))


def test_stored_rules_name_the_new_keys_only_where_they_are_used():
    assert not set(THREE_MONTHS) & set(hanafuda_env.rules(months=range(12, 0, -1), hand_size=8).to_dict())
    rules = hanafuda_env.rules(**THREE_MONTHS)
    assert hanafuda_env.rules("koikoi", rules.to_dict()) == pickle.loads(pickle.dumps(rules)) == rules


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"months": [1, 2, 3]},
            "3 months has 12 cards, but this deal needs 40: two hands of 8, a field of 8",
        ),
        (THREE_MONTHS | {"field_size": 5}, "12 cards, but this deal needs 13"),
        ({"months": [1]}, "months: should list 2 to 12 months"),
        ({"months": 3}, "months: should list 2 to 12 months"),
        ({"months": "123"}, "months: should list 2 to 12 months"),
        ({"months": [0, 1]}, "from 1 to 12, not 0"),
        ({"months": [2, 2]}, "each month once"),
        ({"hand_size": 0}, "hand_size"),
        ({"hand_size": 9}, "hand_size"),
        ({"field_size": 9}, "field_size"),
        (THREE_MONTHS | {"month_yaku_points": 4}, "needs all 12 months"),
        ({"inherit_yaku": "no"}, "inherit_yaku"),
        ({"inherit_yaku": False, "yaku": {"kasu": {"need": 2}}}, "A new yaku needs its cards"),
    ],
)
def test_a_deck_that_cannot_be_played_is_refused(changes, message):
    with pytest.raises(HanafudaError, match=message):
        hanafuda_env.rules(**changes)


def test_a_card_that_is_out_of_play_is_refused_in_a_deal_and_in_a_position():
    deal = Game(rules=THREE_MONTHS, seed=0).record().deals[0]
    with pytest.raises(HanafudaError, match="has no crane"):
        Game(rules=THREE_MONTHS, deals=[deal | {"stock": [*deal["stock"], 0]}])
    with pytest.raises(HanafudaError, match="has no crane"):
        View.from_cards(rules=THREE_MONTHS, hand=[0, 8], field=[9, 28, 32])
