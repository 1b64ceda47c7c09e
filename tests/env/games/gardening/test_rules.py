"""Each rule, effect and ruling of docs/games/gardening.md."""

import dataclasses
from collections import Counter

import numpy as np
import pytest

import hanafuda_env
from hanafuda_env import Game, HanafudaError, View, card
from tests.env.games.gardening.support import END, NEXT, PLANT, SECOND, position, reachable_plantings
from tests.support import at_random, play, play_out, positions

RED, BLUE, POETRY = "bush clover ribbon", "peony ribbon", "pine ribbon"
APRIL, MAY, NOVEMBER = [12, 13, 14, 15], [16, 17, 18, 19], [40, 41, 42, 43]


def zones(game):
    return game.view(0).gardens, game.view(0).shelves


def kinds(game):
    return [event.kind for event in game.events(0)]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_each_gets_five_cards_and_a_random_first_player_draws(players):
    games = [Game("gardening", players=players, seed=seed) for seed in range(60)]
    assert {game.dealer for game in games} == set(range(players))
    for game in games:
        assert [*map(len, game.hands)] == [
            5 + (seat == game.player == game.dealer) for seat in range(players)
        ]
        assert (game.field, len(game.stock)) == ((), 47 - 5 * players)


@pytest.mark.parametrize(
    ("hand", "garden", "plantings"),
    [
        ([17, 18], [], []),
        ([17, 18, 19], [], [{17, 18, 19}]),
        (MAY, [], [{16, 17, 18}, {16, 17, 19}, {16, 18, 19}, {17, 18, 19}, set(MAY)]),
        ([12], [], []),
        ([12, 14, 15], [], [{12, 14}, {12, 15}, {12, 14, 15}]),
        ([18, 19], [17], [{18}, {19}, {18, 19}]),
        ([42], [40], [{42}]),
        ([12, 14, 18], [17], [{12, 14}, {18}]),
    ],
)
def test_every_allowed_subset_of_a_month_can_be_planted_and_no_other(hand, garden, plantings):
    assert set(reachable_plantings(position(hand, gardens=[garden]))) == set(map(frozenset, plantings))


@pytest.mark.parametrize("bird", ["crane", "warbler", "cuckoo", "geese", "swallow"])
def test_each_bird_is_planted_with_one_more_card(bird):
    assert zones(play(position([bird, card(bird) + 1], size=2), PLANT))[0][0] == (card(bird), card(bird) + 1)


def test_above_five_cards_a_player_must_plant_or_shelve_and_at_five_may_not_shelve():
    game = position([17, 18, 19])
    assert game.legal_actions() == [*game.hands[0], PLANT]
    assert play(game, 2).legal_actions() == [END, PLANT]
    assert play(game, PLANT).legal_actions() == [END]
    assert play(game, END).player == 1 and len(game.hands[1]) == 6


def test_a_whole_month_wins_at_once():
    game = play(position([15], others=[(), ()], gardens=[APRIL[:3]]), PLANT)
    assert (game.scores, game.winners, game.is_over) == ((1, 0, 0), (0,), True)


def test_the_turn_that_empties_the_stock_is_finished_and_then_the_game_is_a_draw():
    game = play(position([], size=5, stock=[18]), END)
    assert (game.stock, game.is_over) == ((), False)
    assert play(game, 18, END).is_over and (game.scores, game.winners) == ((0, 0), (0, 1))


@pytest.mark.parametrize("actions", [["curtain", 18], ["deer"]])
def test_play_goes_on_if_that_turn_refills_the_stock(actions):
    assert play(position(actions[:1], stock=[]), *actions, END).player == 1


def test_a_game_is_cut_off_after_its_turns_and_the_environments_report_that():
    assert hanafuda_env.rules("gardening").max_turns == 200
    batch = hanafuda_env.vector("gardening", 64, rules={"max_turns": 3}, seed=0)
    steps = [batch.step(batch.sample_actions()) for _ in range(30)]
    assert sum(step.truncated.sum() for step in steps) > 100
    assert all(np.array_equal(step.truncated, step.done & ~step.final_scores.any(axis=1)) for step in steps)
    env = hanafuda_env.env("gardening", rules={"max_turns": 3})
    env.reset(seed=0)
    while not env.game.is_over:
        env.step(env.game.legal_actions()[0])
    assert (env.game.view(0).turn, *env.last()[1:4]) == (3, 0, False, True)


