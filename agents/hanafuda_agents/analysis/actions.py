"""What an agent makes of each legal action of one position."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hanafuda_agents.agent import Agent, AgentError, blaming
from hanafuda_agents.analysis.advice import DEFAULT_ADVISER, Adviser
from hanafuda_agents.loading import load
from hanafuda_agents.players.policy import PolicyAgent
from hanafuda_env import Game, View, card_name
from hanafuda_env.support.errors import from_extra

if TYPE_CHECKING:
    import pandas

VALUE_WORLDS = 1000


def _probabilities(agent: Agent, position: View | Game) -> Any:
    with blaming(agent):
        given = np.asarray(agent.policy(position), np.float64)
    size = position.setup.spec.num_actions
    if given.shape != (size,):
        raise AgentError(f"The policy of {agent.name} must be {size} numbers, not the shape {given.shape}.")
    return given


def _outcome(view: View, action: int) -> str:
    names = [f"seat {seat}" for seat in range(view.players)]
    phrase = view.setup.spec.narrator.outcome(view, action, names)
    words = [part if isinstance(part, str) else f"[{card_name(part)}]" for part in phrase]
    return "".join(words)


def _chances_by_values(agent: PolicyAgent, view: View, seed: int) -> dict[int, float]:
    """The agent plays on to the seat's next decision, since no other's value knows the seat's hand."""
    legal = view.legal_actions()
    worlds = view.worlds(VALUE_WORLDS, seed)[np.arange(VALUE_WORLDS).repeat(len(legal))]
    worlds.step(np.tile(legal, VALUE_WORLDS))
    while (others := ~worlds.is_over & (worlds.player != view.seat)).any():
        worlds.step(agent.act_batch(worlds[others]), where=others)
    chances = agent.values(worlds)[:, view.seat].reshape(VALUE_WORLDS, -1).mean(axis=0)
    return dict(zip(legal, chances.tolist(), strict=True))


def analyse(position: View | Game, agent: Any = DEFAULT_ADVISER) -> "pandas.DataFrame":
    """A row for each legal action, the best first: what it does, and what the agent thinks of it.

    `agent` is anything that `load` takes. `chance`, of winning the match, is NaN if it cannot tell.
    """
    pandas = from_extra("pandas", "notebooks")
    judge = load(agent, seed=0)
    given = judge.visible_position(position)
    judge.prepare_for_setup(given.setup)
    view = given if isinstance(given, View) else given.view(given.player)
    legal, seed = view.legal_actions(), judge.draw_internal_seed()
    chances: dict[int, float] = {}
    order = ["chance", "probability"]
    if callable(getattr(judge, "chances", None)):
        chances = Adviser(judge, seed).advise(view).chances
    elif isinstance(judge, PolicyAgent) and judge.has_values:
        chances, order = _chances_by_values(judge, view, seed), ["probability", "chance"]
    judge.reseed(seed)
    frame = pandas.DataFrame(
        {
            "name": [view.setup.spec.action_name(action) for action in legal],
            "probability": _probabilities(judge, given)[legal],
            "chance": [chances.get(action, np.nan) for action in legal],
            "outcome": [_outcome(view, action) for action in legal],
        },
        index=pandas.Index(legal, name="action"),
    )
    return frame.sort_values(order, ascending=False)
