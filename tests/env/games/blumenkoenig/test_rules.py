"""Each bonus, option and ruling of docs/games/blumenkoenig.md."""

from collections import Counter

import pytest
from scipy.stats import chisquare

import hanafuda_env
from hanafuda_env import Game, HanafudaError, View
from tests.env.games.blumenkoenig import oracle
from tests.support import DATA, play, play_out, positions

GAME = "blumenkoenig"
LIGHTS, RIBBONS = sorted(oracle.LIGHTS), [1, 5, 13, 17, 21, 25, 33, 42]


def dealt(hand, field, **options):
    """Seat 0 leads with these cards; the others come from the highest ids."""
    rest = [one for one in reversed(range(48)) if one not in {*hand, *field}]
    field = [*field, *rest[: 4 * (6 - len(field)) : 4]]
    rest = [one for one in rest if one not in field]
    hands = [[*hand, *rest[: 7 - len(hand)]], rest[-7:], rest[-14:-7]]
    deal = {"dealer": 0, "hands": hands, "field": field, "stock": rest[7 - len(hand) : -14]}
    return Game(GAME, options, rounds=1, deals=[deal])


@pytest.mark.parametrize(
    ("cards", "name", "points"),
    [
        ([21, 33, 37], "blue-ribbons", 10),
        ([1, 5, 9], "poetry-ribbons", 10),
        ([12, 13, 14, 15], "april", 10),
        ([28, 29, 30, 31], "august", 10),
        ([44, 45, 46, 47], "december", 10),
        ([20, 24, 36], "butterflies-boar-deer", 20),
        ([0, 4, 8], "crane-warbler-curtain", 20),
        (RIBBONS[:7], "seven-ribbons", 30),
        ([0, 8, 28, 44], "four-lights", 40),
        (LIGHTS, "five-lights", 50),
    ],
)
def test_a_bonus_pays_for_all_of_its_cards_and_not_for_fewer(cards, name, points):
    assert hanafuda_env.yaku(GAME, cards) == {name: points}
    assert not any(name in hanafuda_env.yaku(GAME, set(cards) - {one}) for one in cards)


def test_other_months_further_ribbons_and_four_lights_with_the_rain_man_pay_nothing():
    assert hanafuda_env.yaku(GAME, [16, 17, 18, 19]) == hanafuda_env.yaku(GAME, [0, 8, 28, 40]) == {}
    assert hanafuda_env.yaku(GAME, RIBBONS) == {"seven-ribbons": 30}


def test_five_lights_can_be_set_to_pay_the_forty_too():
    assert hanafuda_env.yaku(GAME, LIGHTS, {"five_lights_add": True}) == {
        "four-lights": 40,
        "five-lights": 50,
    }


def test_the_worked_example_scores_172():
    cards = [0, 4, 8, 28, 29, 30, 31, 44]
    assert oracle.card_points(cards) + sum(hanafuda_env.yaku(GAME, cards).values()) == 172


def test_a_house_bonus_can_be_added_and_another_removed():
    rules = {
        "yaku": {"april": False, "birds": {"cards": ["crane", "geese", "swallow"], "need": 2, "points": 7}}
    }
    assert hanafuda_env.yaku(GAME, [0, 29, 12, 13, 14, 15], rules) == {"birds": 7}
    with pytest.raises(HanafudaError, match="Unknown key 'after_koikoi'"):
        hanafuda_env.rules(GAME, yaku={"april": {"after_koikoi": 3}})


@pytest.mark.parametrize(
    ("players", "size", "plays"),
    [(3, 7, [14] * 3), (4, 5, [11, 11, 10, 10]), (5, 5, [9, 9, 8, 8, 8]), (6, 5, [7] * 6)],
)
def test_the_deal_and_each_seats_number_of_plays(players, size, plays):
    game = Game(GAME, players=players, rounds=1, seed=0)
    assert ({*map(len, game.hands)}, len(game.field), game.player) == ({size}, 6, game.dealer)
    order = [
        (event.seat - game.dealer) % players for event in play_out(game).events(0) if event.kind == "play"
    ]
    assert order == [turn % players for turn in range(42)]
    assert [order.count(seat) for seat in range(players)] == plays
    assert (game.field, sum(map(len, game.captures))) == ((), 48)


def test_the_most_card_points_lead_and_only_those_tied_draw_again():
    repeats = 0
    for seed in range(100):
        game = Game(GAME, players=5, seed=seed)
        draws, drawing = [event for event in game.events(0) if event.kind == "draw"], list(range(5))
        while draws:
            now, draws = draws[: len(drawing)], draws[len(drawing) :]
            assert [event.seat for event in now] == drawing and len({event.cards for event in now}) == len(
                now
            ) > 1
            most = max(oracle.card_points(event.cards) for event in now)
            drawing = [event.seat for event in now if oracle.card_points(event.cards) == most]
            repeats += bool(draws)
        assert drawing == [game.dealer]
    assert repeats > 20


def test_four_of_a_month_on_the_field_are_dealt_again():
    with pytest.raises(HanafudaError, match="four of a month on the field"):
        dealt([], [0, 1, 2, 3])
    batch = hanafuda_env.vector(GAME, 20_000, seed=0)
    field = batch.reset().observation[:, hanafuda_env.layout(GAME)["field"]]
    assert field.reshape(-1, 12, 4).sum(axis=2).max() == 3