def test_in_a_match_of_several_games_the_first_turn_passes_on_and_a_cut_off_is_only_a_draw():
    deals = play_out(Game("gardening", {"max_turns": 2}, 3, rounds=4, seed=0)).record().deals
    assert [(deal["dealer"] - deals[0]["dealer"]) % 3 for deal in deals] == [0, 1, 2, 0]


@pytest.mark.parametrize("ribbon", [13, 17, 25, 42])
def test_a_red_ribbon_takes_another_card_from_the_own_shelf(ribbon):
    game = play(position([ribbon], shelves=[[0, 4], [28]]), ribbon)
    assert game.legal_actions() == [0, 4]
    assert 4 in play(game, 4).hands[0] and zones(game)[1] == ((0, ribbon), (28,))


@pytest.mark.parametrize("ribbon", [21, 33, 37])
def test_a_blue_ribbon_takes_a_card_from_any_opponents_shelf(ribbon):
    game = play(position([ribbon], others=[(), ()], shelves=[[0], [4], [28]]), ribbon)
    assert game.legal_actions() == [4, 28]
    assert 28 in play(game, 28).hands[0] and zones(game)[1] == ((0, ribbon), (4,), ())


@pytest.mark.parametrize("ribbon", [1, 5, 9])
def test_a_poetry_ribbon_takes_a_month_of_the_own_shelf_but_not_itself(ribbon):
    game = play(position([ribbon], shelves=[[ribbon - 1, 18, 19], [17]]), ribbon)
    assert game.legal_actions() == [ribbon - 1, 18, 19]
    assert zones(play(game.clone(), 19))[1] == ((ribbon - 1, ribbon), (17,))
    assert zones(play(game, ribbon - 1))[1] == ((ribbon, 18, 19), (17,))


def test_the_phoenix_opens_a_hand_to_all_with_whatever_enters_it():
    game = play(position(["phoenix"], others=[(), ()], top=[18, 19]), "phoenix", NEXT, END)
    assert 18 in game.hands[1] and game.view(2).known[1] == game.view(0).shown[1] == game.hands[1]


@pytest.mark.parametrize(("hand", "action"), [([17, 18, 19], PLANT), (["rain man"], "rain man")])
def test_any_planting_closes_an_open_hand_and_its_cards_stay_known(hand, action):
    game = play(position(["phoenix"], others=[hand], top=[28, 0, 4]), "phoenix", END)
    assert game.view(0).open_hands == (1,)
    held = play(game, action, END).hands[1]
    assert (game.view(0).open_hands, game.view(0).known[1]) == ((), held)
    assert 4 in play(game, 0, END).hands[1] and game.view(0).known[1] == held


def test_the_deer_shuffles_each_fullest_shelf_into_the_stock_and_is_neither_counted_nor_shuffled():
    game = position(["deer"], others=[(), ()], shelves=[[0, 4], [18, 19], [28]])
    stock = game.stock
    assert zones(play(game, "deer"))[1] == ((36,), (), (28,))
    assert sorted(game.stock) == sorted((*stock, 0, 4, 18, 19)) and game.stock[4:] != stock
    assert zones(play(position(["deer"], shelves=[[0], [18, 19]]), "deer"))[1] == ((0, 36), ())


def test_the_boar_must_move_a_planted_card_of_any_garden_to_its_owners_shelf():
    game = play(position(["boar"], gardens=[[0, 1], [18, 19]]), "boar")
    assert game.legal_actions() == [0, 1, 18, 19]
    assert zones(play(game, 18)) == (((0, 1), (19,)), ((24,), (18,)))
    assert play(position(["boar"], gardens=[[0]]), "boar").legal_actions() == [0]


def test_a_planted_moon_protects_the_august_cards_of_its_own_garden_only():
    assert play(position(["boar"], gardens=[[31], [28, 29, 18]]), "boar").legal_actions() == [18, 31]


