"""The server is the referee: what a seat is sent, and what it may do."""

import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from benchmarks.served import call
from hanafuda_app.web import limits
from hanafuda_app.web.limits import RateLimit, Refusal
from tests.app.web.support import Seat, alone, mover_of, play_to_the_end, refusal, together

# Any other number in a message is taken for a card.
NO_CARDS = {
    *("number", "seat", "round", "player", "winners", "stock", "score", "hidden", "choices"),
    *("have", "need", "points", "players", "sides", "rounds"),
}


def cards_in(part):
    if isinstance(part, dict):
        part = [value for key, value in part.items() if key not in NO_CARDS]
    if isinstance(part, list):
        return set().union(*map(cards_in, part))
    return {part} if type(part) is int and part < 48 else set()


def views_in_turn(record, seat):
    """Each different view that a seat had, those of a round's end included."""
    views = []
    for game, action in zip(record.replay(), [*record.actions, None], strict=True):
        views.append(game.view(seat))
        if action is not None and (ended := game.step_to_round_end(action)):
            views.append(ended.view(seat))
    return [view for before, view in zip([None, *views], views, strict=False) if view != before]


@pytest.mark.parametrize(
    ("game", "players", "people"),
    [
        ("koikoi", 2, 2),
        ("koikoi", 2, 1),
        ("blumenkoenig", 3, 3),
        ("gardening", 2, 2),
        ("gardening", 4, 4),
        ("gardening", 3, 1),
        ("gostop", 3, 3),
        ("sakura", 4, 4),
        ("hachihachi", 3, 3),
    ],
)
def test_no_message_of_a_whole_match_holds_a_hidden_card_or_the_seed(
    url, lobby, unlimited, game, players, people
):
    settings = {"game": game, "players": players, "rounds": 2}
    seats = together(url, people, **settings) if people > 1 else [alone(url, **settings)]
    play_to_the_end(seats)
    record, seed = seats[0].record(), lobby.table(seats[0].table).stored.seed
    assert record.is_over and record.seed is None
    for number, seat in enumerate(seats):
        greeting, *positions = seat.received
        assert cards_in(greeting) == set() and str(seed) not in json.dumps(seat.received)
        for message, view in zip(positions, views_in_turn(record, number), strict=True):
            seen = set(range(48)).difference(view.unseen).union(*(event.cards for event in view.history))
            assert set(view.hand) <= cards_in(message) <= seen
            assert [tuple(one["hand"]) for one in message["seats"]] == list(view.known)
            offered = (
                []
                if people == 1 and (game, view.legal_actions()) == ("gardening", [48])
                else view.legal_actions()
            )
            assert [move["action"] for move in message["moves"]] == offered
        assert positions[-1]["winners"] == list(record.final().winners)


def test_a_wrong_message_gets_an_error_and_changes_nothing(url, lobby):
    seats = together(url)
    mover_of(seats).move()
    mover = mover_of(seats)
    waiter, number, legal = (
        seats[mover is seats[0]],
        mover.position["number"],
        mover.position["moves"][0]["action"],
    )
    move, stored = {"type": "move", "number": number, "action": legal}, lobby.table(mover.table).stored
    before = stored.actions[:]
    for seat, message, words in [
        (mover, move | {"action": 62}, "Illegal action"),
        (mover, move | {"action": 10**30}, "Illegal action"),
        (mover, move | {"number": number - 1}, "repeated or out of date"),
        (mover, move | {"action": str(legal)}, "integer"),
        (mover, move | {"action": True}, "integer"),
        (mover, {"type": "move"}, "missing"),
        (waiter, move | {"number": waiter.position["number"]}, "not your turn"),
        (waiter, move | {"seat": mover.seated["seat"]}, "Unknown key 'seat'"),
        (waiter, {"type": "sit", "token": mover.token}, "one seat"),
        (mover, {"type": "hint"}, "no hints between people"),
        (mover, {"type": "review", "step": 0}, "until the match is over"),
        (mover, {"type": "leave"}, "once the match has begun"),
        (mover, {"type": "start"}, "only while it waits"),
        (mover, {"type": ["move"]}, "Unknown type"),
        *((mover, text, "one JSON object") for text in ("", "{", "[1]", "null", "[" * 2000, b"{}")),
        (mover, json.dumps(move) + " " * 3000, "at most 2,048 bytes"),
        (mover, "花" * 1000, "at most 2,048 bytes"),
    ]:
        seat.socket.send(json.dumps(message) if isinstance(message, dict) else message)
        answer = seat.receive()
        assert answer["type"] == "error" and words in answer["message"]
    assert stored.actions == before and mover.move()["number"] == number + 1


def test_a_seat_belongs_to_its_token(url):
    ann, other = alone(url), alone(url)
    for token in ("", other.token, ann.token[:-1], "\ud800"):
        intruder = Seat(url, ann.table, token)
        assert intruder.seated == {
            "type": "closed",
            "message": "That token has no seat at this table.",
            "gone": True,
        }
        with pytest.raises(ConnectionClosed):
            intruder.receive()
    assert refusal(url, f"tables/{ann.table}/record", authorization=f"Bearer {other.token}")[0] == 403
    assert refusal(url, f"tables/{ann.table}/record", authorization=f"Bearer {ann.token}")[0] == 409
    assert len(ann.token) >= 32 and ann.again().seated["seat"] == 0


