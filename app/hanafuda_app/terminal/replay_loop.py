"""Stepping through a recorded match."""

import contextlib
from collections.abc import Iterator
from itertools import islice

from hanafuda_app.records.saved_match import SavedMatch
from hanafuda_app.terminal.keyboard import Quit, ask, is_interactive
from hanafuda_app.terminal.screen import Block, Screen, ShownPosition
from hanafuda_env import Game, Record
from hanafuda_env.data.koikoi_ai.matches import MADE_UP_DEAL
from hanafuda_env.support.errors import printable

_MAX_FAULT_LENGTH = 1000
_PROMPT = "Enter: next, b: back, r: next round, e: end, q: quit >"


class _ReplayLoop:
    def __init__(self, record: Record, final: Game, screen: Screen) -> None:
        self._record, self._final, self._screen = record, final, screen

    def _positions(self) -> Iterator[ShownPosition]:
        """Each deal, and the position after each action."""
        screen = self._screen
        game = next(self._record.replay())
        position = screen.position(game, 0)
        yield position
        for action in self._record.actions:
            events_shown, ended = len(position.view.history), game.step_to_round_end(action)
            if ended and not game.is_over:
                yield screen.position(ended, events_shown)
                events_shown = 0
            position = screen.position(game, events_shown)
            yield position

    def _narration(self, position: ShownPosition) -> list[Block]:
        screen, view = self._screen, position.view
        is_first = view.round == position.events_shown == 0
        draw = screen.sentences(screen.narrator.opening(view, screen.names)) if is_first else []
        return [draw + screen.moves(position), screen.scoring(view) if position.ends_round else []]

    def _ending(self) -> Block:
        screen, fault = self._screen, self._record.info.get("fault")
        lines = screen.result(self._final)
        if self._record.info.get(MADE_UP_DEAL) is True:
            lines += screen.typesetter.wrap(("The players left before this round. Its deal is made up.",))
        if isinstance(fault, str):
            lines += screen.typesetter.wrap((printable(fault[:_MAX_FAULT_LENGTH]),))
        return lines

    def print_all(self) -> None:
        """Every move, with the table as it was dealt and as each round left it."""
        screen = self._screen
        for position in self._positions():
            shows_table = position.events_shown == 0 or position.ends_round
            if shows_table:
                screen.show(*screen.table(position), *self._narration(position))
            elif lines := screen.moves(position):
                screen.terminal.show(*lines)
        if not shows_table:
            screen.show(*screen.table(position))
        screen.show(self._ending())

    def step_through(self, notes: Block) -> None:
        screen, coming = self._screen, self._positions()
        seen: list[ShownPosition] = []

        def exists(index: int) -> bool:
            seen.extend(islice(coming, max(0, index + 1 - len(seen))))
            return index < len(seen)

        index = 0
        while exists(index):
            position, is_last = seen[index], not exists(index + 1)
            closing = self._ending() if is_last else notes if index == 0 else []
            screen.show(*screen.table(position), *self._narration(position), closing)
            command = self._command("Enter or q: quit, b: back >" if is_last else _PROMPT)
            if command == "back":
                index = max(0, index - 1)
            elif command == "next":
                index += 1
            else:
                while exists(index + 1) and (
                    command == "end" or seen[index].view.round == position.view.round
                ):
                    index += 1

    def _command(self, prompt: str) -> str:
        commands = {"": "next", "next round": "round"}
        commands |= {typed: name for name in ("next", "back", "round", "end") for typed in (name, name[0])}
        while (answer := ask(self._screen.terminal, prompt)) not in commands:
            self._screen.say("Press Enter for the next move, or type back, round, end or quit.")
        return commands[answer]


def replay_match(saved: SavedMatch, seat: int | None) -> None:
    """Step through a match as `seat` saw it; None opens every hand. Without a terminal, print it all."""
    screen = Screen(saved.final, saved.names, None if seat is None else saved.final.view(seat).seat)
    loop = _ReplayLoop(saved.record, saved.final, screen)
    notes = screen.sentences((note,) for note in saved.notes)
    with contextlib.suppress(Quit, KeyboardInterrupt):
        if is_interactive():
            loop.step_through(notes)
            return
        if notes:
            screen.terminal.show(*notes)
        loop.print_all()
