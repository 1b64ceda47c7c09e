"""Presence, resigning, stand-ins, the clock and rematches, as a client sees them."""

import pytest

from benchmarks.served import call
from hanafuda_app.records.saved_match import read_match
from hanafuda_app.web import limits
from tests.app.web.support import Seat, alone, mover_of, play_to_the_end, refusal, together


def waiting_room(url, players=2, game="koikoi"):
    settings = {"game": game, "players": players}
    return Seat(url, **call(url, "tables", {"name": "Ann", "company": "invitation", "settings": settings}))


def guest_of(host, name="Ben"):
    return Seat(host.url, **call(host.url, f"tables/{host.table}/seats", {"name": name}))


def test_each_seat_is_told_who_is_connected(url):
    ann = waiting_room(url, 3, "gostop")
    assert ann.catch_up().presence["connected"] == [True, False, False]
    ben = guest_of(ann)
    ann.catch_up().ask("start")
    assert ben.catch_up().presence["connected"] == [True, True, True]
    second_window = ben.again()
    ben.socket.close()
    assert ann.catch_up().presence["connected"] == [True, True, True]
    second_window.go_away(ann)
    assert [away is None for away in ann.presence["away"]] == [True, False, True]
    ben.again()
    assert ann.catch_up().presence["connected"] == [True, True, True]


def test_resigning_loses_the_match_and_the_record_and_the_database_say_so(url, lobby, tmp_path):
    ann, ben = seats = together(url)
    mover_of(seats).move()
    ending = {"reason": "resigned", "seat": 0, "winners": [1]}
    assert ann.catch_up().ask("resign")["ending"] == ben.catch_up().position["ending"] == ending
    for seat in ben, ben.again():
        assert (seat.position["winners"], seat.position["player"], seat.position["moves"]) == ([1], None, [])
    assert ben.catch_up().ask("resign")["message"] == ben.move(0)["message"] == "The match is over."
    assert vars(lobby.store.tables()[0].ending) == ending
    record = ben.record()
    assert (record.is_over, record.info["ending"], len(record.actions)) == (False, ending, 1)
    record.save(tmp_path / "match.jsonl")
    assert read_match(tmp_path / "match.jsonl", 1).notes == ["The match ended early: Ann resigned."]
    steps = ben.ask("review", step=0)["steps"]
    ben.socket.send(f'{{"type": "review", "step": {steps - 1}}}')
    assert ben.next("review")["played"] is None


def test_among_three_people_a_bot_plays_on_for_one_who_resigns(url, unlimited):
    ann, ben, cy = together(url, 3, game="hachihachi", rounds=1)
    assert ben.ask("resign")["moves"] == [] and ben.presence["stand_ins"] == [None, "resigned", None]
    assert "only watching" in ben.again().ask("resign")["message"]
    while ann.catch_up().position["winners"] is None:
        if mover := mover_of([ann, cy]):
            mover.move()
    info = ann.record().info
    assert "ending" not in info
    assert info["stand_ins"] == [{"seat": 1, "agent": "easy", "reason": "resigned", "start": 0, "stop": None}]


def test_nobody_goes_on_without_a_player_who_is_here_or_has_just_gone(url):
    ann, ben = together(url)
    for is_here in True, False:
        if not is_here:
            ben.go_away(ann)
        for kind in "replace", "end":
            for seat in -1, 0, 1, 2:
                assert "away for 30 seconds" in ann.ask(kind, seat=seat)["message"]


def test_the_rest_can_end_the_match_when_one_stays_away(url, impatient):
    ann, ben = together(url)
    ben.go_away(ann)
    assert ann.ask("end", seat=1)["ending"] == {"reason": "away", "seat": 1, "winners": [0]}
    assert ben.again().position["winners"] == [0]


def test_a_bot_stands_in_for_one_who_stays_away_until_they_return(url, impatient):
    ann, ben = together(url)
    ben.go_away(ann)
    ann.ask("replace", seat=1)
    for _ in range(3):
        ann.catch_up().own_turn()
        ann.move()
    ann.catch_up().own_turn()
    ben = ben.again().catch_up()
    assert ben.position["number"] >= 1 and ben.presence["stand_ins"] == [None, None]
    while mover_of([ann, ben]) is ann:
        ann.move()
    assert ben.move()["type"] == "position"
    ann.catch_up().ask("resign")
    (stand_in,) = ann.record().info["stand_ins"]
    assert (stand_in["seat"], stand_in["reason"], stand_in["start"]) == (1, "away", 0) and stand_in[
        "stop"
    ] >= 4


