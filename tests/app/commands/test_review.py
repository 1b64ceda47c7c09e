import json
import re
from dataclasses import replace

import pytest
from rich.cells import cell_len

from hanafuda_env import Game
from tests.agents.support import LUCKY_HAND
from tests.support import KOIKOI, every_game, play, play_out, set_deal

JUDGE = "--agent tests.agents.support:ByNumber"
DEAL = set_deal([2, 3, "moon", 4, 8, 12, 16, 20], [5, 9], field=[30, 31, "sake cup", 44], stock=[35, 40])


@pytest.fixture(autouse=True)
def _matches(write_module):
    game = Game(deals=[DEAL], seed=0)
    game.record().save("m.jsonl")
    play(game, "moon", 31, KOIKOI, 9).record().with_info(agents=["Ann", "Ben"]).save("m.jsonl", append=True)


def test_an_unfinished_match_is_reviewed_by_round_with_a_summary_a_seat(hanafuda):
    status, out, errors = hanafuda(f"review m.jsonl --match 2 {JUDGE}")
    assert status == 0 and "Match 2 of 2" in errors
    assert re.search("Round 1 of 6 ─+ Ann 0, Ben 0", out)
    prose = " ".join(out.split())
    assert "1 Ann play [Aug moon] 62.0% 26.0 [Jan plain] 1 Ann koi-koi 41.0% 1.0 stop 2 Ben play" in prose
    assert "The record ends here" in prose
    assert (
        "Ann: the best move in 0 of 2 choices, total cost 27.0. The costliest: "
        "26.0 round 1, turn 1: play [Aug moon] instead of [Jan plain] "
        "1.0 round 1, turn 1: koi-koi instead of stop Ben: "
    ) in prose


def test_a_seat_sees_only_its_own_moves(hanafuda):
    out = hanafuda(f"review m.jsonl --match 2 --seat 1 {JUDGE}")[1]
    assert "play [Mar poetry ribbon]" in out and "Aug moon" not in out and "Ann:" not in out


def test_a_match_without_a_move_has_an_empty_review(hanafuda):
    assert (
        "Seat #0: the best move in 0 of 0 choices, total cost 0.0." in hanafuda(f"review m.jsonl {JUDGE}")[1]
    )


@every_game
@pytest.mark.parametrize(
    "names", [["ten-letter"] * 2, ["ten-letter", "花札花札花"], ["\x1b[2J" * 30, "[red]"]]
)
def test_a_review_fits_80_columns_and_names_stay_text(hanafuda, setup, names):
    names = names + ["another"] * (setup["players"] - 2)
    play_out(Game(**setup, rounds=2, seed=2)).record().with_info(agents=names).save("m.jsonl")
    status, out, _ = hanafuda(f"review m.jsonl {JUDGE}")
    assert status == 0 and "\x1b" not in out and names[1] in out
    assert max(map(cell_len, out.splitlines())) <= 80


def test_json_is_all_that_is_printed_and_has_the_forced_moves_too(hanafuda, write_module):
    write_module("loud", "from tests.agents.support import ByNumber\nprint('hello')")
    report = json.loads(hanafuda("review m.jsonl --match 2 --json --agent loud:ByNumber")[1])
    assert report.items() >= {"agent": "judge", "names": ["Ann", "Ben"], "is_over": False, "match": 2}.items()
    assert [one["forced"] for one in report["decisions"]] == [False, True, False, False]
    assert report["decisions"][2] == {
        **{"index": 2, "round": 0, "turn": 0, "seat": 0, "phase": "decide", "forced": False},
        **{"action": 49, "best": 48, "chance": pytest.approx(0.41), "best_chance": pytest.approx(0.42)},
        "cost": pytest.approx(0.01),
        "options": [
            {"action": 48, "name": "stop", "chance": pytest.approx(0.42)},
            {"action": 49, "name": "koi-koi", "chance": pytest.approx(0.41)},
        ],
    }
    assert report["seats"][0]["costliest"] == [0, 2]


def test_a_finished_match_is_split_into_luck_and_the_rest(hanafuda):
    game = play_out(Game(rounds=1, deals=[set_deal(LUCKY_HAND)], seed=0))
    game.record().with_info(agents=["Ann", "Ben"]).save("won.jsonl")
    (luck,) = json.loads(hanafuda(f"review won.jsonl --seat 0 --json {JUDGE}")[1])["luck"]
    assert (
        luck["result"] == 1 and 0.3 < luck["total"] < 0.5 and luck["deals"] == [pytest.approx(luck["total"])]
    )
    points, prose = round(100 * luck["total"]), " ".join(hanafuda(f"review won.jsonl {JUDGE}")[1].split())
    assert (
        f"Ann: luck +{points} (deals +{points}, draws +0). Without it, the result of 100 is {100 - points}."
        in prose
    )
    assert f"Ben: luck -{points} " in prose


def test_an_unfinished_match_has_no_luck_which_would_tell_of_the_hands(hanafuda):
    assert json.loads(hanafuda(f"review m.jsonl --match 2 --json {JUDGE}")[1])["luck"] == []


@pytest.mark.parametrize(
    ("name", "has_draws"), [("hard", True), ("Nightmare,nodes=100", False), ("nightmare #2", False)]
)
def test_luck_is_repeatable_without_a_seed_and_has_no_draws_against_nightmare(hanafuda, name, has_draws):
    record = play_out(Game(rounds=1, seed=2)).record().with_info(agents=["Ann", name])
    replace(record, seed=None).save("m.jsonl")
    first, second = (json.loads(hanafuda(f"review m.jsonl --json {JUDGE}")[1])["luck"] for _ in range(2))
    assert first == second and any(first[0]["draws"]) == has_draws


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--match 3", "holds 2 matches"),
        ("--seat 2", "seat must be"),
        ("--agent hard", "hard does not estimate its chances"),
        ("--agent absent.safetensors", "no checkpoint at"),
    ],
)
def test_a_bad_option_gets_a_clear_error(hanafuda, options, message):
    status, out, errors = hanafuda(f"review m.jsonl {options}")
    assert (status, out) == (1, "") and message in errors.splitlines()[-1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("review absent.jsonl", "Cannot read absent.jsonl"),
        ("review cut.jsonl --json", "cut off"),
    ],
)
def test_bad_input_gets_one_clear_line_and_a_failing_status(error_of, line, message):
    assert message in error_of(line)


@pytest.mark.parametrize("path", ["runs/quick/latest.safetensors", r"C:\runs\quick\latest.safetensors"])
def test_a_checkpoint_goes_by_its_runs_name_in_a_review_and_a_replay(hanafuda, path):
    play_out(Game(rounds=1, seed=2)).record().with_info(agents=["human", path]).save("m.jsonl")
    for command in (f"review m.jsonl {JUDGE}", "replay m.jsonl"):
        status, out, _ = hanafuda(command)
        assert (status, "quick" in out, "safetensors" in out) == (0, True, False)
