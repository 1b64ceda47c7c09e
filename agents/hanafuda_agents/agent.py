"""What an agent is, and how it is asked for actions."""

import contextlib
import functools
import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.user_code import describe
from hanafuda_env import Game, HanafudaError, Record, View
from hanafuda_env.core.game import illegal_action
from hanafuda_env.core.setup import Setup
from hanafuda_env.envs.batch import Batch
from hanafuda_env.envs.matches import Matches, Rows
from hanafuda_env.envs.worlds import Worlds
from hanafuda_env.support.errors import as_integer, brief
from hanafuda_env.support.seeds import derive_seed, resolve_seed


class AgentError(HanafudaError):
    """An agent raised or played an illegal action. `record` is the match up to that decision."""

    def __init__(self, message: str, record: Record | None = None) -> None:
        super().__init__(message)
        self.record = record

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.record)


class Agent:
    """Subclass this and write `choose`. A subclass need not call `super().__init__()`."""

    sees_all = False  # True: `choose` gets a Game with every card, and the arena marks the agent

    @functools.cached_property
    def name(self) -> str:
        return type(self).__name__

    @functools.cached_property
    def rng(self) -> np.random.Generator:
        """The generator for this agent's own random choices. `load` and the arena seed it."""
        return np.random.default_rng()

    def reseed(self, seed: int | None) -> None:
        """Seed `rng`, and the agents that are attributes of this one. Extend it for other generators."""
        seed = resolve_seed(seed)
        own = vars(self)  # a frozen dataclass refuses plain assignment
        if "_reseeding" in own:  # a helper that points back at its owner
            return
        own["_own_rng"] = np.random.default_rng(derive_seed(seed, "own"))
        present: object = self.rng  # a subclass may keep another kind of generator under this name
        if isinstance(present, random.Random | np.random.RandomState):
            present.seed(seed % 2**32)
        elif isinstance(present, np.random.Generator):
            own["rng"] = np.random.default_rng(seed)
        helpers = {name: value for name, value in own.items() if isinstance(value, Agent)}
        own["_reseeding"] = True
        try:
            for name, helper in helpers.items():
                helper.reseed(derive_seed(seed, "helper", name))
        finally:
            del own["_reseeding"]

    @functools.cached_property
    def _own_rng(self) -> np.random.Generator:
        """For the choices of this package's code, apart from a subclass's."""
        return np.random.default_rng()

    def choose(self, view: Any) -> int:
        """One of `view.legal_actions()`, given the mover's View (with `sees_all`, a Game)."""
        raise NotImplementedError(f"{type(self).__name__} must define choose(self, view)")

    def act(self, game: Game) -> int:
        """An action for the seat to move. The game is unchanged."""
        if not isinstance(game, Game):
            raise HanafudaError(f"act() takes a Game, not {brief(game)}; choose() takes a view.")
        return self.choose(self.visible_position(game))

    def act_batch(self, batch: Batch | Worlds) -> NDArray[np.int64]:
        """One action for each environment of a self-play batch, or for each world; 0 where one is over."""
        if isinstance(batch, Batch):
            return self.act_in_matches(batch.matches, batch.matches.rows)
        if not isinstance(batch, Worlds):
            raise HanafudaError(
                f"act_batch() takes what hanafuda_env.vector makes, or a view's worlds, not {brief(batch)}."
            )
        actions, rows = np.zeros(len(batch), np.int64), np.flatnonzero(~batch.is_over)
        if len(rows):
            actions[rows] = self.act_in_matches(batch.matches, rows)
        return actions

    def values(self, positions: View | Game | Iterable[View | Game] | Worlds) -> NDArray[np.float64]:
        """Each seat's chance of winning the match, judged by what the mover knows.

        It is [seats] for one view, and [N, seats] for several views or for worlds.
        """
        raise HanafudaError(
            f"{self.name} has no values. The champion has, and so has a checkpoint that learnt to foretell "
            'the win: by td or bc, or by ppo or mmd with a plain reward = "win".'
        )

    def policy(self, view: View | Game) -> NDArray[np.float64]:
        """A probability for each action; by default all of it on the action that `choose` gives."""
        visible = self.visible_position(view)
        probabilities = np.zeros(visible.setup.spec.num_actions)
        probabilities[_legal_choice(self, visible, self.choose(visible))] = 1
        return probabilities

    # The rest is the project's internal interface. The long names keep clear of a subclass's own.

    def prepare_for_setup(self, setup: Setup) -> None:
        """Hook: called before play. Load what the setup needs, or refuse it with a HanafudaError."""

    def act_in_matches(self, matches: Matches, rows: Rows) -> Rows:
        """Hook: an action for the mover of each match in `rows`. By default, `choose` is asked for each.

        `matches` holds every card, so a fair agent that overrides this must keep to what each mover knows.
        """
        return np.array([checked_act(self, matches.game(row)) for row in rows], np.int64)

    def reported_options(self) -> Mapping[str, Any]:
        """Hook: the options that results and arena records show. By default, those given to `load`."""
        return dict(vars(self).get("_loaded_with", {}))

    def weights_fingerprint(self) -> str:
        """Hook: a text that changes when the agent does under one name, so that resuming can refuse that."""
        return ""

    def visible_position(self, position: object) -> Any:
        """The mover's View of a position; with `sees_all`, a Game that tells nothing of the later deals."""
        if not isinstance(position, Game | View):
            raise HanafudaError(f"Expected a view or a game, not {brief(position)}.")
        if position.player is None:
            raise HanafudaError("The match is over, so there is no action to choose.")
        if isinstance(position, Game):
            return (
                position.with_new_seed(self.draw_internal_seed())
                if self.sees_all
                else position.view(position.player)
            )
        if self.sees_all:
            raise HanafudaError(f"{self.name} sees every card, so it needs the game, not a view.")
        if position.player != position.seat:
            raise HanafudaError(
                f"This is the view of seat {position.seat}, but seat {position.player} is to move."
            )
        return position

    def read_only_parts(self) -> tuple[object, ...]:
        """Large attributes that play never changes, so that the arena's copies of it can share them."""
        return ()

    def generation_of_play(self) -> int | None:
        """A champion has a generation, and so has any network's search."""
        return None

    def go_back_to_first_generation(self) -> None:
        """To go on with what was stored when there was no other."""

    def draw_internal_seed(self) -> int:
        """A seed for this package's own random choices, which leaves `rng` as it is."""
        return int(self._own_rng.bit_generator.random_raw())


