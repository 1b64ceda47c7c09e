import random

import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import hanafuda_env
from hanafuda_env import Game
from hanafuda_env.engine.bits import first, rest
from hanafuda_env.games.hachihachi.state import TEYAKU
from hanafuda_env.games.hachihachi.teyaku import teyaku_of
from tests.env.games.fishing.support import dealt, zones
from tests.env.games.hachihachi import oracle

GAME = "hachihachi"
SWITCHES = (
    "multiply_fields",
    "four_three_wins",
    "further_ribbons",
    "boar_deer_butterflies",
    "diving_and_escape",
)
options = st.just({}) | st.fixed_dictionaries(
    {**dict.fromkeys(SWITCHES, st.booleans()), "kan": st.sampled_from([10, 12])}
)
seeds = st.integers(0, 2**32)


def choose(game, rng):
    """Hungry for ribbons and lights, and mostly playing on, so that dekiyaku and sages are common."""
    legal = game.legal_actions()
    if game.phase == "decide" and rng.random() < 0.6:
        return oracle.SAGE
    wanted = {one // 4 for one in (oracle.RIBBONS | oracle.LIGHTS) & set(game.field)}
    return rng.choice([one for one in legal if one // 4 in wanted and game.player] or legal)


def agree(game, rng):
    totals, carried = [0] * 3, (0, 0)
    while not game.is_over:
        plain = oracle.Round(game.record().deals[-1], game.rules.to_dict(), carried)
        while plain.player is not None:
            view = game.view(0)
            assert (game.player, game.pending, list(game.stock)) == (plain.player, plain.pending, plain.stock)
            assert game.phase.startswith(plain.phase) and game.legal_actions() == sorted(plain.legal())
            assert zones(game) == [plain.field, *plain.hands, *plain.captures]
            assert (view.multiplier, view.carried, [*view.teyaku]) == (
                plain.multiplier,
                plain.carried,
                plain.teyaku,
            )
            for seat in range(3):
                assert set(view.shown[seat]) == oracle.shown(plain.dealt[seat]) & plain.hands[seat]
                assert view.points[seat] == oracle.card_points(plain.captures[seat])
            game.step(action := choose(game, rng))
            plain.step(action)
        totals, carried = (
            [total + gain for total, gain in zip(totals, plain.scores, strict=True)],
            plain.carried,
        )
        assert list(game.scores) == totals and sum(game.scores) == 0
        assert game.is_over or game.dealer == plain.winner


@settings(max_examples=80)
@given(options, seeds)
def test_every_position_and_payment_agrees_with_the_oracle_and_settles_to_zero(changes, seed):
    agree(Game(GAME, changes, rounds=4, seed=seed), random.Random(seed))


RARE_HANDS = [0, 1, 2, 3, 12, 13, 14], [0, 1, 2, 12, 13, 14], [12, 13, 14, 0, 1, 4, 5], [1, 5, 9, 21, 33, 37]


@given(options, seeds, st.sampled_from(RARE_HANDS))
def test_so_do_rounds_with_rare_hands(changes, seed, hand):
    agree(dealt(GAME, [[], hand, []], seed=seed, dealer=seed % 3, **changes), random.Random(seed))


@settings(max_examples=300)
@given(st.sampled_from([range(48), range(8, 20), range(36, 48), sorted(oracle.CHAFF | {1, 5, 4, 0})]), seeds)
def test_any_hand_has_the_oracles_teyaku(cards, seed):
    hand = random.Random(seed).sample(cards, 7)
    assert hanafuda_env.yaku(GAME, hand, dealt=True).keys() == oracle.teyaku(hand)


@given(st.sets(st.integers(0, 47)), st.booleans(), options)
def test_any_captures_make_the_oracles_dekiyaku(cards, the_rest, changes):
    cards, rules = set(range(48)) - cards if the_rest else cards, hanafuda_env.rules(GAME, **changes)
    assert hanafuda_env.yaku(GAME, cards, rules) == oracle.dekiyaku(cards, rules.to_dict())


@numba.njit
def count_teyaku(counts):
    hand = 127
    while hand < 1 << 48:
        counts[-1] += 1
        teyaku = teyaku_of(hand)[0]
        while teyaku:
            counts[first(teyaku)] += 1
            teyaku = rest(teyaku)
        ripple = hand + (hand & -hand)  # to the next number with seven bits
        hand = ripple | (hand ^ ripple) >> (first(hand) + 2)


def test_teyaku_are_as_common_among_all_hands_as_published():
    count_teyaku(counts := np.zeros(len(TEYAKU) + 1, np.int64))
    found = dict(zip((*TEYAKU, "hands"), counts.tolist(), strict=True))
    found["two-triplets"] += found.pop("two-triplets-one-standing") + found.pop("two-standing-triplets")
    assert found == {
        "hands": 73_629_072,
        "triplet": 4_620_000,
        "standing-triplet": 1_716_000,
        "three-pairs": 1_710_720,
        "two-triplets": 42_240,
        "four-of-a-kind": 126_720,
        "triplet-and-two-pairs": 95_040,
        "one-two-four": 31_680,
        "four-three": 528,
        "red": 4_795_560,
        "one-ribbon": 2_664_090,
        "one-animal": 2_368_080,
        "one-light": 1_184_040,
        "empty-hand": 888_030,
    }
