"""Playing a match: a person in seat 0 against an agent in every other."""

import contextlib
import functools
import time
from collections.abc import Iterator

from hanafuda_agents.agent import Agent, AgentError, checked_act
from hanafuda_agents.analysis.advice import Adviser
from hanafuda_agents.analysis.match_luck import match_luck
from hanafuda_agents.analysis.review import review
from hanafuda_app.records.autosave import Autosave
from hanafuda_app.terminal.keyboard import Quit, ask, is_interactive
from hanafuda_app.terminal.menu import Menu
from hanafuda_app.terminal.review_pages import review_blocks
from hanafuda_app.terminal.screen import Block, Screen
from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.core.narrator import Narrator, counted
from hanafuda_env.support.errors import printable, shell_word

PERSON = 0

_DRAW_SECONDS = 0.5  # between the lines of the draw for first dealer


def _help(narrator: Narrator, view: View) -> Iterator[str]:
    yield narrator.primer
    yield from narrator.terms(view)
    yield "Type a move's number or its name: moon, aug plain, or a month alone."
    if narrator.progress(view, PERSON):
        yield (
            f"Under {narrator.guide_name.capitalize()}, 2/3 is two cards of the three needed, 5pt is one "
            "that is made, and - is one that the captures have ruled out."
        )
    yield (
        f"hint gives each move's chance of winning the match, {narrator.guide_name} lists the "
        f"{narrator.guide_name}, table shows the table again, and q or quit leaves."
    )


class _PlayLoop:
    def __init__(self, game: Game, agent: Agent, autosave: Autosave | None) -> None:
        self._game, self._agent, self._autosave = game, agent, autosave
        self._opponents = [str(agent.name)] * (game.players - 1)
        self._screen = Screen(game, ["You", *self._opponents], PERSON)
        self._events_shown = 0  # of this round's history

    @functools.cached_property
    def _adviser(self) -> Adviser:
        """Loaded when first asked, as that takes seconds. It shares no generator with the opponent."""
        return Adviser()

    def save(self, **info: str) -> None:
        if self._autosave:
            self._autosave.save(self._game.record().with_info(agents=["human", *self._opponents], **info))

    def run(self) -> None:
        self._show_opening()
        game = self._game
        while not game.is_over:
            action = self._choose() if game.player == PERSON else checked_act(self._agent, game)
            ended = game.step_to_round_end(action)
            self.save()
            if ended:
                self._show_round_end(ended)

    def show_ending(self, seed: int) -> None:
        game, screen = self._game, self._screen
        if game.is_over:
            screen.show(screen.result(game))
            screen.say(f"The seed was {seed}.")
        else:
            screen.say("")
            screen.say(f"You left in round {game.round + 1}. Scores: {screen.standing(game.scores)}.")
        if self._autosave:
            path, match = printable(shell_word(self._autosave.path)), self._autosave.match_number
            option = f" --match {match}" if match > 1 else ""
            screen.terminal.show(f"Saved. To see it again: hanafuda replay {path}{option}")

    def review(self) -> None:
        self._pause("Press Enter for a review of your moves, or q to leave.")
        with self._reporting_failure("review"):
            record = self._game.record()
            found = review(record, self._adviser, [PERSON], progress=True)
            luck = match_luck(record, self._agent.sees_all)
            self._screen.page(review_blocks(found, luck, self._game, self._screen))

    def _hint(self, menu: Menu, view: View) -> None:
        with self._reporting_failure("hint"):
            self._screen.show(menu.hint(self._screen, self._adviser.advise(view), self._adviser.name))

    @contextlib.contextmanager
    def _reporting_failure(self, what: str) -> Iterator[None]:
        """A hint or review that fails is reported, and does not end the match."""
        try:
            yield
        except HanafudaError as error:
            self._screen.say(printable(f"There is no {what}. {error}"))

    def _show_opening(self) -> None:
        game, screen = self._game, self._screen
        others = (
            screen.names[1]
            if game.players == 2
            else f"{screen.names[1].removesuffix(' #1')} in {game.players - 1} seats"
        )
        title = f"{game.setup.spec.title}: {counted(game.rounds, 'round')} against {others}"
        screen.show(screen.typesetter.rule(title))
        if self._agent.sees_all:
            screen.say(f"{screen.names[1].removesuffix(' #1')} sees your hand and the stock.")
        for phrase in screen.narrator.opening(game.view(PERSON), screen.names):
            if is_interactive() and screen.terminal.is_terminal:
                time.sleep(_DRAW_SECONDS)
            screen.say(*phrase)
        self._pause("Press Enter to begin.")

    def _pause(self, prompt: str) -> None:
        while is_interactive() and self._answer_help(
            ask(self._screen.terminal, prompt), self._game.view(PERSON)
        ):
            pass

    def _show_round_end(self, ended: Game) -> None:
        screen = self._screen
        position = screen.position(ended, self._events_shown)
        screen.show(
            *screen.table(position, own_hand=False), screen.moves(position), screen.scoring(position.view)
        )
        self._events_shown = 0
        if not self._game.is_over:
            self._pause(f"Press Enter for round {self._game.round + 1}.")

    def _answer_help(self, answer: str, view: View) -> bool:
        """Answer a request for help, and tell whether it was one."""
        screen = self._screen
        if answer in ("h", "help", "?"):
            screen.show(*(screen.typesetter.wrap((text,)) for text in _help(screen.narrator, view)))
        elif answer in ("y", "yaku", screen.narrator.guide_name):
            screen.show(screen.guide(view))
        else:
            return False
        return True

    def _choose(self) -> int:
        screen = self._screen
        position = screen.position(self._game, self._events_shown)
        view, menu = position.view, Menu(position.view)
        if screen.narrator.goes_without_saying(view):
            return view.legal_actions()[0]
        self._events_shown = len(view.history)
        menu_is_hand = set(view.hand) <= set(view.legal_actions())
        blocks: list[Block] = [
            *screen.table(position, own_hand=not menu_is_hand),
            screen.moves(position),
            menu.lines(screen),
        ]
        screen.show(*blocks)
        prompt = f"{screen.narrator.task(view).capitalize()} ({menu.numbers}, hint, help, quit):"
        while True:
            answer = ask(screen.terminal, prompt)
            if answer in ("t", "table"):
                screen.show(*blocks)
            elif answer == "hint":
                self._hint(menu, view)
            elif not self._answer_help(answer, view):
                try:
                    return menu.action(answer)
                except HanafudaError as error:
                    screen.say(str(error))


def play_match(
    game: Game, opponent: Agent, *, seed: int, autosave: Autosave | None, with_review: bool
) -> None:
    """Play `game` at the terminal. Quitting, Ctrl-C and the end of input all return normally.

    `opponent` is prepared for the game's setup. `seed` is shown once the match is over.
    """
    loop = _PlayLoop(game, opponent, autosave)
    loop.save()
    try:
        loop.run()
    except (Quit, KeyboardInterrupt):
        pass
    except AgentError as error:
        loop.save(fault=str(error))
        raise
    loop.show_ending(seed)
    if with_review and game.is_over:
        with contextlib.suppress(Quit, KeyboardInterrupt):
            loop.review()