def test_the_butterflies_take_at_random_from_a_closed_hand_and_may_give_that_card_back():
    taken = Counter()
    for seed in range(100):
        game = position(["butterflies"]).with_new_seed(seed)
        theirs, own = game.hands[1], set(game.hands[0]) - {20}
        (one,) = set(play(game, "butterflies").hands[0]) - own
        assert game.legal_actions() == sorted({*own, one}) and play(game, one).hands[1] == theirs
        taken[one] += 1
    assert sorted(taken) == list(theirs) and min(taken.values()) > 9


def test_the_butterflies_choose_from_an_open_hand():
    game = play(
        position(["phoenix"], others=[[28]], top=[18, "butterflies"]), "phoenix", END, 18, END, "butterflies"
    )
    assert game.legal_actions() == list(game.hands[1])
    assert 2 in play(game, 28, 2).hands[1] and 28 in game.hands[0]


def test_the_rain_man_is_planted_at_once_and_counts_as_november():
    game = play(position(["rain man", "lightning"]), "rain man")
    assert zones(game) == (((40,), ()), ((), ())) and set(reachable_plantings(game)) == {frozenset([43])}
    assert play(position(["rain man"], gardens=[NOVEMBER[1:]]), "rain man").winners == (0,)


def test_a_bird_sends_the_rain_man_to_the_shelf_unless_he_is_planted_with_the_swallow():
    assert zones(play(position([12, 14], gardens=[[40]]), PLANT)) == (((12, 14), ()), ((40,), ()))
    assert zones(play(position([40, 41]), PLANT))[0][0] == (40, 41)
    assert zones(play(position([12, 14], gardens=[[], [40]]), PLANT))[0] == ((12, 14), (40,))


def test_a_swallow_planted_as_the_fourth_card_does_not_win():
    game = play(position(["swallow"], gardens=[[40, 42, 43]]), PLANT)
    assert not game.is_over and zones(game) == (((41, 42, 43), ()), ((40,), ()))


def test_the_curtain_must_put_another_card_of_any_shelf_under_the_stock():
    game = play(position(["curtain"], shelves=[[0], [18]]), "curtain")
    stock = game.stock
    assert game.legal_actions() == [0, 18]
    assert play(game, 18).stock == (*stock, 18) and game.view(1).buried == (18,)


def test_the_sake_cup_draws_a_card():
    game = play(position(["sake cup"], top=[28]), "sake cup")
    assert 28 in game.hands[0] and END not in game.legal_actions() and 28 in game.view(1).unseen


def test_the_bridge_goes_to_the_shelf_of_the_opponent_that_is_named():
    assert zones(play(position(["bridge"]), "bridge"))[1] == ((), (16,))
    assert zones(play(position(["bridge"], others=[(), ()]), "bridge", SECOND))[1] == ((), (), (16,))


@pytest.mark.parametrize("keeper", [0, 1, 2])
@pytest.mark.parametrize("owner", [0, 1, 2])
@pytest.mark.parametrize("actions", [["sake cup"], [2, END]])
def test_the_last_draw_plants_the_bridge_from_any_shelf_and_that_gardens_owner_wins(keeper, owner, actions):
    gardens, shelves = [[]] * owner + [MAY[1:]], [[]] * keeper + [[16]]
    game = position(["sake cup"], others=[(), ()], gardens=gardens, shelves=shelves, stock=[28])
    assert play(game, *actions).winners == (owner,)


def test_the_bridge_is_not_planted_from_a_hand_or_before_the_last_draw():
    assert not play(position([32], others=[[16]], gardens=[MAY[1:]], stock=[28]), 32).is_over
    assert not play(position([32], gardens=[MAY[1:]], shelves=[[16]], stock=[28, 0]), 32).is_over


@pytest.mark.parametrize("name", [RED, BLUE, POETRY, "deer", "boar", "curtain", "butterflies", "sake cup"])
def test_an_effect_with_nothing_to_act_on_does_nothing(name):
    game = position([name], sizes=[0], **({"stock": []} if name == "sake cup" else {}))
    stock = game.stock
    assert play(game, name).legal_actions() == [END]
    assert (game.stock, game.events(0)[-1].name) == (stock, "nothing to act on")


def test_an_effect_works_once_a_turn_so_two_ribbons_cannot_fetch_each_other_for_ever():
    game = play(position([13], shelves=[[25]]), 13, 25, 25, 13, 13)
    assert game.legal_actions() == [END] and zones(game)[1][0] == (13, 25)


