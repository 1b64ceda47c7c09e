"""The worked examples, teyaku and endings of docs/games/hachihachi.md."""

import pytest
from scipy.stats import chisquare

import hanafuda_env
from hanafuda_env import Game, HanafudaError, View
from tests.env.games.fishing.support import dealt, ending
from tests.env.games.hachihachi import oracle
from tests.env.games.hachihachi.oracle import CANCEL, CRANE, MOON, PHOENIX, RAIN_MAN, SHOUBU
from tests.support import play, play_out

GAME = "hachihachi"
POETRY, BLUE, FOUR_LIGHTS = [1, 2, 5, 6, 9, 10], [21, 22, 33, 34, 37, 38], [0, 3, 8, 11, 28, 30, 44, 46]

# A hand with each teyaku and no other; its kan; and the cards that it does not show.
HANDS = {
    "triplet": ([0, 1, 2, 4, 5, 8, 12], 2, [4, 5, 8, 12]),
    "standing-triplet": ([45, 46, 47, 0, 4, 8, 12], 3, [0, 4, 8, 12]),
    "two-triplets": ([0, 1, 2, 44, 45, 46, 4], 6, [4]),
    "two-triplets-one-standing": ([0, 1, 2, 12, 13, 14, 4], 7, [4]),
    "two-standing-triplets": ([16, 17, 18, 24, 26, 27, 4], 8, [4]),
    "triplet-and-two-pairs": ([12, 13, 14, 0, 1, 4, 5], 7, []),
    "three-pairs": ([0, 1, 4, 5, 8, 9, 12], 4, [12]),
    "four-of-a-kind": ([0, 1, 2, 3, 4, 8, 12], 6, [4, 8, 12]),
    "one-two-four": ([0, 1, 2, 3, 4, 5, 8], 8, []),
    "four-three": ([0, 1, 2, 3, 12, 13, 14], 20, []),
    "red": ([1, 21, 6, 10, 14, 18, 40], 2, [1, 21]),
    "one-ribbon": ([1, 42, 6, 10, 14, 18, 22], 3, [1]),
    "one-animal": ([32, 41, 6, 10, 14, 18, 22], 3, [32]),
    "empty-hand": ([2, 40, 41, 10, 14, 18, 22], 4, []),
    "one-light": ([44, 40, 6, 10, 14, 18, 22], 4, [44]),
}


def played_out(owners, **parts):
    """The round after seat 2 has played its last card. `owners` has the seat that ends with each card."""
    digits = owners.replace(" ", "")
    piles = [[card for card in range(48) if int(digits[card]) == seat] for seat in range(3)]
    last, piles[2] = [*piles[2][:2], *piles[2][-2:]], piles[2][2:-2]
    view = View.from_cards(GAME, hand=last[:1], field=last[1:3], captures=piles, seat=2, **parts)
    return play(view.sample(0), last[0])


