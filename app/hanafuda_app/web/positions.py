"""A position as a message. It is made from a view and the names alone, so it can hold no hidden card."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from hanafuda_env import View
from hanafuda_env.render.scene import Seat, narrator_of, scene_of

Json = dict[str, Any]


def _isolated(name: str) -> str:
    """A name that runs from right to left must not turn its sentence round."""
    is_turned = {"R", "AL"} & set(map(unicodedata.bidirectional, name))
    return f"\u2068{name}\u2069" if is_turned else name


def _seat(seat: Seat, view: View, number: int) -> Json:
    piles = {f"{kind}s": cards for kind, cards in seat.captures.items()} if seat.zones is None else seat.zones
    return {
        **{name: getattr(seat, name) for name in ("name", "score", "notes", "badges", "hand", "hidden")},
        "piles": [{"name": name, "cards": cards} for name, cards in piles.items()],
        "progress": [one._asdict() for one in narrator_of(view).progress(view, number)],
    }


def _opening(view: View, names: Sequence[str]) -> Json:
    narrator = narrator_of(view)
    draws = [{"seat": one.seat, "card": one.cards[0]} for one in narrator.opening_draws(view)]
    return {
        "draws": draws,
        "choices": narrator.opening_choices(view),
        "lines": list(narrator.opening(view, names)),
    }


def position(view: View, names: Sequence[str], told: int, over: bool) -> Json:
    """`told` is how much of the round's history the seat has had. `over`: the match has ended too."""
    names = ["You" if seat == view.seat else _isolated(name) for seat, name in enumerate(names)]
    narrator, scene, spec = narrator_of(view), scene_of(view, names), view.setup.spec
    scoring = narrator.scoring(view, names) if view.player is None else None
    return {
        "seat": view.seat,
        "title": scene.title,
        "round": view.round,
        "player": view.player,
        "task": None if view.player is None else narrator.task(view),
        "winners": view.winners if over else None,
        "sides": view.sides,
        "seats": [_seat(seat, view, number) for number, seat in enumerate(scene.seats)],
        "field": scene.field,
        "pending": scene.pending,
        "stock": scene.stock_size,
        "buried": scene.buried,
        "moves": [
            {
                "action": action,
                "name": spec.action_name(action),
                "outcome": narrator.outcome(view, action, names),
            }
            for action in view.legal_actions()
        ],
        "events": [{"kind": one.kind, "seat": one.seat, "cards": one.cards} for one in view.history[told:]],
        "lines": list(narrator.moves(view, told, names)),
        "opening": _opening(view, names) if view.round == told == 0 else None,
        "scoring": scoring and {**scoring._asdict(), "tallies": [one._asdict() for one in scoring.tallies]},
    }
