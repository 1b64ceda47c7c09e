"""The worked examples, the gaji, hiki and the sides of docs/games/sakura.md."""

import contextlib
import random

import pytest

import hanafuda_env
from hanafuda_env import Game, HanafudaError, View
from tests.env.games.fishing.support import dealt, ending, told
from tests.env.games.sakura import oracle
from tests.env.games.sakura.oracle import GAJI, HIKI
from tests.support import play, play_out, positions

GAME = "sakura"
MOON, DEER = 28, 36
COUNTING = oracle.BRIGHTS | oracle.RIBBONS | oracle.ANIMALS


def ended_with(piles, rules=None):
    """A round whose last turn leaves each seat with just these of the cards that count."""
    players, named = len(piles), {one for pile in piles for one in pile}
    face_up = 38 if players == 2 else 46
    for rng in map(random.Random, range(5000)):
        captures = [list(pile) for pile in piles]
        for cards in map(oracle.month, range(12)):
            plains, odd = sorted(cards - COUNTING), len(cards & named) % 2
            captures[0] += rng.sample(plains, rng.choice(range(odd, len(plains) + 1, 2)))
        rest = sorted(set(range(48)).difference(*captures), key=lambda _: rng.random())
        field = rest[1 : max(0, 1 + face_up - sum(map(len, captures)))]
        with contextlib.suppress(HanafudaError):
            parts = {"hand": rest[:1], "field": field, "captures": captures, "seat": players - 1}
            game = play_out(View.from_cards(GAME, rules, players, rounds=1, **parts).sample(0))
            if [set(pile) & COUNTING for pile in game.captures] == [*map(set, piles)]:
                return game
    raise AssertionError("No round ends so.")


def test_worked_example_1_a_card_serves_in_two_yaku():
    assert ended_with([[0, 8, 28, 4, 32, 13], [21, 33, 37, 44, 45, 40]]).scores == (30, -35)


def test_worked_example_2_the_fewest_card_points_win():
    piles = [8, 28, 44, 32, 1, 5, 45], [13, 17, 25, 12, 16, 24, 29, 36], [0, 4, 20, 40, 9, 42, 21, 33, 37]
    game = ended_with(piles)
    assert (game.scores, game.winners) == ((-105, -45, -115), (1,))


def test_worked_example_3_partners_make_a_yaku_together_and_the_others_lose_50_once():
    first, third = [24, 29, 0, 8, 1], [36, 21, 13, 44, 41]
    others = sorted(COUNTING.difference(first, third))
    game = ended_with([first, others[:7], third, others[7:]], "pairs")
    assert (game.scores, game.winners) == ((110, 80, 110, 80), (0, 2))


