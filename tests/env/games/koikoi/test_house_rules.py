"""Rules of other programs and sites, each with a value that its source gives."""

import pickle

import pytest

import hanafuda_agents
import hanafuda_env
from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.support.errors import HanafudaNotice
from tests.env.games.koikoi import oracle
from tests.support import KOIKOI, STOP, never_stopping, play, play_out, positions, set_deal

NAMES = ("Ann", "Bob")
# Three lights lie on the field, and the curtain's mate and the turned sake cup make hanami.
BRIGHT = set_deal([10], field=["crane", "curtain", "phoenix", 34, 6, 14, 18, 22], stock=["sake cup"])
# Seat 0 makes hanami in its first turn, and seat 1 captures the crane in its first.
RIVALS = set_deal([8], [0], field=[10, 34, 2], stock=[32, 16])
CRANE_YAKU = {"crane": {"cards": ["crane"], "points": 2}}
PAIRED_FIELD = [0, 1, 4, 5, 8, 9, 12, 13]
ALL_OPTIONS = {
    "preset": "bga",
    "multiply_from": 2,
    "first_multiplier": 3,
    "max_koikoi": 3,
    "max_koikoi_shared": True,
    "exhausted_to_best_yaku": True,
    "exhausted_points": 6,
}


def scoring(game):
    return game.setup.spec.narrator.scoring(game.view(0), NAMES)


def test_hanami_with_three_lights_dealt_to_the_field_pays_15():
    game = play(Game(rules="bga", rounds=1, deals=[BRIGHT]), 10)
    layout, view = hanafuda_env.layout(version=1), game.view(0)
    seen = layout.read(view.observation(1))
    assert (view.multiplier, seen["stop_points"], seen["afterstates"][0]["gain"]) == (3, 15, 30)
    assert play(view.sample(0), STOP).scores == play(game, STOP).scores == (65, 35)
    assert [tally[:2] for tally in scoring(game).tallies] == [
        ("hanami", 5),
        ("times 3 for the lights dealt to the field", 15),
    ]
    assert play(Game(rounds=1, deals=[BRIGHT]), 10, STOP).scores == (5, 0)


@pytest.mark.parametrize(("least", "scores"), [(15, (65, 35)), (16, (50, 50))])
def test_a_stop_scores_nothing_below_min_points_after_all_its_bonuses(least, scores):
    game = play(Game(rules={"preset": "bga", "min_points": least}, rounds=1, deals=[BRIGHT]), 10, STOP)
    assert game.scores == scores
    assert (scoring(game).tallies[-1][:2] == ("nothing for fewer than 16", 0)) == (least == 16)


def test_the_fields_lights_do_not_multiply_a_lucky_hand_nor_do_its_own():
    deal = set_deal([28, 29, 40, 41, 24, 25, 36, 37], field=BRIGHT["field"])
    game = play(Game(rules="bga", rounds=1, deals=[deal]), STOP)
    assert (game.scores, game.view(1).multiplier) == ((56, 44), 3)


def test_four_pairs_on_the_field_are_dealt_again():
    deal = set_deal(field=PAIRED_FIELD)
    assert list(Game(deals=[deal]).field) == PAIRED_FIELD
    with pytest.raises(HanafudaError, match="would deal it again"):
        Game(rules="bga", deals=[deal])
    with pytest.raises(HanafudaError, match="the field has four pairs"):
        View.from_cards(rules="bga", hand=deal["hands"][0], field=PAIRED_FIELD)


def test_the_rules_that_deal_again_most_often_still_deal():
    changes = {"four_of_a_month": "redeal", "four_pairs": "redeal"}
    game = play_out(Game(rules={"preset": "bga", **changes}, rounds=100, seed=0))
    options = oracle.options("bga", **changes)
    assert not any(oracle.is_dealt_again(options, one["hands"], one["field"]) for one in game.record().deals)


def test_a_stated_position_needs_its_multiplier_only_where_the_cards_do_not_tell_it():
    opening = {"hand": BRIGHT["hands"][0], "field": BRIGHT["field"]}
    assert View.from_cards(rules="bga", **opening).multiplier == 3
    view = play(Game(rules="bga", deals=[BRIGHT]), 10).view(0)
    later = {name: getattr(view, name) for name in ("hand", "field", "captures", "phase")}
    assert play(View.from_cards(rules="bga", **later, multiplier=2).sample(0), STOP).scores == (60, 40)
    for rules, parts, message in [
        ("bga", later, "Give multiplier, 1 to 3"),
        ("bga", later | {"multiplier": 4}, "from 1 to 3"),
        ("bga", opening | {"multiplier": 2}, "must be 3"),
        ("classic", later | {"multiplier": 2}, "Without field_lights_multiply"),
    ]:
        with pytest.raises(HanafudaError, match=message):
            View.from_cards(rules=rules, **parts)


