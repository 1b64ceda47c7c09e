"""What would have come of an action: positions played on to the match's end, in repeatable worlds."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hanafuda_agents.agent import Agent
from hanafuda_agents.loading import load
from hanafuda_agents.search import worlds as kernels
from hanafuda_env import Game, HanafudaError, View
from hanafuda_env.core.game import illegal_action
from hanafuda_env.envs.matches import Matches, Rows, States
from hanafuda_env.support.errors import as_integer, brief, found_in, from_extra, whole
from hanafuda_env.support.seeds import derive_seed, resolve_seed

if TYPE_CHECKING:
    import pandas

MAX_PLAYOUTS = 1_000_000


def _draw_worlds(position: View | Game, seed: int, out: States) -> None:
    if isinstance(position, View):
        kernels.draw(position.states, position.setup.compiled_rules, np.uint64(seed), out, np.empty(len(out)))
        return
    rows = np.zeros(len(out), np.int64)
    kernels.branch(position.states.copy(), rows, np.uint64(seed), 1, out, np.empty_like(rows))
    out["seed"] = np.random.PCG64(seed).random_raw(len(out))


class _Worlds(Matches):
    """Matches that begin in the middle, `worlds` of them from each position."""

    def __init__(self, positions: Sequence[View | Game], worlds: int, seed: int) -> None:
        super().__init__(positions[0].setup, [0] * (len(positions) * worlds))
        self._positions, self._worlds = positions, worlds
        for number, position in enumerate(positions):
            out = self.states[number * worlds : (number + 1) * worlds]
            _draw_worlds(position, derive_seed(seed, "position", number), out)
        self._openings = self.states.copy()

    def game(self, row: Any) -> Game:
        row = int(row)
        if row not in self._games:
            position = self._positions[row // self._worlds]
            past = position.round_event_rows
            self._games[row] = Game.from_states(self.setup, self._openings[row : row + 1].copy(), past)
        return super().game(row)


def _read_positions(given: Any) -> list[View | Game]:
    positions = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for number, position in enumerate(positions):
        with found_in(f"Position {number}"):
            if not isinstance(position, View | Game):
                raise HanafudaError(f"Expected a view or a game, not {brief(position)}.")
            if not position.legal_actions():
                raise HanafudaError("There is no action to take: the match is over, or another seat moves.")
            if position.setup != positions[0].setup:
                raise HanafudaError("Its game, rules, players or rounds are not those of position 0.")
    return positions


def _read_actions(given: Any, positions: Sequence[View | Game]) -> list[int]:
    several = np.iterable(given) and not isinstance(given, str)
    actions = list(given) if several else [given] * len(positions)
    if len(actions) != len(positions):
        raise HanafudaError(
            f"Expected one action, or one for each position: {len(positions)}, not {len(actions)}."
        )
    for number, (position, action) in enumerate(zip(positions, actions, strict=True)):
        if as_integer(action) not in (legal := position.legal_actions()):
            raise HanafudaError(f"Position {number}: {illegal_action(position.setup, action, legal)}")
    return actions


def _play(matches: _Worlds, agent: Agent, actions: Rows | None) -> list[Any]:
    """Each world's scores as its first round ends."""
    scores = matches.states["scores"]
    after_round, waiting = scores.copy(), np.ones(len(scores), np.bool_)
    while len(rows := np.flatnonzero(matches.player >= 0)):
        step = matches.step(rows, agent.act_in_matches(matches, rows) if actions is None else actions)
        ended, actions = rows[step.round_done & waiting[rows]], None
        after_round[ended], waiting[ended] = scores[ended], False
    return after_round[:, : matches.setup.players].tolist()


def playouts(
    positions: View | Game | Iterable[View | Game],
    actions: int | Iterable[int] | None = None,
    agent: Any = "champion",
    *,
    worlds: int = 100,
    seed: int = 0,
) -> "pandas.DataFrame":
    """The mover's results when it takes `actions` and the agent plays on for every seat.

    A world keeps a Game's hands, draws a view's hidden ones, and has its own stock and later deals. The
    worlds do not depend on `actions` or `agent`, so the difference of two results is a paired comparison.
    """
    pandas = from_extra("pandas", "notebooks")
    starts, seed = _read_positions(positions), resolve_seed(seed)
    worlds = whole("worlds", worlds, 1, MAX_PLAYOUTS)
    whole("Positions times worlds", len(starts) * worlds, 0, MAX_PLAYOUTS)
    first = None if actions is None else np.array(_read_actions(actions, starts), np.int64).repeat(worlds)
    player, rows = load(agent, seed=derive_seed(seed, "agent")), []
    if starts:
        player.prepare_for_setup(starts[0].setup)
        matches = _Worlds(starts, worlds, seed)
        seats, scores = matches.player.tolist(), matches.states["scores"][:, : matches.setup.players]
        stages = scores.tolist(), _play(matches, player, first), scores.tolist()
        lead_of, share_of = matches.setup.lead_of, matches.setup.share_of
        rows = [
            (lead_of(after, seat) - lead_of(before, seat), lead_of(final, seat), share_of(final, seat))
            for seat, before, after, final in zip(seats, *stages, strict=True)
        ]
    index = pandas.MultiIndex.from_product([range(len(starts)), range(worlds)], names=["position", "world"])
    return pandas.DataFrame(rows, index, ["round_gain", "match_margin", "match_win"], "float64")