def test_a_seat_that_connects_again_finds_its_position_and_a_fifth_window_closes_the_first(url):
    seat = alone(url)
    position = seat.own_turn()
    windows = [seat.again() for _ in range(limits.MAX_SOCKETS_PER_SEAT)]
    assert {
        key: windows[-1].position[key] for key in ("seats", "moves", "number")
    }.items() <= position.items()
    assert seat.receive() == {
        "type": "closed",
        "message": "This seat is now open in another window.",
        "gone": False,
    }
    assert windows[0].move() == windows[1].receive()


def test_a_move_that_cannot_be_stored_is_not_made(url, lobby):
    mover = mover_of(together(url))
    lobby.store._db.execute("PRAGMA query_only = ON")
    assert "nothing has changed" in mover.move()["message"]
    lobby.store._db.execute("PRAGMA query_only = OFF")
    assert mover.move()["number"] == 1


@pytest.mark.parametrize(
    "settings",
    [
        *(
            {"opponent": name}
            for name in ("hard,simulations=2000000", "os:system", "mine", "checkpoint:../mine")
        ),
        {"opponent": "checkpoint:mine", "game": "gardening"},
        {"rules": "pyproject.toml"},
        {"rules": {"preset": "classic"}},
        {"rounds": 13},
        {"players": 3},
        {"seed": 1},
    ],
)
def test_a_client_can_name_only_what_is_on_offer(url, lobby, settings):
    assert refusal(url, "tables", {"settings": settings})[0] == 400
    assert lobby.store.tables() == []


def test_a_checkpoints_path_is_neither_offered_nor_taken(url, checkpoints):
    assert call(url, "offer")["checkpoints"] == [{"name": "checkpoint:mine", "game": "koikoi", "players": 2}]
    assert refusal(url, "tables", {"settings": {"opponent": str(checkpoints / "mine.safetensors")}})[0] == 400


def test_only_the_servers_own_pages_and_names_are_answered(url):
    seat = call(url, "tables", {})
    for origin in (url, "https://cards.example"):
        assert Seat(url, **seat, origin=origin).seated["type"] == "seated"
    for origin in ("https://other.example", "null", f"{url}1"):
        with pytest.raises(InvalidStatus, match="403"):
            Seat(url, **seat, origin=origin)
        assert refusal(url, "tables", {}, origin=origin)[0] == 403
    assert refusal(url, "offer", host="other.example", origin="http://other.example")[0] == 403
    assert call(url, "lobby", host="cards.example") == {"tables": []}


def test_size_rate_and_the_number_of_tables_are_limited(url, monkeypatch):
    assert refusal(url, "nothing") == (404, "Not Found.")
    assert refusal(url, "tables", b" " * 5000) == (413, "A message has at most 2,048 bytes.")
    monkeypatch.setattr(limits, "MESSAGES", (0.001, 4))
    seat = together(url)[0]
    assert ["Too many messages" in seat.ask("start")["message"] for _ in range(5)] == [False] * 3 + [True] * 2
    monkeypatch.setattr(limits, "MAX_TABLES", 1)
    assert refusal(url, "tables", {}) == (503, "The server is full, with 1 tables. Try again later.")


def test_a_rate_refills_with_time_and_counts_each_address_apart(monkeypatch):
    monkeypatch.setattr(limits.time, "monotonic", iter([0, 0, 0, 0, 0.5, 0.5]).__next__)
    rate, refused = RateLimit("requests", 2, 2), []
    for address in "aaabaa":
        try:
            refused.append(bool(rate.spend(address)))
        except Refusal as error:
            refused.append(error.status)
    monkeypatch.undo()
    assert refused == [False, False, 429, False, False, 429]


def test_a_hint_and_the_review_judge_the_seats_own_moves(url, unlimited):
    seat = alone(url, rounds=1, opponent="checkpoint:mine")
    legal, hint = [move["action"] for move in seat.own_turn()["moves"]], seat.ask("hint")
    assert [one["action"] for one in hint["options"]] == legal and hint["agent"] == "mine"
    assert sum(one["preference"] for one in hint["options"]) == pytest.approx(1)
    assert (
        max(hint["options"], key=lambda one: (one["chance"], one["action"] == hint["best"]))["action"]
        == hint["best"]
    )
    play_to_the_end([seat])
    record = seat.record()
    own = [action for game, action in zip(record.replay(), record.actions, strict=False) if game.player == 0]
    assert record.info == {"agents": ["Player", "mine"]}
    last = seat.ask("review", step=len(own))
    assert (last["steps"], last["played"], last["winners"]) == (len(own) + 1, None, seat.position["winners"])
    assert seat.ask("review", step=0)["played"] == own[0]
    assert seat.receive() == hint | {"number": None, "step": 0, "seat": 0}
    assert "steps 0 to" in seat.ask("review", step=-1)["message"]