def test_whoever_lets_the_clock_run_out_loses(url, monkeypatch):
    seats = together(url, clock=1)
    mover = mover_of(seats)
    assert 1 < mover.position["clock"] <= 1 + limits.SECONDS_TO_READ_A_SCORE
    monkeypatch.setattr(limits, "SECONDS_TO_READ_A_SCORE", 0)
    position = mover.move()
    assert position["clock"] <= 1
    late = position["player"]
    assert mover.receive()["ending"] == {"reason": "time", "seat": late, "winners": [1 - late]}


@pytest.mark.parametrize("clock", [0, 3601, "30", 1.5])
def test_a_clock_is_a_whole_number_of_seconds_up_to_an_hour(url, clock):
    assert "clock" in refusal(url, "tables", {"settings": {"clock": clock}})[1]


def test_a_rematch_keeps_the_seats_and_starts_when_all_have_come(url):
    ann, ben = together(url, rules="japan")
    assert "until the match is over" in ann.ask("rematch")["message"]
    ann.ask("resign")
    offer = ben.catch_up().ask("rematch")
    assert ann.receive() == offer and offer["seat"] == 1 and ann.again().receive()["table"] == offer["table"]
    ben = Seat(url, offer["table"], ben.token)
    assert ben.seated["waiting"] and ben.catch_up().presence["connected"] == [False, True]
    assert ann.ask("rematch")["table"] == offer["table"]
    again = Seat(url, offer["table"], ann.token)
    assert again.seated == ann.seated | {"table": offer["table"]} and ben.next("position")["number"] == 0


def test_a_rematch_against_a_bot_starts_at_once(url):
    seat = alone(url, rounds=1)
    play_to_the_end([seat])
    assert Seat(url, seat.ask("rematch")["table"], seat.token).own_turn()["moves"]


def test_a_full_table_waits_for_a_host_who_has_gone(url, lobby):
    ann = waiting_room(url, 3, "gostop")
    ben = guest_of(ann)
    ann.go_away(ben)
    cy = guest_of(ann, "Cy")
    assert cy.seated["waiting"] and cy.catch_up().presence["connected"] == [False, True, True]
    assert not ann.again().seated["waiting"] and cy.next("position")


def test_the_first_who_is_here_can_start_and_a_bot_keeps_the_absent_hosts_seat(url, impatient):
    ann = waiting_room(url, 3, "gostop")
    ben = guest_of(ann)
    ann.go_away(ben)
    assert "host's seat" in ben.ask("replace", seat=0)["message"]
    assert ben.ask("start")["names"] == ["Ann", "Ben", "easy"]
    assert ben.catch_up().presence["stand_ins"] == ["away", None, None]


def test_the_seat_of_a_guest_who_has_gone_can_be_freed(url, impatient):
    ann = waiting_room(url, 3, "gostop")
    ben = guest_of(ann)
    ben.go_away(ann)
    assert ann.ask("replace", seat=1)["names"] == ["Ann"] and ben.again().seated["gone"]


def test_taking_a_seat_with_a_token_of_ones_own_can_be_repeated(url):
    ann, request = waiting_room(url), {"name": "Ben", "token": "b" * 32}
    first, second = (call(url, f"tables/{ann.table}/seats", request) for _ in range(2))
    assert first == second and Seat(url, **second).seated["names"] == ["Ann", "Ben"]
    assert refusal(url, f"tables/{ann.table}/seats", {"name": "Cy", "token": "c" * 32})[0] == 409
    assert refusal(url, f"tables/{ann.table}/seats", {"name": "Cy", "token": "short"})[0] == 400


def test_only_a_seats_token_gets_the_standing(url):
    ann, _ = together(url)
    assert "scores" not in call(url, f"tables/{ann.table}")
    standing = call(url, f"tables/{ann.table}", authorization=f"Bearer {ann.token}")
    assert (
        standing.items()
        >= {"seat": 0, "scores": [0, 0], "player": ann.position["player"], "ending": None}.items()
    )
    assert refusal(url, f"tables/{ann.table}", authorization="Bearer other")[0] == 403
