import random

from hypothesis import given, settings
from hypothesis import strategies as st

import hanafuda_env
from hanafuda_env import Game
from tests.env.games.fishing.support import dealt, zones
from tests.env.games.sakura import oracle

SWITCHES = (
    *("play_out_stock", "redeal_whole_month", "remove_dealt_gaji", "wild_from_stock"),
    *("claim_takes_all", "automatic_hiki", "count_wins"),
)
options = st.just({}) | st.fixed_dictionaries(dict.fromkeys(SWITCHES, st.booleans()))
seatings = st.sampled_from([*((players, 1) for players in range(2, 8)), (4, 2), (6, 2), (6, 3)])
seeds = st.integers(0, 2**32)


def agree(game, rng, opening=()):
    totals, opening = [0] * game.players, list(opening)
    while not game.is_over:
        plain = oracle.Round(game.record().deals[-1], game.rules)
        while plain.player is not None:
            view, legal = game.view(0), game.legal_actions()
            assert (game.player, game.phase, game.pending) == (plain.player, plain.phase, plain.pending)
            assert (legal, list(game.stock)) == (sorted(plain.legal), plain.stock)
            assert zones(game) == [plain.field, *plain.hands, *plain.captures]
            assert (view.claimant, set(view.claim), set(view.aside)) == (
                plain.claimant,
                plain.claim,
                plain.aside,
            )
            assert list(view.points[: game.sides]) == [*map(oracle.card_points, plain.piles())]
            game.step(action := opening.pop(0) if opening else rng.choice(legal))
            plain.step(action)
        totals = [total + gain for total, gain in zip(totals, plain.gains(), strict=True)]
        assert list(game.scores) == totals
        assert game.is_over or game.dealer == plain.next_dealer()


@settings(max_examples=120)
@given(options, seatings, seeds)
def test_every_position_and_score_agrees_with_the_oracle(changes, seating, seed):
    agree(Game("sakura", changes | {"side_size": seating[1]}, seating[0], 3, seed), random.Random(seed))


@given(options, seatings, seeds, st.integers(1, 3))
def test_so_does_a_round_that_opens_with_a_block(changes, seating, seed, lying):
    hands = [[oracle.GAJI], *[()] * (seating[0] - 1)]
    hands[1 + seed % (seating[0] - 1)] = range(lying, 4)
    game = dealt("sakura", hands, range(lying), seed=seed, rounds=1, side_size=seating[1], **changes)
    agree(game, random.Random(seed), [oracle.GAJI, 0])


@given(st.sets(st.integers(0, 47)), st.booleans())
def test_any_captures_make_the_oracles_yaku(cards, the_rest):
    cards = set(range(48)) - cards if the_rest else cards
    assert hanafuda_env.yaku("sakura", cards) == oracle.yaku(cards)
