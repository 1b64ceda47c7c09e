"""The lesson, undoing, watching agents, opened records and a whole match's analysis."""

import json
import random

import pytest

from benchmarks.served import call
from hanafuda_agents.analysis.match_luck import match_luck
from hanafuda_app.web import limits
from hanafuda_env import Game, read_records
from hanafuda_env.core.records import to_line
from tests.app.web.support import Seat, alone, mover_of, play_to_the_end, refusal, together
from tests.support import DATA


def test_the_lesson_has_a_capture_a_pick_a_call_a_discard_and_a_doubled_stop(url):
    seat, outcomes = Seat(url, **call(url, "tables", {"company": "lesson"})), []
    assert "only with the move" in seat.move(seat.position["seats"][0]["hand"][0])["message"]
    while moves := seat.own_turn()["moves"]:
        assert len(moves) == 1 and seat.position["coach"]
        outcomes.append("".join(map(str, moves[0]["outcome"])))
        seat.move()
    starts = (
        "takes 28",
        "takes 32 (makes moon viewing for 5 points) or 35",
        "goes with",
        "play on",
        "stays",
        "takes 10",
        "score 20",
    )
    assert all(outcome.startswith(start) for outcome, start in zip(outcomes, starts, strict=True))
    assert [
        (line["reason"], line["points"]) for line in seat.position["scoring"]["accounts"][0]["lines"]
    ] == [
        ("flower viewing (hanami)", 5),
        ("moon viewing (tsukimi)", 5),
        ("doubled for 8 or more", 10),
    ]
    before_the_discard = list(seat.record().replay())[6]
    assert not {card // 4 for card in before_the_discard.hands[0]} & {
        card // 4 for card in before_the_discard.field
    }


def test_a_planting_can_be_undone_and_nobody_else_learns_of_it(url, lobby, unlimited):
    seats, rng = together(url, game="gardening", rounds=12), random.Random(0)
    mover = mover_of(seats)
    assert "not finished yet" in mover.ask("undo", number=0)["message"]
    while not mover.position["undo"]:
        mover = mover_of(seats)
        before, stored = mover.position, lobby.store.tables()[0].actions
        other = seats[mover is seats[0]]
        heard = len(other.received)
        mover.move(rng.choice(before["moves"])["action"])
    after = mover.ask("undo", number=mover.position["number"])
    assert all(after[key] == before[key] for key in ("number", "moves", "seats", "undo"))
    assert lobby.store.tables()[0].actions == stored and len(other.catch_up().received) == heard
    assert mover.move()["number"] == before["number"] + 1


def test_after_a_lost_line_a_seat_is_told_what_happened_since_its_last_move(url):
    seat = alone(url)
    for _ in range(3):
        seat.own_turn()
        first = len(seat.received)
        seat.move()
    seat.own_turn()
    lines = [line for position in seat.received[first:] for line in position["lines"]]
    again = seat.again().position
    assert again["recent"]["lines"] == lines != again["lines"]


def test_a_watched_agent_moves_one_step_at_a_time(url, lobby):
    seat = alone(url, rounds=1, watched="checkpoint:mine")
    assert [one["name"] for one in seat.own_turn()["seats"]] == ["mine", "easy"]
    assert "only watching" in seat.move()["message"] and "only watching" in seat.ask("resign")["message"]
    while seat.own_turn()["moves"]:
        number = seat.catch_up().position["number"]
        assert seat.ask("step", number=number)["number"] == number + 1
    assert seat.record().info == {"agents": ["mine", "easy"]}
    person = alone(url)
    assert "watch an agent" in person.ask("step", number=person.own_turn()["number"])["message"]
    assert refusal(url, "tables", {"settings": {"watched": "os:system"}})[0] == 400


def test_the_analysis_judges_every_move_of_a_seat_and_gives_its_luck(url, unlimited):
    play_to_the_end([seat := alone(url, rounds=1)])
    record = seat.record()
    played = [
        action for game, action in zip(record.replay(), record.actions, strict=False) if game.player == 1
    ]
    assert [step["played"] for step in seat.ask("analyse", seat=1)["steps"]] == [*played, None]
    assert [seat.receive()["step"] for _ in played] == list(range(len(played)))
    assert seat.receive()["luck"] == match_luck(record)[1].to_dict()
    assert "seats 0 to 1" in seat.ask("analyse", seat=2)["message"]


def test_advice_comes_though_the_tables_checkpoint_is_no_longer_offered(url, lobby):
    seat = alone(url, opponent="checkpoint:mine")
    seat.own_turn()
    seat.move()
    seat.own_turn()
    lobby.catalogue.checkpoints.clear()
    assert seat.ask("hint")["agent"] == "champion"
    seat.ask("resign")
    assert seat.ask("review", step=0) and seat.receive()["agent"] == "champion"


@pytest.mark.parametrize("number", range(3))
def test_a_record_of_format_1_opens_as_a_finished_table(url, number):
    record = list(read_records(DATA / "record-v1.jsonl"))[number]
    seat = Seat(url, **call(url, "records", b"\xef\xbb\xbf" + to_line(record).rstrip() + b"\r\n"))
    assert [one["score"] for one in seat.position["seats"]] == list(record.scores)
    assert seat.position["ending"]["reason"] == ("played" if record.is_over else "unfinished")
    assert (
        seat.record() == record and seat.seated["rulebook"]["entries"] and seat.ask("review", step=0)["steps"]
    )


def test_an_opened_record_keeps_how_its_match_was_cut_short(url):
    ann, _ = together(url)
    ending = ann.ask("resign")["ending"]
    assert Seat(url, **call(url, "records", to_line(ann.record()))).position["ending"] == ending


def test_a_wrong_record_is_refused_with_its_cause(url, lobby):
    line = json.loads(to_line(Game(seed=0).record()))
    for content, words in [
        (b"", "not a match record"),
        (b"\xff\xfe", "not a match record"),
        (line | {"actions": [62]}, "breaks the rules"),
        (line | {"game": "os:system"}, "Unknown game"),
        (line | {"rounds": 1000}, "up to 48 rounds"),
        (b" " * (limits.MAX_RECORD_BYTES + 1), "at most 131,072 bytes"),
    ]:
        assert words in refusal(url, "records", content)[1]
    assert lobby.store.tables() == []