def test_worked_example_4_a_block_and_then_a_claim():
    game = dealt(GAME, [[GAJI], [29, 30, 31]], [MOON, DEER, 18], [37], rounds=1)
    play(game, GAJI, MOON)
    assert (game.player, game.phase, game.view(0).points) == (0, "wild_hand", (0, 25))
    assert play(game, DEER).view(0).points == (5, 25) and game.view(1).claim == (36, 37, 38, 39)

    def sparing_october(game, rng):
        return rng.choice([one for one in game.legal_actions() if one // 4 != 9] or game.legal_actions())

    ends = (play_out(game.view(0).sample(seed), seed, sparing_october) for seed in range(50))
    claimed = next(end for end in ends if told(end, "claimed"))
    assert 37 in claimed.captures[0] and told(claimed, "claimed")[0][1] == 0


@pytest.mark.parametrize("players", range(2, 8))
def test_after_the_gaji_captures_the_stock_card_is_still_turned_and_play_goes_on(players):
    game = dealt(GAME, [[GAJI], *[()] * (players - 1)], [MOON, 29], [0, 30])
    stock = game.stock
    play(game, GAJI, MOON)
    assert (game.captures[0], game.stock, game.player, game.phase) == ((MOON, GAJI), stock[1:], 1, "play")
    assert {0, 29} <= set(game.field)


def test_a_turned_gaji_is_wild_and_ends_the_turn():
    game = play(dealt(GAME, [[0], []], [MOON], [GAJI, 29]), 0)
    assert (game.phase, game.legal_actions()) == ("wild_stock", list(game.field))
    assert (play(game, MOON).player, game.stock[0]) == (1, 29)
    assert GAJI in play(dealt(GAME, [[0], []], [MOON], [GAJI], wild_from_stock=False), 0).field


def test_the_gaji_on_november_is_an_ordinary_match():
    game = play(dealt(GAME, [[GAJI], []], [40, 41, 42], [0]), GAJI, 41)
    assert (game.captures[0], game.view(0).claim) == ((40, 41, 42, GAJI), ())


def test_the_gajis_targets_do_not_tell_of_a_block():
    open_, blocked = (
        play(dealt(GAME, [[GAJI], held], [MOON, 0, 4, 8, 12, 16, 20, 24], stock), GAJI)
        for held, stock in (([], [29, 30, 31]), ([29, 30, 31], []))
    )
    assert open_.legal_actions() == blocked.legal_actions() == [0, 4, 8, 12, 16, 20, 24, MOON]


def test_a_partner_blocks_too():
    game = play(dealt(GAME, [[GAJI], [], [29, 30, 31], []], [MOON], side_size=2), GAJI, MOON)
    assert told(game, "block") == [("block", 2, 0)] and game.view(1).points == (25, 0, 25, 0)


def test_no_world_holds_a_block_that_was_not_made():
    view = play(dealt(GAME, [[GAJI], [], []], [MOON, 29, 30], [0, 31]), GAJI, MOON).view(0)
    assert all(31 in view.sample(seed).stock for seed in range(100))


def test_a_hiki_takes_the_month_and_the_round_keeps_its_turns():
    game = play(dealt(GAME, [[0, 1, 2, 3, 4, 5], []], [6, 7], [8], rounds=1), HIKI)
    assert game.captures[0] == (0, 1, 2, 3)
    assert len(told(play_out(game), "turn")) == 16 and len(game.stock) == 8


def test_a_whole_month_on_the_field_goes_to_the_dealer_without_a_turn():
    game = dealt(GAME, [[], []], [0, 1, 2, 3], dealer=1)
    assert (game.captures, len(game.field), game.player) == (((), (0, 1, 2, 3)), 4, 1)
    with pytest.raises(HanafudaError, match="four of a month"):
        dealt(GAME, [[], []], [0, 1, 2, 3], redeal_whole_month=True)


@pytest.mark.parametrize(
    ("players", "sizes"),
    [(2, (8, 8, 24)), (3, (7, 6, 21)), (4, (5, 8, 20)), (5, (4, 8, 20)), (6, (3, 12, 18)), (7, (3, 6, 21))],
)
def test_the_deal_by_the_number_of_players(players, sizes):
    deal = Game(GAME, players=players, seed=0).record().deals[0]
    assert (len(deal["hands"][-1]), len(deal["field"]), len(deal["stock"])) == sizes


def test_counting_wins_gives_two_for_a_lead_of_50():
    game = ended_with([[0, 8, 28, 4, 32, 13], [21, 33, 37, 44, 45, 40]], {"count_wins": True})
    assert game.scores == (2, 0) and ending(game) == ("played out", 0)


@pytest.mark.parametrize(("rules", "players"), [("pairs", 4), ("pairs", 6), ("trios", 6)])
def test_partners_share_their_score_and_reward_but_not_their_hands(rules, players):
    for game in positions(Game(GAME, rules, players, 2, seed=1)):
        assert game.scores == game.scores[: game.sides] * (players // game.sides)
        assert set(game.hands[game.sides]) <= set(game.view(0).unseen)
    env, paid = hanafuda_env.env(GAME, rules=rules, players=players, rounds=1), {}
    env.reset(seed=1)
    for agent in env.agent_iter():
        observation, paid[agent], done, _, _ = env.last()
        env.step(None if done else observation["action_mask"].argmax())
    rewards = [paid[agent] for agent in env.possible_agents]
    assert rewards == rewards[: game.sides] * (players // game.sides) and max(rewards) > 0


@pytest.mark.parametrize(("rules", "players"), [("pairs", 2), ("pairs", 5), ("trios", 3), ("trios", 4)])
def test_sides_that_do_not_fill_the_table_are_refused(rules, players):
    with pytest.raises(HanafudaError, match="sides"):
        Game(GAME, rules, players)
