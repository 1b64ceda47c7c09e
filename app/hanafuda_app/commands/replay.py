"""`hanafuda replay`: stepping through a recorded match."""

import contextlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from hanafuda_app.commands.match_reader import open_match
from hanafuda_app.terminal.keyboard import Quit, ask, is_interactive
from hanafuda_app.terminal.screen import Block, Moment, Screen
from hanafuda_env import Game, Record
from hanafuda_env.data.koikoi_ai.matches import MADE_UP_DEAL
from hanafuda_env.support.errors import printable

_LONGEST_FAULT = 1000
_PROMPT = "Enter: next, b: back, r: next round, e: end, q: quit >"


class _Replay:
    def __init__(self, record: Record, final: Game, screen: Screen) -> None:
        self._record, self._final, self._screen = record, final, screen

    def _moments(self) -> Iterator[Moment]:
        """Each deal, and the position after each action."""
        screen = self._screen
        game = next(self._record.replay())
        moment = screen.moment(game, 0)
        yield moment
        for action in self._record.actions:
            told, ended = len(moment.view.history), game.step_to_round_end(action)
            if ended and not game.is_over:
                yield screen.moment(ended, told)
                told = 0
            moment = screen.moment(game, told)
            yield moment

    def _story(self, moment: Moment) -> list[Block]:
        screen, view = self._screen, moment.view
        is_first = view.round == moment.told == 0
        draw = screen.sentences(screen.narrator.opening(view, screen.names)) if is_first else []
        return [draw + screen.moves(moment), screen.scoring(view) if moment.ends_round else []]

    def _ending(self) -> Block:
        screen, fault = self._screen, self._record.info.get("fault")
        lines = screen.result(self._final)
        if self._record.info.get(MADE_UP_DEAL) is True:
            lines += screen.typesetter.wrap(("The players left before this round. Its deal is made up.",))
        if isinstance(fault, str):
            lines += screen.typesetter.wrap((printable(fault[:_LONGEST_FAULT]),))
        return lines

    def print_all(self) -> None:
        """Every move, with the table as it was dealt and as each round left it."""
        screen = self._screen
        for moment in self._moments():
            shows_table = moment.told == 0 or moment.ends_round
            if shows_table:
                screen.show(*screen.table(moment), *self._story(moment))
            elif lines := screen.moves(moment):
                screen.terminal.show(*lines)
        if not shows_table:
            screen.show(*screen.table(moment))
        screen.show(self._ending())

    def step_through(self, notes: Block) -> None:
        screen, coming = self._screen, self._moments()
        seen: list[Moment] = []

        def exists(place: int) -> bool:
            seen.extend(islice(coming, max(0, place + 1 - len(seen))))
            return place < len(seen)

        place = 0
        while exists(place):
            moment, is_last = seen[place], not exists(place + 1)
            closing = self._ending() if is_last else notes if place == 0 else []
            screen.show(*screen.table(moment), *self._story(moment), closing)
            command = self._command("Enter or q: quit, b: back >" if is_last else _PROMPT)
            if command == "back":
                place = max(0, place - 1)
            elif command == "next":
                place += 1
            else:
                while exists(place + 1) and (command == "end" or seen[place].view.round == moment.view.round):
                    place += 1

    def _command(self, prompt: str) -> str:
        commands = {"": "next", "next round": "round"}
        commands |= {typed: name for name in ("next", "back", "round", "end") for typed in (name, name[0])}
        while (answer := ask(self._screen.terminal, prompt)) not in commands:
            self._screen.say("Press Enter for the next move, or type back, round, end or quit.")
        return commands[answer]


def replay(path: Path, *, match: int = 1, seat: int | None = None) -> None:
    """Step through a file's match number `match`, from 1, with all hands open or as `seat` saw it."""
    found = open_match(path, match)
    screen = Screen(found.final, found.names, None if seat is None else found.final.view(seat).seat)
    shown = _Replay(found.record, found.final, screen)
    remarks = screen.sentences((note,) for note in found.notes)
    with contextlib.suppress(Quit, KeyboardInterrupt):
        if is_interactive():
            shown.step_through(remarks)
            return
        if remarks:
            screen.terminal.show(*remarks)
        shown.print_all()