def test_after_the_rounds_one_call_the_other_seats_yaku_ends_it():
    own = {"max_koikoi": 1, "yaku": CRANE_YAKU}
    shared = own | {"max_koikoi_shared": True}
    view = play(Game(rules=own, rounds=1, deals=[RIVALS]), 8, KOIKOI, 0).view(1)
    assert view.legal_actions() == [STOP, KOIKOI]
    game = play(Game(rules=shared, rounds=1, deals=[RIVALS]), 8, KOIKOI, 0)
    assert (game.scores, scoring(game).cause) == ((0, 4), "Bob stopped, with no koi-koi call left.")
    parts = {name: getattr(view, name) for name in ("hand", "field", "captures", "phase", "seat")}
    with pytest.raises(HanafudaError, match="1 for both together"):
        View.from_cards(rules=shared, **parts)


@pytest.mark.parametrize(("calls", "paid"), [(3, 13), (4, 30), (5, 40)])
def test_from_four_calls_on_the_total_is_multiplied_by_the_calls_less_one(calls, paid):
    rules = {"preset": "bonus", "multiply_from": 4, "first_multiplier": 3, "yaku": {"kasu": {"need": 11}}}
    plains = [*range(2, 40, 4), *range(3, 40, 4)]
    view = View.from_cards(
        rules=rules,
        hand=[0, 4],
        field=[40, 44],
        captures=[plains, [12, 13, 16, 17, 20, 21, 41, 42]],
        phase="decide",
        calls=[calls, 0],
    )
    assert sum(view.yaku[0].values()) == 10
    assert play(view.sample(0), STOP).scores == (paid, 0)


@pytest.mark.parametrize(("crane", "scores"), [(2, (10, 0)), (5, (10, 0)), (6, (0, 12))])
def test_an_exhausted_round_goes_to_the_higher_yaku_total_and_in_a_tie_to_the_dealer(crane, scores):
    yaku = {one.name: False for one in hanafuda_env.rules().yaku if one.name != "hanami"}
    rules = {"yaku": yaku | {"crane": {"cards": ["crane"], "points": crane}}}
    usual, game = (
        play_out(Game(rules=rules | changes, rounds=1, deals=[RIVALS]), policy=calling_always)
        for changes in ({}, {"exhausted_to_best_yaku": True})
    )
    assert (usual.scores, game.scores) == ((0, 0), scores)
    assert scoring(game).cause == f"{NAMES[crane > 5]} won on yaku, with both hands empty."
    assert [tally.points for tally in scoring(game).tallies] == [max(scores) // 2, max(scores)]


def calling_always(game, rng):
    return next((one for one in (8, 0) if one in game.legal_actions()), never_stopping(game, rng))


def test_under_every_option_the_scoring_lines_end_at_what_was_paid():
    endings = set()
    for seed in range(60):
        game = play_out(Game(rules=ALL_OPTIONS, rounds=1, seed=seed), seed, never_stopping)
        paid = abs(game.scores[0] - 50)
        assert scoring(game).tallies[-1].points == paid
        assert 2 * paid <= game.setup.spec.max_points(game.rules)
        endings.add(scoring(game).cause[4:])
    assert endings >= {"won on yaku, with both hands empty.", "stopped, with no koi-koi call left."}


def test_a_rounds_bound_allows_for_five_lights():
    bound = Game().setup.spec.max_points
    assert bound(hanafuda_env.rules(field_lights_multiply=True)) == 5 * bound(hanafuda_env.rules())


@pytest.mark.parametrize("name", ["easy", "hard,simulations=50"])
def test_a_bot_stops_where_only_the_multiplied_points_win_the_match(name):
    view = play(Game(rules="bga", deals=[BRIGHT]), 10).view(0)
    parts = {name: getattr(view, name) for name in ("hand", "field", "captures", "phase")}
    agent = hanafuda_agents.load(name, seed=0)
    views = [
        View.from_cards(rules="bga", rounds=2, round=1, scores=(42, 58), multiplier=multiplier, **parts)
        for multiplier in (1, 3)
    ]
    assert [agent.act(one.sample(0)) for one in views] == [KOIKOI, STOP]


def test_the_champion_plays_bga_as_classic_with_a_notice():
    with pytest.warns(HanafudaNotice, match="the nearest: classic"):
        hanafuda_agents.load("champion").prepare_for_setup(Game(rules="bga").setup)


def test_a_view_keeps_the_multiplier_through_pickling_and_sampling():
    for game in positions(Game(rules="bga", rounds=1, deals=[BRIGHT]), policy=never_stopping):
        view = pickle.loads(pickle.dumps(game.view(1)))
        assert (view.sample(0).view(0).multiplier, view.shown) == (3, ((), ()))


@pytest.mark.parametrize(
    ("game", "changes"), [("koikoi", {"first_multiplier": 3}), ("gostop", {"gobak_of_three": "double"})]
)
def test_rules_that_were_stored_without_the_optional_keys_equal_their_defaults(game, changes):
    rules = hanafuda_env.rules(game)
    assert rules.to_dict().keys().isdisjoint(rules.optional_keys)
    assert hanafuda_env.rules(game, rules.to_dict()) == rules
    assert hanafuda_env.rules(game, **changes).to_dict() == rules.to_dict() | changes

    stored = rules.model_copy()
    for key in rules.optional_keys:
        del vars(stored)[key]
    loaded = pickle.loads(pickle.dumps(stored))
    assert (loaded, hash(loaded), loaded.name) == (rules, hash(rules), "classic")
