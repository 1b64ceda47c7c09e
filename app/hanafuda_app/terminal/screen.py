"""The terminal table that the commands share. It knows no game: a game's narrator has the words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from hanafuda_agents.loading import display_names
from hanafuda_app.terminal.typeset import Typesetter, face_name
from hanafuda_env import Game, View
from hanafuda_env.cards import DECK
from hanafuda_env.core.narrator import Phrase, Progress, counted, joined, listed
from hanafuda_env.render.scene import Scene, Seat, narrator_of, scene_of
from hanafuda_env.render.terminal import Terminal, chip
from hanafuda_env.support.errors import printable

_WIDTH = 80
_MAX_NAME_WIDTH = 16
_CELL = 6  # the width of one seat's progress toward a yaku
_GUTTER = "  "

Block = list[Text]


def seat_names(given: Sequence[str]) -> list[str]:
    """Names that are safe to print, short, and different from each other."""
    names = []
    for seat, name in enumerate(printable(name).strip() for name in display_names(given)):
        # A long name is mostly a path, whose end says the most.
        short = name
        while cell_len(short) > _MAX_NAME_WIDTH:
            name = name[-_MAX_NAME_WIDTH:][1:]
            short = f"...{name}"
        names.append(short or f"Seat #{seat}")
    return [f"{name} #{seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


@dataclass(frozen=True)
class ShownPosition:
    """A position as its reader may see it, and what led to it."""

    scene: Scene
    view: View
    events_shown: int  # the events of the round's history that earlier positions have shown

    @property
    def ends_round(self) -> bool:
        return self.view.player is None


def _captured_name(card: int) -> str:
    return f"{DECK[card].month[:3]} {face_name(card)}".strip()


def _progress_cell(progress: Progress) -> Text:
    if progress.points:
        return Text(f"{progress.points}pt".rjust(_CELL), "bold green")
    if not progress.possible:
        return Text("-".rjust(_CELL), "dim")
    style = "dim" if not progress.have else "bold" if progress.have == progress.need - 1 else ""
    return Text(f"{progress.have}/{progress.need}".rjust(_CELL), style)


class Screen:
    """`seat` is whose view is shown; with None every hand is open."""

    def __init__(self, game: Game, names: Sequence[str], seat: int | None) -> None:
        self.terminal = Terminal()
        self.narrator = narrator_of(game)
        self.names = seat_names(names)
        self.seat = seat

    @property
    def typesetter(self) -> Typesetter:
        return Typesetter(
            min(self.terminal.width, _WIDTH), self.terminal.options.ascii_only, self.narrator.kind_of
        )

    def position(self, game: Game, events_shown: int) -> ShownPosition:
        view = game.view(self.seat or 0)
        return ShownPosition(scene_of(game if self.seat is None else view, self.names), view, events_shown)

    def show(self, *blocks: Block) -> None:
        """Print blocks with empty lines between them, as far as the window has room for those."""
        filled = [block for block in blocks if block]
        spare = self.terminal.height - 1 - sum(map(len, filled)) if self.terminal.is_terminal else len(filled)
        lines = [Text()]
        for number, block in enumerate(filled):
            if number and len(filled) - number <= spare:
                lines.append(Text())
            lines += block
        self.terminal.show(*lines)

    def page(self, blocks: Sequence[Block]) -> None:
        """Print blocks that are meant to scroll, each after an empty line."""
        self.terminal.show(*(line for block in blocks if block for line in (Text(), *block)))

    def say(self, *phrase: str | int) -> None:
        self.terminal.show(*self.typesetter.wrap(phrase))

    def sentences(self, phrases: Iterator[Phrase]) -> Block:
        return [line for phrase in phrases for line in self.typesetter.wrap(phrase)]

    def standing(self, scores: Sequence[int]) -> str:
        return ", ".join(f"{name} {score}" for name, score in zip(self.names, scores, strict=True))

    def table(self, position: ShownPosition, *, own_hand: bool = True) -> list[Block]:
        """The least urgent part comes first, as a short window loses the top."""
        scene = position.scene
        heading = self.typesetter.rule(scene.title, self.standing(position.view.scores))
        seats = [self._seat(scene, seat, True) for seat in scene.far]
        return [
            heading + self._progress(position.view),
            *seats,
            self._field(scene),
            self._seat(scene, scene.near, own_hand),
        ]

    def moves(self, position: ShownPosition) -> Block:
        return self.sentences(self.narrator.moves(position.view, position.events_shown, self.names))

    def scoring(self, view: View) -> Block:
        scoring = self.narrator.scoring(view, self.names)
        lines = self.typesetter.rule(f"End of round {view.round + 1}") + self.typesetter.wrap(
            (scoring.cause,)
        )
        width = max((cell_len(tally.reason) for tally in scoring.tallies), default=0)
        for tally in scoring.tallies:
            lead = Text.assemble("  ", set_cell_size(tally.reason, width), (f"{tally.points:>4}", "bold"))
            lines += self.typesetter.fill(
                [chip(card) for card in tally.cards], lead + "  " * bool(tally.cards)
            )
        result = self.typesetter.wrap((f"{scoring.result} Scores: {self.standing(view.scores)}.",))
        return lines + [Text(line.plain, "bold") for line in result]

    def result(self, game: Game) -> Block:
        if not game.is_over:
            return self.typesetter.rule("The record ends here, before the match did")
        winners = joined(self.names[seat] for seat in game.winners)
        verb = "tied" if game.is_tied else "won"
        return self.typesetter.rule(f"{winners} {verb} the match", self.standing(game.scores))

    def guide(self, view: View) -> Block:
        guide = list(self.narrator.guide(view))
        width = max((cell_len(name) for name, _ in guide), default=0) + 2
        lines = [
            line
            for name, recipe in guide
            for line in self.typesetter.wrap(recipe, Text(set_cell_size(name, width), "bold"))
        ]
        return lines or [Text(f"These rules have no {self.narrator.guide_name}.")]

    def _seat(self, scene: Scene, seat: Seat, with_hand: bool) -> Block:
        heading = Text.assemble((seat.name, "bold"))
        number = scene.seats.index(seat)
        if self._column_name(number) == f"#{number}" and not seat.name.endswith(f"#{number}"):
            heading += f" #{number}"
        for badge in (*seat.notes, *seat.badges):
            heading += Text.assemble(", ", (badge, "bold red" if badge in seat.badges else ""))
        if seat.hidden:
            heading += f", {counted(seat.hidden, 'hidden card' if seat.hand else 'card')} in hand"
        lines = [heading if seat.captures or seat.zones else heading + ", no captures"]
        margin = 3 + max(map(len, ["hand", *(seat.zones or ())]))
        if with_hand and seat.hand:
            lines += self.typesetter.fill([chip(card) for card in seat.hand], "  hand".ljust(margin))
        for name, cards in (seat.zones or {}).items():
            chips = [chip(card) for card in cards] or [Text("empty", "dim")]
            lines += self.typesetter.fill(chips, f"  {name}".ljust(margin))
        groups = []
        for kind, cards in seat.captures.items():
            first, *others = (chip(card, _captured_name) for card in cards)
            groups += [Text.assemble(counted(len(cards), kind), " ", first), *others]
        return lines + (self.typesetter.fill(groups, "  took ") if groups else [])

    def _field(self, scene: Scene) -> Block:
        stock = f"{counted(scene.stock_size, 'card')} in the stock"
        pending = Text() if scene.pending is None else Text.assemble(", ", chip(scene.pending), " waiting")
        if scene.field is None:
            ending = (", ending in ", *listed(scene.buried)) if scene.buried else ()
            return self.typesetter.wrap((stock, *ending))
        heading = Text.assemble(("Field", "bold"), "" if scene.field else " (empty)", f", {stock}", pending)
        return [heading, *self.typesetter.tiles(scene.field)]

    def _column_name(self, seat: int) -> str:
        if cell_len(self.names[seat]) < _CELL:
            return self.names[seat]
        return "them" if len(self.names) == 2 and self.seat not in (None, seat) else f"#{seat}"

    def _progress(self, view: View) -> Block:
        rows = list(zip(*(self.narrator.progress(view, seat) for seat in range(view.players)), strict=True))
        if not rows:
            return []
        title = self.narrator.guide_name.capitalize()
        width = max(len(title), *(cell_len(row[0].name) for row in rows))
        heads = "".join(
            " " * (_CELL - cell_len(name)) + name for name in map(self._column_name, range(view.players))
        )
        heading = Text(title.ljust(width) + heads, "underline")
        cells = [
            Text.assemble(
                (set_cell_size(row[0].name, width), "" if any(one.possible for one in row) else "dim"),
                *map(_progress_cell, row),
            )
            for row in rows
        ]
        columns = max(1, (self.typesetter.width + len(_GUTTER)) // (heading.cell_len + len(_GUTTER)))
        height = math.ceil(len(cells) / columns)
        lines = [[heading] * len(cells[::height]), *(cells[row::height] for row in range(height))]
        return [Text(_GUTTER).join(line) for line in lines]
