"""The steps of a finished match's review."""

from typing import NamedTuple

from hanafuda_env import Record, View
from hanafuda_env.render.scene import narrator_of


class ReviewStep(NamedTuple):
    view: View
    events_shown: int  # the events of its history that earlier steps have shown
    action: int | None  # None at an end


def steps_by_seat(record: Record) -> list[list[ReviewStep]]:
    """Each of a seat's decisions, each round's end, and where a match that was cut short stood."""
    found: list[list[ReviewStep]] = [[] for _ in range(record.players)]

    def note(view: View, action: int | None) -> None:
        own = found[view.seat]
        own.append(
            ReviewStep(
                view, len(own[-1].view.history) if own and own[-1].view.round == view.round else 0, action
            )
        )

    game = next(record.replay())
    for action in record.actions:
        view = game.view(game.mover)
        if not narrator_of(view).goes_without_saying(view):
            note(view, action)
        if ended := game.step_to_round_end(action):
            for seat in range(record.players):
                note(ended.view(seat), None)
    for seat in range(0 if game.is_over else record.players):
        note(game.view(seat), None)
    return found