@pytest.mark.parametrize(("name", "fetcher"), [("bridge", BLUE), ("boar", RED)])
def test_a_spent_card_stays_on_the_movers_shelf_even_if_it_did_nothing(name, fetcher):
    game = position([name, fetcher, POETRY], shelves=[[18, 19]])
    play(game, POETRY, 18, name, fetcher, name, name)
    assert card(name) in zones(game)[1][0] and game.events(0)[-1].name == "used this turn"


def test_a_spent_rain_man_stays_on_the_shelf_and_works_again_next_turn():
    game = position([40, "boar", RED, POETRY, 13], shelves=[MAY], top=[28, 0])
    play(game, POETRY, 18, 40, "boar", 40, RED, 40, 40)
    assert zones(game)[0][0] == () and 40 in zones(game)[1][0]
    assert zones(play(game, 18, END, 28, END, 13, 40, 40))[0][0] == (40,)


def test_a_card_that_another_effect_puts_on_a_shelf_has_no_effect():
    game = position(["boar"], gardens=[["sake cup"]])
    stock = game.stock
    assert play(game, "boar", "sake cup").stock == stock and game.legal_actions() == [END]


def test_the_mover_names_an_opponent_among_those_that_the_effect_can_act_on():
    game = play(position(["butterflies"], others=[(), (), ()], sizes=[5, 0, 5]), "butterflies")
    assert game.legal_actions() == [NEXT, NEXT + 2]
    assert play(position([20], others=[(), ()], sizes=[0, 5]), 20).phase == "butterflies_give"


def test_random_effects_are_chance_outcomes_that_a_record_replays_without_its_seed():
    game = next(
        one
        for seed in range(99)
        if {"shuffle", "steal"} <= set(kinds(one := play_out(Game("gardening", seed=seed))))
    )
    record = game.record()
    assert len(record.chance) > 5 and dataclasses.replace(record, seed=1).final().stock == game.stock
    with pytest.raises(HanafudaError, match="record"):
        dataclasses.replace(record, chance=record.chance[:1], seed=1).final()


def test_a_position_from_its_cards_is_observed_as_one_that_was_played():
    compared = 0
    for game in positions(Game("gardening", seed=5), policy=at_random):
        view = game.view(game.player or 0)
        if kinds(game)[-2:] == ["end_turn", "draw"] and not (
            view.buried or view.shown[view.seat] or view.open_hands
        ):
            names = "hand", "gardens", "shelves", "hand_sizes", "seat", "turn"
            known = [() if seat == view.seat else cards for seat, cards in enumerate(view.known)]
            made = View.from_cards("gardening", known=known, **{name: getattr(view, name) for name in names})
            assert (str(made), made.legal_actions()) == (str(view), view.legal_actions())
            compared += 1
    assert compared > 3


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"gardens": [[0], []]}, "crane is given twice, in hand and in gardens"),
        ({"gardens": [[], MAY]}, "seat 1 has already won"),
        ({"field": ["moon"]}, "no field.*moon"),
        ({"hand": range(7)}, "from 0 to 6"),
        ({"known": [[], range(8, 14)]}, "no room"),
        ({"shelves": [[], range(1, 48)]}, "5 more than are left"),
        ({"turn": 1, "dealer": 0}, "only if seat 1 went first"),
        ({"rounds": 3, "round": 1, "scores": [1, 1]}, "scores count wins"),
        ({"hand_sizes": [np.array([1, 1]), 2]}, "must be 1"),
        ({"garden": []}, "Did you mean 'gardens'"),
    ],
)
def test_an_impossible_position_names_its_fault(parts, message):
    with pytest.raises(HanafudaError, match=message):
        View.from_cards("gardening", **{"hand": [0], **parts})


def test_a_player_count_or_option_that_it_lacks_gets_a_list_of_those_that_it_has():
    with pytest.raises(HanafudaError, match="Gardening is for 2, 3 or 4 players, not 5"):
        Game("gardening", players=5)
    with pytest.raises(HanafudaError, match="Choose from: rounds, max_turns"):
        hanafuda_env.rules("gardening", must_capture=True)
    with pytest.raises(HanafudaError, match="no yaku"):
        hanafuda_env.yaku("gardening", MAY)
