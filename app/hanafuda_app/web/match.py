"""A table's game, replayed from what is stored, with what the table has to remember of its course."""

from collections import Counter

from hanafuda_app.web.store import Ending, StoredTable
from hanafuda_env import Game, View
from hanafuda_env.core.events import EVENT_BYTES, seen_by
from hanafuda_env.core.records import from_line
from hanafuda_env.render.scene import narrator_of


class Match:
    def __init__(self, stored: StoredTable) -> None:
        self.game = (
            from_line(stored.record, "The table's record").final()
            if stored.record
            else Game.from_setup(stored.setup, stored.seed)
        )
        # Counted by seat, since the number of another seat's actions may be a secret.
        self.moves_made: Counter[int] = Counter()
        self.round_end: dict[int, Game] = {}  # for each seat that has not moved since
        self.move_began = 0  # the number of actions before a move of several
        self._before_last_move: dict[int, tuple[int, bytes]] = {}  # by seat: the round and its events
        for action in stored.actions:
            self.advance(action)

    @property
    def is_composing(self) -> bool:
        return narrator_of(self.game).is_composing(self.game)

    def advance(self, action: int) -> Game | None:
        """The round's last position, if that action dealt another round."""
        game, seat = self.game, self.game.mover
        if not self.is_composing:
            self.move_began = self.moves_made.total()
        self.moves_made[seat] += 1
        self._before_last_move[seat] = game.round, game.round_event_rows
        self.round_end.pop(seat, None)
        ended = game.step_to_round_end(action)
        if ended is None or game.is_over:
            return None
        self.round_end = dict.fromkeys(range(game.players), ended)
        return ended

    def events_before_last_move(self, view: View) -> int:
        """How much of the view's history came before its seat's last action."""
        number, rows = self._before_last_move.get(view.seat, (None, b""))
        return len(seen_by(view.seat, rows)) // EVENT_BYTES if number == view.round else 0

    def forfeited(self, seat: int, reason: str) -> Ending:
        """That seat's side loses, and the best score among the others wins."""
        game = self.game
        others = {one: score for one, score in enumerate(game.scores) if (one - seat) % game.sides}
        return Ending(reason, seat, [one for one, score in others.items() if score == max(others.values())])
