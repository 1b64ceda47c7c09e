"""The moves open to a person: their list, and which one a typed answer means."""

from collections.abc import Callable

from rich.text import Text

from hanafuda_agents.analysis.advice import Advice
from hanafuda_agents.search.equivalent_actions import choices
from hanafuda_app.terminal.keyboard import normalise
from hanafuda_app.terminal.screen import Block, Screen
from hanafuda_env import HanafudaError, View
from hanafuda_env.cards import DECK, cards_named
from hanafuda_env.core.narrator import Phrase, joined
from hanafuda_env.render.listing import label
from hanafuda_env.render.terminal import chip
from hanafuda_env.support.errors import brief

_MIN_PREFIX_LENGTH = 3  # anything shorter is more likely a typo than a choice


class Menu:
    def __init__(self, view: View) -> None:
        self._view = view
        self._actions = {str(number): action for number, action in enumerate(view.legal_actions(), start=1)}

    @property
    def numbers(self) -> str:
        return "1" if len(self._actions) == 1 else f"1-{len(self._actions)}"

    def _name(self, action: int) -> str:
        return self._view.setup.spec.action_name(action)

    def _label(self, action: int) -> str:
        return label(action) if action < len(DECK) else self._name(action)

    def _entry(self, action: int) -> Text:
        if action >= len(DECK):
            return Text.assemble((self._name(action), "bold"))
        kind = self._view.setup.spec.narrator.kind_of(action)
        return chip(action) + ("" if label(action).endswith(kind) else f" {kind}")

    def _lines(self, screen: Screen, remark: Callable[[int], Phrase]) -> Block:
        entries = {number: self._entry(action) for number, action in self._actions.items()}
        width = max(entry.cell_len for entry in entries.values()) + 2
        lines = []
        for number, entry in entries.items():
            lead = Text.assemble((f"{number:>2}  ", "bold"), entry, " " * (width - entry.cell_len))
            lines += screen.typesetter.wrap(remark(self._actions[number]), lead)
        return lines

    def lines(self, screen: Screen) -> Block:
        return self._lines(screen, lambda action: screen.narrator.outcome(self._view, action, screen.names))

    def hint(self, screen: Screen, advice: Advice, adviser: str) -> Block:
        def remark(action: int) -> Phrase:
            return (
                f"{advice.chances[action]:6.1%}",
                f"  {adviser}'s choice" if action == advice.best else "",
            )

        heading = screen.typesetter.wrap((f"Your chance of winning the match, as {adviser} judges it:",))
        return heading + self._lines(screen, remark)

    def _words(self, action: int) -> list[str]:
        names = [self._label(action), self._name(action).replace("-", "")]
        if action < len(DECK):
            names += [DECK[action].month, DECK[action].plant, DECK[action].kind]
        return normalise(" ".join(names)).split()

    def _matching(self, answer: str) -> list[str]:
        """The numbers of the moves that the answer names in full, or else by words, or by their starts."""
        typed = answer.split()
        if not any(word.isalpha() for word in typed):
            return []
        exact, whole, begun = [], [], []
        for number, action in self._actions.items():
            words = self._words(action)
            starts = {word[:end] for word in words for end in range(_MIN_PREFIX_LENGTH, len(word))}
            if answer == normalise(self._name(action)):
                exact.append(number)
            elif set(typed) <= set(words):
                whole.append(number)
            elif set(typed) <= {*words, *starts}:
                begun.append(number)
        return exact or whole or begun

    def _naming(self, answer: str) -> list[str]:
        """The numbers of the cards that go by this name in any language."""
        cards = () if answer.isascii() and len(answer) < _MIN_PREFIX_LENGTH else cards_named(answer)
        return [number for number, action in self._actions.items() if action in cards]

    def action(self, answer: str) -> int:
        """The action that a normalised answer means. The error for any other answer says what to type."""
        numbers = [answer] if answer in self._actions else self._matching(answer) or self._naming(answer)
        meant = {self._actions[number] for number in numbers}
        if meant and any(meant <= set(choice) for choice in choices(self._view)):  # any of them will do
            return self._actions[numbers[0]]
        if numbers:
            raise HanafudaError(f"{brief(answer)} fits {joined(numbers)}. Type the number.")
        typo = f"{brief(answer)} is not on the menu. " if answer else ""
        raise HanafudaError(f"{typo}Type {self.numbers}, a name, help or quit.")
