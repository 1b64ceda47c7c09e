"""The training config: its keys, defaults and limits. docs/training.md lists them from here."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from hanafuda_agents.shapes import Shape
from hanafuda_env.errors import HanafudaError
from hanafuda_env.rulebook import MAX_ROUNDS
from hanafuda_env.schema import AnyCase, Number, Schema, Whole
from hanafuda_env.setups import Setup, make_setup

CONFIG_FORMAT = 1
MAX_ROLLOUT_DECISIONS = 4_000_000  # about 5 GB of observations, or 14 GB of version 1
MAX_STEPS = 10**12


def _key(default: Any, description: str, low: float | None = None, high: float | None = None) -> Any:
    return Field(default, description=description, ge=low, le=high)


class Rollouts(Schema):
    num_envs: Whole = _key(2048, "matches played at once", 1, 100_000)
    rollout: Whole = _key(32, "decisions in each match between updates", 4, 10_000)

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if self.num_envs * self.rollout > MAX_ROLLOUT_DECISIONS:
            raise HanafudaError(f"num_envs times rollout must be at most {MAX_ROLLOUT_DECISIONS:,}.")
        return self


class PPO(Rollouts):
    epochs: Whole = _key(1, "passes over each rollout", 1, 100)
    minibatch: Whole = _key(2048, "decisions in one gradient step", 2, 1_000_000)
    learning_rate: Number = _key(2e-3, "Adam's rate at the start", 0, 1)
    final_learning_rate: Number = _key(5e-5, "the rate at the end; it moves there in a line", 0, 1)
    entropy: Number = _key(0.05, "the entropy bonus's weight at the start", 0, 10)
    final_entropy: Number = _key(0.02, "its weight at the end; it moves there in a line", 0, 10)
    sharpening: Number = _key(0.2, "the last share of the run, in which `entropy` is a penalty instead", 0, 1)
    clip: Number = _key(0.2, "how far an update may move an action's probability ratio from 1", 0.001, 10)
    value_weight: Number = _key(0.5, "the value loss's weight", 0, 100)
    max_grad_norm: Number = _key(1.0, "gradients are scaled down to this norm", 0.001, 1000)
    gamma: Number = _key(1.0, "discount from a seat's decision to its next", 0, 1)
    round_discount: Number = _key(
        1.0, "further discount at a round's end; 0 plays each round for itself", 0, 1
    )
    gae_lambda: Number = _key(0.65, "GAE's lambda, along each seat's own decisions", 0, 1)
    reward_scale: Number = _key(1.0, "rewards are multiplied by this; about 0.1 suits `points`", 1e-6, 1000)
    critic: Annotated[Literal["observation", "state"], AnyCase] = _key(
        "observation", "`observation`, or `state` to add a critic that sees the hidden cards"
    )


class TD(Rollouts):
    minibatch: Whole = _key(4096, "decisions in one gradient step", 2, 1_000_000)
    learning_rate: Number = _key(3e-3, "Adam's rate at the start", 0, 1)
    final_learning_rate: Number = _key(1e-5, "the rate at the end; it moves there in a line", 0, 1)
    weight_decay: Number = _key(0.0, "the share of each weight that a step removes, times the rate", 0, 1)
    td_lambda: Number = _key(0.1, "how much of a target comes from beyond the seat's next forecast", 0, 1)
    temperature: Number = _key(0.004, "of play at the start, as a share of the round's stakes", 1e-6, 10)
    final_temperature: Number = _key(
        0.0005, "at the end, and of the checkpoint; it moves there in a line", 1e-6, 10
    )
    lengths: tuple[Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)], ...] = _key(
        (), "numbers of rounds, shared out among the self-play matches in place of `rounds`"
    )


class Pool(Schema):
    size: Whole = _key(8, "past selves kept; the oldest gives way", 1, 1000)
    every: Whole = _key(1_000_000, "decisions between additions", 1, MAX_STEPS)
    share: Number = _key(0.125, "the share of the matches that are against a past self", 0, 1)


class Evaluation(Schema):
    every: Whole = _key(1_000_000, "decisions between evaluations; 0 for none", 0, MAX_STEPS)
    opponents: tuple[str, ...] = _key(("random", "easy"), "agents to play at each evaluation")
    matches: Whole = _key(200, "matches against each", 1, 1_000_000)
    final_opponents: tuple[str, ...] = _key(("random", "easy"), "agents for the closing table")
    final_matches: Whole = _key(2000, "matches against each", 1, 1_000_000)


class Config(Schema):
    format: Whole = _key(CONFIG_FORMAT, "the version of this file format")
    game: Annotated[str, AnyCase] = _key("koikoi", "the game")
    rules: Any = _key(None, "a preset, a rules file's path (from the config's folder) or a table of rules")
    players: Whole | None = _key(None, "the number of seats")
    rounds: Whole | None = _key(None, "rounds in a match", 1, MAX_ROUNDS)
    reward: Annotated[Literal["points", "win"], AnyCase] = _key("win", "`points` or `win`")
    observation_version: Whole = _key(0, "the observation's layout; an `afterstates` network makes it 1")
    learner: Annotated[Literal["ppo", "td"], AnyCase] = _key(
        "ppo", "`ppo`, or `td` with an `afterstates` network"
    )
    start: str = _key("", "a checkpoint, or `champion`, whose weights to start from")
    opponent: str = _key("", "an agent to train against, in place of self-play")
    steps: Whole = _key(10_000_000, "decisions to play, rounded up to whole rollouts", 1, MAX_STEPS)
    seed: Whole = _key(0, "seeds the weights, the deals and the sampling", 0, 2**63 - 1)
    device: Annotated[Literal["cpu", "cuda", "auto"], AnyCase] = _key("cpu", "`cpu`, `cuda` or `auto`")
    precision: Annotated[Literal["float32", "bfloat16", "auto"], AnyCase] = _key(
        "auto",
        "`float32`, `bfloat16`, or `auto`: bfloat16 on a CPU with AVX-512 BF16; not for `afterstates`",
    )
    threads: Whole = _key(2, "threads for play and learning; the weights' last bits depend on it", 1, 256)
    checkpoint_every: Whole = _key(1_000_000, "decisions between checkpoints", 1, MAX_STEPS)
    network: Shape = Shape()
    ppo: PPO = PPO()
    pool: Pool = Pool()
    td: TD = TD()
    evaluation: Evaluation = Evaluation()

    def setup(self) -> Setup:
        return make_setup(self.game, self.rules, self.players, self.rounds)

    def resolved(self) -> "Config":
        """With the game's defaults filled in, and rules from a file written out."""
        setup = self.setup()
        setup.layouts(self.observation_version)
        version = self.network.version_for(self.observation_version)
        if self.network.kind != "afterstates":
            if version:
                raise HanafudaError(f'Observation version {version} needs network.kind = "afterstates".')
            if self.learner == "td":
                raise HanafudaError('The td learner needs network.kind = "afterstates".')
        elif (self.reward, self.ppo.reward_scale) != ("win", 1):
            raise HanafudaError(
                'The afterstates network needs reward = "win", unscaled. For other rewards, set '
                'network.kind = "tables" and learner = "ppo".'
            )
        elif self.device == "cuda":
            raise HanafudaError('The afterstates network computes on the CPU. Use device = "cpu" or "auto".')
        name = setup.rules.name
        rules = name if name != "custom" else setup.rules.to_dict()
        filled = {"game": setup.spec.name, "rules": rules, "players": setup.players, "rounds": setup.rounds}
        return self.model_copy(update=filled | {"observation_version": version})

    def flat(self) -> dict[str, Any]:
        """Every value by its dotted key."""
        values: dict[str, Any] = {}
        for key, value in self:
            values |= (
                {f"{key}.{name}": inner for name, inner in value}
                if isinstance(value, Schema)
                else {key: value}
            )
        return values
