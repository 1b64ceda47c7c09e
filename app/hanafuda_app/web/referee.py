"""A table's match: who may move, what each seat is sent, the bots, the clock, and how it ends."""

import asyncio
import contextlib
import functools
from dataclasses import asdict, replace

from hanafuda_app.web import lesson, limits
from hanafuda_app.web.agent_pool import AgentPool
from hanafuda_app.web.clock import Clock
from hanafuda_app.web.limits import Refusal
from hanafuda_app.web.match import Match
from hanafuda_app.web.messages import Json, happenings, position_message
from hanafuda_app.web.reviewer import Reviewer
from hanafuda_app.web.seating import Connection, Seating, agent_name
from hanafuda_app.web.store import Ending, Locked, StandIn, Store, StoredTable, patiently
from hanafuda_env import Game, HanafudaError, Record, View
from hanafuda_env.core.game import illegal_action
from hanafuda_env.core.records import from_line
from hanafuda_env.render.scene import narrator_of


class Referee:
    """As in `Table`, a change is checked, stored and made without waiting in between."""

    def __init__(self, stored: StoredTable, store: Store, agents: AgentPool, seating: Seating) -> None:
        self.stored, self._store, self._agents = stored, store, agents
        self.seating, self._clock = seating, Clock()
        self._replayed: Match | None = None
        self._reviewer: Reviewer | None = None
        self._last_sent: dict[int, View] = {}
        self._bot_task: asyncio.Task[None] | None = None
        self._step_allowed: int | None = None  # the number of the watched agent's move that may be made

    @property
    def is_over(self) -> bool:
        return self.stored.ending is not None or (self.stored.started and self.match.game.is_over)

    @property
    def is_alone(self) -> bool:
        return len(self.seating.people) == 1

    @property
    def _is_spectated(self) -> bool:
        """Whether its one person only looks on."""
        return self.stored.company == "record" or self.stored.settings.watched is not None

    @property
    def match(self) -> Match:
        if self._replayed is None:
            self._replayed = Match(self.stored)
            self._note_if_played_out(self._replayed.game)
        return self._replayed

    def _note_if_played_out(self, game: Game) -> None:
        if game.is_over and self.stored.ending is None:
            self.stored.ending = Ending("played", None, list(game.winners))
            with contextlib.suppress(Refusal):  # the next replay finds it again
                self._store.update(self.stored, ending=self.stored.ending)

    def in_play(self) -> Match:
        if not self.stored.started or self.is_over:
            raise Refusal(
                "The match has not begun." if not self.stored.started else "The match is over.", 409
            )
        return self.match

    def require_over(self) -> None:
        if not self.is_over:
            raise Refusal("That has to wait until the match is over.", 409)

    def forget_if_idle(self) -> None:
        if self.stored.ending and not self.seating.connections:
            self._replayed, self._reviewer, self._last_sent = None, None, {}

    def new_stand_in(self, seat: int, reason: str) -> StandIn:
        return StandIn(seat, agent_name(self.stored.settings.opponent), reason, len(self.stored.actions))

    def require_playing(self, seat: int) -> None:
        if self._is_spectated or not self.seating.is_person_playing(seat):
            raise Refusal("You are only watching this match.", 409)

    def resign(self, seat: int) -> None:
        self.in_play()
        self.require_playing(seat)
        self._forfeit(seat, "resigned")

    def _forfeit(self, seat: int, reason: str) -> None:
        """At a table of three or more, the other people may want to play on."""
        others = [one for one in self.seating.people if one != seat and self.seating.is_person_playing(one)]
        if others and self.stored.setup.players > 2:
            self.hand_over(seat, reason)
        else:
            self.end(seat, reason)

    def hand_over(self, seat: int, reason: str) -> None:
        self._store.update(self.stored, stand_ins=[*self.stored.stand_ins, self.new_stand_in(seat, reason)])
        if self.match.game.player == seat:
            self._clock.stop()
        self.seating.tell_presence()
        self._broadcast(self.match.game, even_if_unchanged=True)
        self.let_bots_move()

    def end(self, seat: int, reason: str) -> None:
        self._store.update(self.stored, ending=self.match.forfeited(seat, reason))
        self._clock.stop()
        self._broadcast(self.match.game, even_if_unchanged=True)

    def _restart_clock(self) -> None:
        seconds, seat = self.stored.settings.clock, self.match.game.player
        self._clock.stop()
        if seconds and seat is not None and not self.is_over and not self._is_servers_turn():
            is_first = seat in self.match.round_end or not self.match.moves_made[seat]
            seconds += limits.SECONDS_TO_READ_A_SCORE * is_first
            self._clock.start(seconds, functools.partial(self._forfeit, seat, "time"))

    def _names(self, own: int | None) -> list[str]:
        names = [seat.name for seat in self.stored.seats]
        names = [
            f"{name} #{n}" if names.count(name) > 1 or name == "You" else name for n, name in enumerate(names)
        ]
        return ["You" if n == own and not self._is_spectated else name for n, name in enumerate(names)]

    def _is_automatic(self, view: View) -> bool:
        """Whether the table makes this seat's only move for it.

        Not among people, where the speed of such a move would tell that there was no other.
        """
        return self.is_alone and narrator_of(view).goes_without_saying(view)

    def _position(self, view: View, events_shown: int) -> Json:
        match, seat, ending = self.match, view.seat, self.stored.ending
        message = position_message(view, self._names(seat), events_shown, False)
        if ending:
            message |= {"winners": ending.winners, "player": None, "task": None}
        if ending or self._is_automatic(view) or self.seating.stand_in(seat):
            message["moves"] = []
        if self.stored.company == "lesson":
            message |= lesson.guidance(len(self.stored.actions), message["moves"])
        return {
            "type": "position",
            "number": match.moves_made[seat],
            "ending": ending and asdict(ending),
            "clock": None if view.player is None else self._clock.seconds_left,
            "undo": bool(message["moves"]) and match.is_composing and not self._is_spectated,
            **message,
        }

    def _broadcast(self, game: Game, even_if_unchanged: bool = False) -> None:
        """A seat whose view has not changed is sent nothing, as that would tell it of a secret action."""
        for seat in set(self.seating.connections.values()):
            view, before = game.view(seat), self._last_sent[seat]
            if even_if_unchanged or view != before:
                message = self._position(view, len(before.history) if before.round == view.round else 0)
                self._last_sent[seat] = view
                for connection in self.seating.sockets_of(seat):
                    connection.send(message)

    def _play(self, action: int) -> None:
        match = self.match
        self._store.add_move(self.stored, action)
        ended = match.advance(action)
        self._note_if_played_out(match.game)
        if not match.is_composing:
            self._restart_clock()
        if ended:
            self._broadcast(ended)
        self._broadcast(match.game)

    def _own_turn(self, seat: int, number: int) -> Match:
        match = self.in_play()
        if match.game.player != seat:
            raise Refusal("It is not your turn.")
        if number != match.moves_made[seat]:
            raise Refusal(
                f"That move is repeated or out of date: your next is number {match.moves_made[seat]}."
            )
        return match

    def move(self, seat: int, number: int, action: int) -> None:
        game = self._own_turn(seat, number).game
        self.require_playing(seat)
        if action not in game.legal_actions():
            raise illegal_action(game.setup, action, game.legal_actions())
        if self.stored.company == "lesson" and action != lesson.action_at(len(self.stored.actions)):
            raise Refusal("The lesson goes on only with the move that it names.")
        self._play(action)
        self.let_bots_move()

    def undo(self, seat: int, number: int) -> None:
        match = self._own_turn(seat, number)
        self.require_playing(seat)
        if not match.is_composing:
            raise Refusal("Only a move that is not finished yet can be undone.")
        self._store.drop_moves_from(self.stored, match.move_began)
        self._replayed = None
        self._broadcast(self.match.game)

    def step(self, seat: int, number: int) -> None:
        self._own_turn(seat, number)
        if self.stored.settings.watched is None:
            raise Refusal("That is only for a table at which you watch an agent.")
        self._step_allowed = number
        self.let_bots_move()

    def _is_servers_turn(self) -> bool:
        if not self.stored.started or self.is_over:
            return False
        game = self.match.game
        if not self.seating.is_person_playing(game.mover) or self._step_allowed == self.match.moves_made[0]:
            return True
        return self.is_alone and self._is_automatic(game.view(game.mover))

    def let_bots_move(self) -> None:
        if self._is_servers_turn() and (self._bot_task is None or self._bot_task.done()):
            self._bot_task = asyncio.create_task(self._move_bots())

    async def _choose(self, game: Game) -> int:
        settings = self.stored.settings
        if self.stored.company == "lesson":
            return lesson.action_at(len(self.stored.actions))
        if game.mover in self.seating.people and self._is_automatic(game.view(game.mover)):
            return game.legal_actions()[0]
        return await self._agents.choose(
            settings.opponent if game.mover else settings.watched or settings.opponent, game
        )

    def _play_if_still_due(self, action: int, match: Match, after: int) -> None:
        """While an agent thinks, a person may resign or take the seat back."""
        if self._replayed is match and len(self.stored.actions) == after and self._is_servers_turn():
            self._play(action)

    async def _move_bots(self) -> None:
        try:
            while self._is_servers_turn():
                match, after = self.match, len(self.stored.actions)
                action = await self._choose(match.game.clone())
                with contextlib.suppress(Locked):
                    await patiently(self._play_if_still_due, action, match, after)
        except HanafudaError as error:  # the next connection tries again
            self.seating.tell_all({"type": "error", "message": str(error)})

    async def hint(self, seat: int) -> Json:
        match = self.in_play()
        if match.game.player != seat or not self.is_alone:
            raise Refusal("It is not your turn." if self.is_alone else "There are no hints between people.")
        about = {"type": "advice", "number": match.moves_made[seat], "step": None}
        return about | await self._agents.advise(match.game.view(seat), self.stored.settings.opponent)

    def reviewer(self) -> Reviewer:
        self._reviewer = self._reviewer or Reviewer(
            self.record(), self._agents, self.stored.settings.opponent, self._names
        )
        return self._reviewer

    def record(self) -> Record:
        self.require_over()
        stored = self.stored
        if stored.record and stored.company == "record":
            return from_line(stored.record, "The table's record")
        info: Json = {"agents": [seat.name for seat in stored.seats]}
        if stored.ending and stored.ending.reason != "played":
            info["ending"] = asdict(stored.ending)
        if stored.stand_ins:
            info["stand_ins"] = [*map(asdict, stored.stand_ins)]
        return replace(self.match.game.record(), seed=None).with_info(**info)

    def catch_up(self, connection: Connection, seat: int) -> None:
        """Send a socket the position, and before it the last round's end if the seat has not moved since."""
        match = self.match
        self._last_sent[seat] = now = match.game.view(seat)
        unseen_end = (
            [match.round_end[seat].view(seat)] if seat in match.round_end and not self.is_over else []
        )
        for view in *unseen_end, now:
            recent = happenings(view, self._names(seat), match.events_before_last_move(view))
            connection.send(self._position(view, 0) | {"recent": recent})

    def start_clock(self) -> None:
        """Unless it runs already."""
        if self.stored.started and self._clock.seconds_left is None:
            self._restart_clock()

    def close(self) -> None:
        self._clock.stop()
        if self._bot_task:
            self._bot_task.cancel()