@contextlib.contextmanager
def blaming(agent: Agent, passing: type[HanafudaError] = HanafudaError) -> Iterator[None]:
    """Turn what an agent's code raises into an AgentError that names it, unless it is a `passing` error."""
    try:
        yield
    except passing:
        raise
    except (Exception, SystemExit) as error:
        raise AgentError(f"The agent {agent.name} raised {describe(error)}") from error


def _legal_choice(agent: Agent, position: Any, choice: object) -> int:
    action, legal = as_integer(choice), position.legal_actions()
    if action is None or action not in legal:
        raise AgentError(
            f"The agent {agent.name} broke the rules. {illegal_action(position.setup, choice, legal)}"
        )
    return action


def checked_act(agent: Agent, game: Game) -> int:
    """The agent's legal action, or an AgentError that names it and carries the record."""
    try:
        with blaming(agent, passing=AgentError):
            visible = agent.visible_position(game)
            if type(agent).act is Agent.act:
                return _legal_choice(agent, game, agent.choose(visible))
            # An agent that overrides act() wants a Game, so a fair one gets a sampled world.
            world = visible.sample(agent.draw_internal_seed()) if isinstance(visible, View) else visible
            return _legal_choice(agent, game, agent.act(world))
    except AgentError as error:
        error.record = error.record or (game.record() if game.has_record else None)
        raise
