"""A review as lines for the terminal."""

from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.text import Text

from hanafuda_agents.analysis.match_luck import SeatLuck
from hanafuda_agents.analysis.review import Review, Summary, Verdict
from hanafuda_app.terminal.screen import Block, Screen, seat_names
from hanafuda_env import Game
from hanafuda_env.cards import DECK
from hanafuda_env.core.narrator import Phrase, counted
from hanafuda_env.render.scene import narrator_of
from hanafuda_env.render.terminal import coloured

_NAME_AND_MOVE_WIDTH = 35  # of a row; the numbers and the longest card take the rest
_NOISE, _BLUNDER = 0.005, 0.05
_LEGEND = (
    "Chance is the player's chance of winning the match after the move, judged only on what that player "
    "could see. Cost is the percentage points by which the best move is better; under half a point is "
    "noise. Forced moves are left out."
)
_LUCK_LEGEND = (
    "Luck is the percentage points of the chance of winning that the deals and the cards drawn gave a "
    "player, judged with all hands open. A win is worth 100, and a loss 0."
)


def _named(decision: Verdict, action: int) -> Phrase:
    return (action if action < len(DECK) else decision.view.setup.spec.action_name(action),)


def _played(decision: Verdict) -> Phrase:
    verb = (
        ""
        if decision.action >= len(DECK)
        else f"{narrator_of(decision.view).verb(decision.view, decision.action)} "
    )
    return (verb, *_named(decision, decision.action))


def _cost(cost: float, width: int) -> Text:
    style = "dim" if cost < _NOISE else "bold red" if cost >= _BLUNDER else ""
    return Text.assemble(((f"{100 * cost:.1f}" if cost else "-").rjust(width), style))


def _padded(text: Text | str, width: int) -> Text:
    padded = Text.assemble(text)
    return padded + " " * (width - padded.cell_len)


class _Pages:
    def __init__(self, review: Review, screen: Screen) -> None:
        self._screen, self._typesetter = screen, screen.typesetter
        (self.adviser,) = seat_names([review.adviser])
        self._move_width = max((coloured(_played(one)).cell_len for one in review.unforced), default=0)
        longest = max(map(cell_len, screen.names))
        name_width = _NAME_AND_MOVE_WIDTH - max(self._move_width, 25)
        self._is_numbered = len(review.seats) > 1 and longest > name_width
        self._players = {
            seat: f"#{seat}" if self._is_numbered else screen.names[seat] for seat in review.seats
        }

    def _row(
        self, turn: str, player: str, move: Text | str, chance: str, cost: Text | str, best: Text | str
    ) -> Text:
        width = max(map(cell_len, ["Player", *self._players.values()]))
        who = [_padded(player, width)] if len(self._players) > 1 else []
        cells = [turn.rjust(4), *who, _padded(move, self._move_width), chance.rjust(6), cost, best]
        return Text("  ").join(map(Text.assemble, cells))

    def round(self, decisions: Sequence[Verdict]) -> Block:
        view = decisions[0].view
        title = f"Round {view.round + 1} of {view.rounds}"
        heading = self._row("Turn", "Player", "Move", "Chance", " Cost", "Best move")
        heading.stylize("underline")
        lines = [*self._typesetter.rule(title, self._screen.standing(view.scores)), heading]
        for one in decisions:
            best = coloured(_named(one, one.advice.best)) if one.cost else Text("the same", "dim")
            who, move = self._players[one.view.seat], coloured(_played(one))
            lines.append(
                self._row(str(one.turn + 1), who, move, f"{one.chance:.1%}", _cost(one.cost, 5), best)
            )
        return lines

    def _label(self, seat: int) -> Text:
        name, number = self._screen.names[seat], f" #{seat}"
        name += number if self._is_numbered and not name.endswith(number) else ""
        return Text.assemble((name, "bold"), ": ")

    def luck(self, seats: Sequence[SeatLuck]) -> Block:
        lines = self._typesetter.wrap((_LUCK_LEGEND,)) if seats else []
        for one in seats:
            result, deals, draws = (
                round(100 * part) for part in (one.result, sum(one.deals), sum(one.draws))
            )
            by_round = ", ".join(
                f"{round(100 * sum(parts)):+}" for parts in zip(one.deals, one.draws, strict=True)
            )
            words = (
                f"luck {deals + draws:+} (deals {deals:+}, draws {draws:+}). ",
                f"Without it, the result of {result} is {result - deals - draws}.",
                f" By round: {by_round}." if len(one.deals) > 1 else "",
            )
            lines += self._typesetter.wrap(words, self._label(one.seat))
        return lines

    def summary(self, summary: Summary) -> Block:
        totals = (
            f"the best move in {summary.best_moves} of {counted(len(summary.verdicts), 'choice')}, "
            f"total cost {100 * summary.total_cost:.1f}."
        )
        costliest = " The costliest:" if summary.costliest else ""
        lines = self._typesetter.wrap((totals, costliest), self._label(summary.seat))
        for one in summary.costliest:
            place = f"round {one.view.round + 1}, turn {one.turn + 1}: "
            phrase = (place, *_played(one), " instead of ", *_named(one, one.advice.best))
            lines += self._typesetter.wrap(phrase, _cost(one.cost, 6) + "  ")
        return lines


def review_blocks(review: Review, luck: Sequence[SeatLuck], final: Game, screen: Screen) -> list[Block]:
    """The moves by round, how the match stands, and each seat's luck and summary."""
    pages, typesetter = _Pages(review, screen), screen.typesetter
    rounds = groupby(review.unforced, key=lambda decision: decision.view.round)
    return [
        typesetter.rule(f"Review by {pages.adviser}") + typesetter.wrap((_LEGEND,)),
        *(pages.round(list(decisions)) for _, decisions in rounds),
        screen.result(final),
        pages.luck([one for one in luck if one.seat in review.seats]),
        *map(pages.summary, review.summaries),
    ]