@pytest.mark.parametrize(
    ("field", "actions", "taken", "left"),
    [
        ([], [0], (), [0]),
        ([1], [0], (0, 1), []),
        ([1, 2], [0, 2], (0, 2), [1]),
        ([1, 2, 3], [0], (0, 1, 2, 3), []),
    ],
)
def test_a_card_stays_or_takes_one_of_one_or_two_or_all_three_and_then_one_is_drawn(
    field, actions, taken, left
):
    game = dealt([0], field)
    top, *stock = game.stock
    play(game, *actions)
    assert (game.captures[0], [one for one in game.field if one < 4], game.player) == (taken, left, 1)
    assert top in game.hands[0] and list(game.stock) == stock
    assert [game.events(seat)[-1].cards for seat in range(3)] == [(top,), (), ()]


def test_a_tie_for_the_round_gives_the_lead_to_whoever_moved_earlier_and_a_tied_match_is_shared():
    found = set()
    for seed in range(300):
        game = Game(GAME, players=6, rounds=2, seed=seed)
        leader = game.dealer
        next(one for one in positions(game, seed) if one.round)
        tied = [seat for seat in range(6) if game.scores[seat] == max(game.scores)]
        if len(tied) > 1:
            assert game.dealer == min(tied, key=lambda seat: (seat - leader) % 6)
            assert list(play_out(Game(GAME, players=6, rounds=1, seed=seed), seed).winners) == tied
            found.add(game.dealer == tied[0])
    assert found == {True, False}


def test_a_capture_is_optional_unless_the_rules_compel_it():
    assert len(dealt([0, 4], [1, 8, 12, 16, 20, 24]).legal_actions()) == 7
    assert dealt([0, 4], [1, 8, 12, 16, 20, 24], must_capture=True).legal_actions() == [0]


def test_drawing_only_after_a_miss_skips_empty_hands_and_leaves_cards_to_nobody():
    assert len(play(dealt([0], [1], draw="after_miss"), 0).hands[0]) == 6
    assert len(play(dealt([0], [], draw="after_miss"), 0).hands[0]) == 7
    games = [
        play_out(Game(GAME, DATA / "blumenkoenig-options.toml", rounds=1, seed=seed)) for seed in range(20)
    ]
    assert all(not any(game.hands) for game in games)
    assert any(game.stock and sum(map(len, game.captures)) < 48 for game in games)


def test_under_must_capture_no_sampled_world_holds_a_match_that_a_seat_did_not_play():
    game = play(dealt([0, 4, 5, 6, 7, 1, 2], [8, 12, 16, 20, 24, 28], must_capture=True), 0)
    counts = Counter(
        sum(2 <= one // 4 <= 7 for one in game.view(1).sample(seed).hands[0]) for seed in range(300)
    )
    assert set(counts) == {0, 1}  # only the card that it has drawn since


@pytest.mark.parametrize("must_capture", [False, True])
def test_sampled_worlds_are_uniform_before_anything_is_known(must_capture):
    view = Game(GAME, {"must_capture": must_capture}, seed=0).view(0)
    worlds = [view.sample(seed) for seed in range(1500)]
    for cards in ([one for world in worlds for one in world.hands[2]], [world.stock[0] for world in worlds]):
        assert chisquare([cards.count(one) for one in view.unseen]).pvalue > 0.001


@pytest.mark.parametrize(
    ("rules", "players"), [("classic", 3), ("classic", 5), (DATA / "blumenkoenig-options.toml", 4)]
)
def test_a_position_from_its_cards_is_observed_as_the_one_that_was_played(rules, players):
    for game in positions(Game(GAME, rules, players, 2, seed=3)):
        if game.is_over:
            break
        view = game.view(game.player)
        names = "hand", "field", "captures", "pending", "seat", "round", "scores"
        names += ("hand_sizes", "dealer") * (rules != "classic")
        made = View.from_cards(GAME, rules, players, 2, **{name: getattr(view, name) for name in names})
        assert made.observation().tolist() == view.observation().tolist()
    assert play_out(made.sample(0)).is_over


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"captures": [[30], [], []]}, "pairs.*pampas grass plain 1"),
        ({"field": [0, 1, 2, 3, 4, 8]}, "No play leaves crane"),
        ({"pending": 30}, "pampas grass plain 1, needs two matches"),
        ({"hand": [40]}, "needs 7 cards here, not 1"),
        ({"field": [0]}, "6 to 47 cards"),
        ({"dealer": 1}, "only if seat 0 led"),
        ({"scores": [5, 0, 0]}, "score of seat 0"),
        ({"rules": {"draw": "after_miss"}}, "Give hand_sizes"),
        ({"calls": [0, 0, 0]}, "Choose from: hand_sizes"),
    ],
)
def test_an_impossible_position_names_its_fault(parts, message):
    with pytest.raises(HanafudaError, match=message):
        View.from_cards(GAME, **{"hand": range(40, 47), "field": range(0, 24, 4), **parts})


def test_a_player_count_or_option_that_it_lacks_gets_a_list_of_those_that_it_has():
    with pytest.raises(HanafudaError, match="Blumenkönig is for 3, 4, 5 or 6 players, not 2"):
        Game("Blumenkönig", players=2)
    with pytest.raises(HanafudaError, match="Choose from: rounds, draw, must_capture, five_lights_add, yaku"):
        hanafuda_env.rules(GAME, double_from=7)
    with pytest.raises(HanafudaError, match="'always' or 'after_miss'"):
        hanafuda_env.rules(GAME, draw="never")
    with pytest.raises(HanafudaError, match="Choose from: classic"):
        Game(GAME, "japan")
