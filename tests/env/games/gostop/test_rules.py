"""The worked examples, special events and rulings of docs/games/gostop.md."""

import itertools
import random

import pytest

import hanafuda_env
from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.core.narrator import Tally
from hanafuda_env.core.registry import find_game
from tests.env.games.fishing.support import dealt, ending, told, whole_months
from tests.env.games.gostop import oracle
from tests.env.games.gostop.oracle import CUP, DECLARE, EMPTY_TURN, GO, STOP
from tests.support import play, play_out

GAME = "gostop"
GODORI, SEVEN_ANIMALS = [4, 12, 29], [4, 12, 29, 16, 20, 24, CUP]


def stopped(*piles, **parts):
    """The payments if seat 0 stops."""
    return play(deciding(*piles, **parts).sample(0), STOP).scores


def deciding(*piles, options=None, **parts):
    """Seat 0 may stop. A pile is (cards, single junk); seat 1 gets what makes up the pairs."""
    for rng in map(random.Random, itertools.count()):
        singles = rng.sample(sorted(oracle.SINGLES), len(oracle.SINGLES))
        captures = [[*cards, *(singles.pop() for _ in range(junk))] for cards, junk in piles]
        for month in range(12):
            own = oracle.of_month(month, itertools.chain(*captures))
            captures[1] += sorted(oracle.of_month(month, oracle.ANIMALS | oracle.RIBBONS) - own - {CUP})[
                : len(own) % 2
            ]
        taken = set(itertools.chain(*captures))
        if all(len(oracle.of_month(month, taken)) % 2 == 0 for month in range(12)):
            break
    players = len(piles)
    turn = (len(taken) - {2: 8, 3: 6}[players] - 2) // 2
    rest = sorted(set(range(48)) - taken, key=lambda one: one % 4)
    hand = rest[: {2: 10, 3: 7}[players] - turn // players - 1]
    return View.from_cards(
        GAME, options, players, hand=hand, field=[], captures=captures, phase="decide", **parts
    )


def turning(card, hand, field, captures, seat=0, options=None, **parts):
    """A position whose stock begins with `card`. The hand is filled from months that nothing else names."""
    players = len(captures)
    shown = [*field, *itertools.chain(*captures)]
    turn = (len(shown) - {2: 8, 3: 6}[players]) // 2
    months = {one // 4 for one in (card, *hand, *shown)}
    rest = sorted((one for one in range(48) if one // 4 not in months), key=lambda one: one % 4)
    hand = [*hand, *rest][: {2: 10, 3: 7}[players] - turn // players]
    view = View.from_cards(
        GAME, options, players, hand=hand, field=field, captures=captures, seat=seat, **parts
    )
    return next(world for world in map(view.sample, range(2000)) if world.stock[0] == card)


def test_worked_example_1_seven_points_and_go_bak():
    piles = ([0, 8, 28, 1, 5, 9, 13, 21], 6), ([44], 4)
    assert stopped(*piles) == (7, -7)
    assert stopped(*piles, goes=[0, 1], needs=[7, 8]) == (14, -14)


def test_worked_example_2_a_go_a_shake_pi_bak_and_gwang_bak():
    piles = ([40, 0, 28, *GODORI], 11), ([], 7)
    assert stopped(*piles, goes=[1, 0], needs=[8, 7], doublings=[1, 0]) == (80, -80)


@pytest.mark.parametrize(("junk", "paid"), [(8, 16), (7, 18)])
def test_worked_example_3_the_cup_takes_the_role_that_collects_more(junk, paid):
    assert stopped((SEVEN_ANIMALS, 9), ([44], junk)) == (paid, -paid)


def test_worked_example_4_three_goes_a_carry_and_a_cup_that_saves_a_loser():
    piles = ([21, 33, 37], 12), ([0], 5), ([8, CUP], 4)
    assert stopped(*piles, goes=[3, 0, 0], needs=[6, 3, 3], carry=2) == (108, -72, -36)


def test_worked_example_5_the_go_caller_pays_for_both():
    piles = ([0, 8, 28, 44], 4), ([40], 4), ([], 4)
    assert stopped(*piles, goes=[0, 1, 0], needs=[3, 4, 3], doublings=[1, 0, 0]) == (24, -24, 0)


@pytest.mark.parametrize(("goes", "paid", "without"), [(1, 8, 8), (2, 9, 9), (3, 20, 18), (5, 96, 72)])
def test_each_go_adds_a_point_and_from_the_third_on_doubles(goes, paid, without):
    piles, parts = (([0, 8, 28, 1, 5, 9, 13, 21], 9), ([44], 8)), {"goes": [goes, 0], "needs": [7, 7]}
    assert stopped(*piles, **parts)[0] == paid
    assert stopped(*piles, options={"late_goes_add": False}, **parts)[0] == without


@pytest.mark.parametrize(("goes", "paid"), [(1, 8), (2, 9), (3, 14), (4, 28)])
def test_where_the_third_go_drops_the_points_goes_only_double(goes, paid):
    piles, options = (([0, 8, 28, 1, 5, 9, 13, 21], 9), ([44], 8)), {"third_go_drops_points": True}
    assert stopped(*piles, options=options, goes=[goes, 0], needs=[7, 7]) == (paid, -paid)


@pytest.mark.parametrize(
    ("gobak", "scores", "lines"),
    [
        ("both", (312, -312, 0), [104, 104, 208, 312]),
        ("double", (416, -208, -208), [104, 208, 104, 208]),
        ("double and both", (416, -416, 0), [104, 208, 104, 208, 416]),
    ],
)
def test_a_go_bak_of_three_doubles_the_callers_share_or_adds_the_others(gobak, scores, lines):
    piles = ([0, 8, 28, *GODORI], 8), ([44], 7), ([45], 7)
    view = deciding(
        *piles, options={"gobak_of_three": gobak}, rounds=1, goes=[5, 1, 0], needs=[8, 4, 3], callers=[1, 0]
    )
    game = play(view.sample(0), STOP)
    tallies = find_game(GAME).narrator.scoring(game.view(0), "ABC").tallies
    assert game.scores == scores
    assert [tally.points for tally in tallies] == [3, 5, 8, 104, *lines]


def test_a_loser_without_junk_escapes_pi_bak():
    piles = ([0, 8, 28], 13), ([44], 0)
    assert (stopped(*piles)[0], stopped(*piles, options={"pibak_at_zero": True})[0]) == (7, 14)


@pytest.mark.parametrize(
    ("cards", "rows"),
    [
        ([0, 8, 40], {"rainy-three-lights": 2}),
        ([0, 8, 44], {"three-lights": 3}),
        ([0, 8, 28, 40], {"four-lights": 4}),
        ([0, 8, 28, 40, 44], {"five-lights": 15}),
        (SEVEN_ANIMALS, {"godori": 5, "animals": 3}),
        ([13, 17, 25, 42, 1], {"grass-ribbons": 3, "ribbons": 1}),
        ([2, 3, 6, 7, 10, 43, 45, CUP], {"junk": 2}),
        ([13, 17, 42, 2, 3, 6, 7, 10, 43, 45], {}),
    ],
)
def test_the_rows_of_the_card_score(cards, rows):
    assert hanafuda_env.yaku(GAME, cards) == rows


@pytest.mark.parametrize(("players", "seat"), [(2, 0), (2, 1), (3, 0), (3, 1), (3, 2)])
def test_ttadak_steals_junk_from_every_opponent_whichever_seat_makes_it(players, seat):
    captures = [[6, 7], [10, 11], [14, 15]][:players]
    game = play(turning(3, [0], [1, 2, 44, 45], captures, seat), 0)
    assert told(game, "ttadak") == [("ttadak", seat, 1)]
    stolen = [pile[0] for other, pile in enumerate(captures) if other != seat]
    assert set(game.captures[seat]) == {0, 1, 2, 3, *captures[seat], *stolen}


def test_a_bomb_that_sweeps_steals_twice_singles_before_doubles_and_never_the_cup():
    game = play(turning(9, [0, 1, 2], [3, 8], [[], [42, 43, 46, 47], [CUP, 34]]), DECLARE)
    assert told(game, "bomb", "sweep") == [("bomb", 0, 1), ("sweep", 0, 1)]
    assert game.captures[1:] == ((42, 43), (CUP,))
    assert (game.view(1).empty_turns[0], game.view(1).doublings[0]) == (2, 1)


def test_a_jjok_takes_a_double_junk_if_there_is_no_single():
    game = play(turning(1, [0], [8, 12, 16, 20], [[4, 5], [42, 43]]), 0)
    assert told(game, "jjok") == [("jjok", 0, 1)] and game.captures == ((0, 1, 4, 5, 43), (42,))


def test_a_first_turn_ppeok_is_paid_at_once_and_its_owners_stack_steals_twice():
    game = play(dealt(GAME, [[0, 3], [4]], [1], [2, 8, 12]), 0)
    assert (game.scores, game.captures[0], game.view(1).stacks[0]) == ((7, -7), (), (0, 1, 2))
    assert told(play(game, 4, 3), "stack") == [("stack", 0, 2)]


def test_the_settlement_lists_a_side_payment():
    view = play_out(play(dealt(GAME, [[0], []], [1], [2], rounds=1), 0)).view(0)
    first = find_game(GAME).narrator.scoring(view, ["Ann", "Ben"]).tallies[0]
    assert first == Tally("Ann: side payment, from each", 7)


def test_a_third_ppeok_is_a_flat_win_times_the_carry():
    position = turning(2, [0], [1, 8, 12, 16, 20, 24], [[4, 5], [6, 7], [44, 45]], ppeoks=[2, 0, 0], carry=4)
    assert ending(game := play(position, 0)) == ("three ppeoks", 0) and game.scores == (24, -12, -12)


def test_the_played_card_picks_with_the_turned_one_in_sight_unless_the_option_says_before():
    for before, flipped in ((False, 8), (True, None)):
        game = play(dealt(GAME, [[0], []], [1, 2], [8], pick_before_turning=before), 0)
        assert (game.legal_actions(), game.view(0).flipped) == ([1, 2], flipped)
        assert (8 in game.view(0).unseen) == before


def test_an_empty_turn_plays_no_card_and_turns_the_stock():
    game = play(dealt(GAME, [[0, 1, 2], [4]], [3], [8, 12, 16]), DECLARE, 4)
    hand = game.hands[0]
    assert play(game, EMPTY_TURN).hands[0] == hand and 16 in game.field


def test_shaken_cards_stay_known_in_the_view_and_in_every_world():
    game = play(dealt(GAME, [[0, 1, 2], []], stock=[8]), DECLARE)
    assert game.legal_actions() == [0, 1, 2]
    view = play(game, 1).view(1)
    assert view.shown[0] == (0, 2) and all({0, 2} <= set(view.sample(seed).hands[0]) for seed in range(50))


def test_the_earliest_chongtong_wins_and_the_later_one_stays_hidden():
    game = dealt(GAME, [[0, 1, 2, 3], [], [4, 5, 6, 7]], dealer=1)
    assert (game.player, game.legal_actions(), game.view(1).shown) == (2, [STOP], ((), (), (4, 5, 6, 7)))
    assert play(game, STOP).scores == (-3, -3, 6) and game.dealer == 2


@pytest.mark.parametrize("players", [2, 3])
def test_no_world_holds_a_chongtong_that_was_not_declared(players):
    game = dealt(GAME, [[0], *[()] * (players - 1)], stock=[8])
    view = play(game, 0).view(1)
    for world in map(view.sample, range(1500)):
        assert not any(map(whole_months, ([0, *world.hands[0]], *world.hands[1:])))


def test_nagari_doubles_the_carry_up_to_its_cap_and_the_dealer_stays():
    game, seen = Game(GAME, {"threshold": 200, "side_payments": "none"}, rounds=5, seed=3), []
    while not game.is_over:
        seen.append((game.round, game.view(0).carry, game.dealer))
        game.step(game.legal_actions()[0])
    assert sorted(set(seen)) == [(number, carry, seen[0][2]) for number, carry in enumerate([1, 2, 4, 8, 8])]
    assert game.scores == (0, 0)


def test_a_match_to_a_target_ends_with_the_round_that_reaches_it():
    game = play_out(Game(GAME, {"target_score": 50}, rounds=500, seed=1))
    last = [points for _, _, points in told(game, "score")[-2:]]
    assert max(game.scores) >= 50 > max(score - gain for score, gain in zip(game.scores, last, strict=True))


def test_a_whole_month_on_the_field_is_refused_as_a_set_deal():
    with pytest.raises(HanafudaError, match="four of a month on the field"):
        dealt(GAME, [[], []], [0, 1, 2, 3])


def test_go_cannot_be_called_without_the_score():
    with pytest.raises(HanafudaError, match="Illegal action 49"):
        play(dealt(GAME, [[], []]), GO)
