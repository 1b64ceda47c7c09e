"""Finding a table, waiting at it, and its expiry."""

import time
from urllib.parse import urlencode

import pytest

from benchmarks.served import call
from hanafuda_app.web import limits
from tests.app.web.support import Seat, alone, refusal


def waits(url, name, company="lobby", **settings):
    return Seat(url, **call(url, "tables", {"name": name, "company": company, "settings": settings}))


def found(url, **filters):
    return [table["names"][0] for table in call(url, f"lobby?{urlencode(filters)}")["tables"]]


def test_the_lobby_lists_those_who_wait_in_it_by_name_and_settings(url):
    seats = [
        waits(url, "Zoë"),
        waits(url, "花子", rules="japan"),
        waits(url, "Zed", game="gardening", players=3),
    ]
    seats += [waits(url, "Zola", "invitation"), alone(url)]
    call(url, "tables", {"name": "Zeno, who never came", "company": "lobby"})
    assert found(url) == found(url, name="", game="") == ["Zoë", "花子", "Zed"]
    assert found(url, name="ZOE") == found(url, rules="classic", rounds=6) == ["Zoë"]
    assert (found(url, name="花"), found(url, name="z", players=3), found(url, name="%")) == (
        ["花子"],
        ["Zed"],
        [],
    )
    assert "Choose from: name, game" in refusal(url, "lobby?colour=red")[1]


def test_a_table_starts_when_it_is_full_and_then_takes_nobody(url):
    host = waits(url, "Ann")
    guest = Seat(url, **call(url, f"tables/{host.table}/seats", {"name": "Ann"}))
    assert host.receive() == guest.seated | {"seat": 0} and not guest.seated["hints"]
    assert [one["name"] for one in host.receive()["seats"]] == ["You", "Ann #1"]
    assert refusal(url, f"tables/{host.table}/seats", {"name": "Cy"}) == (409, "This table is full.")
    assert found(url) == []


def test_the_first_player_can_have_bots_fill_the_empty_seats(url):
    host = waits(url, "Ann", "invitation", game="blumenkoenig", players=4)
    guest = Seat(url, **call(url, f"tables/{host.table}/seats", {"name": "Ben"}))
    assert host.receive()["waiting"] and guest.ask("start")["type"] == "error"
    started = host.ask("start")
    assert (started["names"], started["waiting"], started["hints"]) == (
        ["Ann", "Ben", "easy", "easy"],
        False,
        False,
    )


def test_a_player_who_leaves_frees_its_seat_and_the_last_takes_the_table_along(url, lobby):
    host = waits(url, "Ann", game="blumenkoenig")
    guest = Seat(url, **call(url, f"tables/{host.table}/seats", {"name": "Ben"}))
    host.receive()
    assert host.ask("leave")["gone"] and host.again().seated["type"] == "closed"
    assert guest.receive().items() >= {"seat": 0, "names": ["Ben"]}.items()
    assert guest.ask("leave")["gone"] and refusal(url, f"tables/{host.table}")[0] == 404
    assert lobby.store.tables() == []


@pytest.mark.parametrize(
    "name", ["<b>&amp;'\"", "'); DROP TABLE tables; --", "{seat}%s", "مريم", "👩\u200d🌾", "क्षत्रिय"]
)
def test_a_name_in_any_script_is_kept_as_it_is(url, lobby, name):
    host = waits(url, f" {name}\n", game="gardening")
    guest = Seat(url, **call(url, f"tables/{host.table}/seats", {"name": "Ben"}))
    assert (
        guest.position["seats"][0]["name"].strip("\u2068\u2069")
        == lobby.store.tables()[0].seats[0].name
        == name
    )


@pytest.mark.parametrize(
    "name", ["", " \u200b", "\u3164", "\u0301", "x" * 33, "a\x1b[2J", "a\u202eb", "\ud800", 7, None]
)
def test_a_name_that_is_empty_long_or_not_text_is_refused(url, name):
    status, message = refusal(url, "tables", {"name": name})
    assert status == 400 and message.startswith("name: ")


def test_abandoned_tables_expire_and_attended_ones_do_not(url, lobby):
    attended = waits(url, "Ann")
    waiting, playing, invited = (
        call(url, "tables", {"company": company})["table"] for company in ("lobby", "alone", "invitation")
    )

    def left_after(seconds):
        lobby.expire(time.time() + seconds)
        return {table.id for table in lobby.store.tables()}

    assert left_after(limits.WAITING_SECONDS - 60) == {attended.table, waiting, playing, invited}
    assert left_after(limits.WAITING_SECONDS + 60) == {attended.table, playing, invited}
    assert left_after(limits.PLAYING_SECONDS + 60) == {attended.table}
    assert "expired" in refusal(url, f"tables/{playing}")[1]