def midway(captures, seat=0, phase="play"):
    turn = sum(map(len, captures)) // 2 - (phase == "decide")
    hand = [12, 13, 16, 17, 24, 25, 40][: 7 - turn // 3 - (phase == "decide")]
    parts = {"hand": hand, "field": [14, 18, 26, 41, 42, 47], "captures": captures, "seat": seat}
    return View.from_cards(GAME, phase=phase, **parts).sample(0)


def test_worked_example_1_multipliers_are_carried_over():
    lights = [RAIN_MAN, PHOENIX, CRANE], [], [MOON], [], []
    deals = [dealt(GAME, [[], [], []], field).record().deals[0] for field in lights]
    game = Game(GAME, rounds=5, deals=[{**deal, "dealer": None} for deal in deals], seed=0)
    events = play_out(game).events(0)
    assert [event.points for event in events if event.kind == "multiplier"] == [4, 4, 2, 2, 1]


def test_worked_example_2_teyaku_card_points_diving_and_escape():
    hands = [21, 6, 30, 24, 36, 35, 16], [13, 14, 15, 40, 41, 2, 10], [23, 0, 34, 18, 25, 43, 47]
    stock = 33, 38, 17, 44, 45, 42, 8, 32, 31, 39, 7, 26, 5, 22, 37, 29, 12, 27, 46, 3, 9
    game = dealt(GAME, hands, [MOON, 11, 1, 19, 20, 4], stock, rounds=1)
    assert game.view(0).teyaku == ({}, {"standing-triplet": 3, "one-ribbon": 3}, {})
    play(game, 16, 41, 43, 30, 13, 0, 36, 14, 47, 24, 10, 34, 21, 40, 25, 35, 2, 23, 6, 15, 18)
    assert (game.view(0).points, game.scores) == ((100, 91, 73), (-168, 390, -222))
    assert ending(game) == ("card points", 0)


def test_worked_example_3_after_a_sage():
    assert play(midway([POETRY, [], []]), CANCEL).scores == (84, -42, -42)
    assert play(midway([POETRY + FOUR_LIGHTS, [], []], 0, "decide"), SHOUBU).scores == (408, -204, -204)
    assert play(midway([POETRY, [], BLUE], 2, "decide"), SHOUBU).scores == (-168, 0, 168)


def test_worked_example_4_two_sages_run_out():
    game = played_out("1001 0000 1001 2121 2020 1111 0101 1111 1100 2222 2002 1111", multiplier=2)
    assert (game.scores, ending(game)) == ((48, 156, -204), ("sage ran out", 0))


@pytest.mark.parametrize(
    ("owners", "multiplier", "name", "scores"),
    [
        (
            "1221 2002 2222 0000 1100 1212 1001 2112 1111 0220 0202 0011",
            4,
            "all eighty-eight",
            (960, -480, -480),
        ),
        (
            "2112 2211 0220 2222 2222 0011 2222 2112 0022 2222 2222 1212",
            1,
            "double eighty-eight",
            (-156, -156, 312),
        ),
        (
            "2020 1111 1111 1111 2200 2211 0101 1111 2211 1122 2112 2112",
            1,
            "sixteen chaff",
            (-168, 336, -168),
        ),
    ],
)
def test_worked_example_5_special_cases(owners, multiplier, name, scores):
    game = played_out(owners, multiplier=multiplier)
    assert (game.scores, ending(game)) == (scores, (name, scores.index(max(scores))))


@pytest.mark.parametrize("hand", [[8], [8, 12]])
def test_the_forced_stop_comes_with_the_empty_hand_and_not_with_the_empty_stock(hand):
    """Seat 0 completes the poetry ribbons on its seventh turn or its sixth, while the stock has cards."""
    field = [9, 13, 16, 17] if len(hand) == 1 else [9, 13, 16, 20]
    captures = [1, 2, 5, 6], [0, 3, 4, 7, *range(36, 48)], range(18 if len(hand) == 1 else 24, 36)
    game = play(View.from_cards(GAME, rounds=1, hand=hand, field=field, captures=captures).sample(0), 8)
    while game.phase.startswith("pick"):
        game.step(game.legal_actions()[0])
    assert game.stock and game.view(0).yaku[0] == {"poetry-ribbons": 7}
    assert (game.phase, game.scores) == (
        ("over", (168, -84, -84)) if len(hand) == 1 else ("decide", (0, 0, 0))
    )


@pytest.mark.parametrize("name", HANDS)
def test_a_teyaku_shows_its_cards_and_every_world_declares_the_same(name):
    hand, kan, hidden = HANDS[name]
    assert hanafuda_env.yaku(GAME, hand, dealt=True) == {name: kan}
    game = dealt(GAME, [[], hand, []])
    view = game.view(0)
    assert set(view.shown[1]) == set(hand) - set(hidden)
    for world in map(view.sample, range(40)):
        assert [oracle.teyaku(own) for own in world.hands] == [set(own) for own in view.teyaku]
        assert [oracle.shown(own) for own in world.hands] == [*map(set, view.shown)]


@pytest.mark.parametrize("seed", range(6))
def test_later_worlds_contradict_no_teyaku_made_or_not_made(seed):
    game = Game(GAME, rounds=1, seed=seed)
    deal = game.record().deals[0]["hands"]
    while game.view(0).turn < 2 + 2 * seed:
        game.step(game.legal_actions()[0])
    played = [set(deal[seat]) - set(game.hands[seat]) for seat in range(3)]
    for world in map(game.view(0).sample, range(100)):
        hands = [played[seat] | set(world.hands[seat]) for seat in range(3)]
        assert [*map(oracle.teyaku, hands)] == [*map(oracle.teyaku, deal)]


def test_the_hidden_animal_of_a_teyaku_is_equally_likely_any_unseen_one():
    hands = [0, 8, 28, 1, 5, 9, 13], HANDS["one-animal"][0], [44, 21, 33, 37, 17, 25, 40]
    view = dealt(GAME, hands, [2, 7, 11, 15, 19, 23]).view(0)
    animals = [one for one in view.unseen if one in oracle.ANIMALS]
    drawn = [one for seed in range(700) for one in view.sample(seed).hands[1] if one in animals]
    assert len(drawn) == 700 and chisquare([drawn.count(one) for one in animals]).pvalue > 0.001


def test_four_three_is_played_unless_the_option_wins_with_it():
    hands = [[], HANDS["four-three"][0], []]
    assert dealt(GAME, hands).phase == "play"
    game = play(dealt(GAME, hands, four_three_wins=True), SHOUBU)
    assert (game.scores, game.dealer) == ((-240, 480, -240), 1)


def test_teyaku_are_judged_on_seven_cards_and_a_kan_is_even():
    with pytest.raises(HanafudaError, match="dealt hand"):
        hanafuda_env.yaku(GAME, [0, 1, 2], dealt=True)
    with pytest.raises(HanafudaError, match="kan"):
        hanafuda_env.rules(GAME, kan=11)


RICH_HAND = ["crane", "curtain", "moon", "phoenix", "boar", "deer", "butterflies"]
RICH_FIELD = ["warbler", "cuckoo", "bridge", "sake cup", "pine ribbon", "maple plain 1"]


def test_a_position_in_which_another_seat_must_hold_a_teyaku_is_refused():
    with pytest.raises(HanafudaError, match="another seat must hold a teyaku"):
        View.from_cards(GAME, hand=RICH_HAND, field=RICH_FIELD)


def test_a_position_with_one_animal_left_for_each_other_seat_gets_worlds_that_share_them_out():
    view = View.from_cards(GAME, hand=RICH_HAND, field=["plum ribbon", *RICH_FIELD[1:]])
    for world in map(view.sample, range(20)):
        assert [len({4, 29}.intersection(hand)) for hand in world.hands] == [0, 1, 1]


def test_sampling_ends_even_where_no_world_fits():
    view = View.from_cards(GAME, hand=RICH_HAND, field=["plum ribbon", *RICH_FIELD[1:]])
    states = view.states.copy()
    states["field"] ^= 1 << 4 | 1 << 5  # the warbler for the plum ribbon
    world = type(view)(view.setup, states.tobytes(), 0, b"").sample(0)
    assert sorted([*world.field, *world.stock, *sum(world.hands, ())]) == list(range(48))
