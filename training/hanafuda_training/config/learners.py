"""The list of learners, and the config sections that they read.

A new learner is a subclass of `learners.base.Learner` in a file of its own, and a line in LEARNERS. If it has
settings of its own, their class goes here too. This file does not import torch, so that a bad config is
refused at once. docs/reference/training.md lists the sections' keys from here.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from hanafuda_env.core.rules import MAX_ROUNDS
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.schema import AnyCase, Number, Schema, Whole, tidy_keys

MAX_ROLLOUT_DECISIONS = 4_000_000  # about 5 GB of observations, or 14 GB of version 1
MAX_STEPS = 10**12


def key(default: Any, description: str, low: float | None = None, high: float | None = None) -> Any:
    """A key of a config, with the limits of its value."""
    return Field(default, description=description, ge=low, le=high)


def _fit_for_toml(value: Any) -> Any:
    if value is None:
        raise HanafudaError("None cannot be written to a config. Leave the option out.")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _fit_for_toml(inner)
    return value


Options = Annotated[dict[str, JsonValue], AfterValidator(tidy_keys), AfterValidator(_fit_for_toml)]
Texts = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class RolloutSettings(Schema):
    num_envs: Whole = key(2048, "matches played at once", 1, 100_000)
    rollout: Whole = key(32, "decisions in each match between updates", 4, 10_000)

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if self.num_envs * self.rollout > MAX_ROLLOUT_DECISIONS:
            raise HanafudaError(f"num_envs times rollout must be at most {MAX_ROLLOUT_DECISIONS:,}.")
        return self


class AdamSettings(Schema):
    minibatch: Whole = key(2048, "decisions in one gradient step", 2, 1_000_000)
    learning_rate: Number = key(2e-3, "Adam's rate at the start", 0, 1)
    final_learning_rate: Number = key(5e-5, "the rate at the end; it moves there in a line", 0, 1)
    max_grad_norm: Number = key(1.0, "gradients are scaled down to this norm", 0.001, 1000)


class ReturnSettings(AdamSettings, RolloutSettings):
    """Of a learner that fits the discounted returns of its rollouts."""

    epochs: Whole = key(1, "passes over each rollout", 1, 100)
    gamma: Number = key(1.0, "discount from a seat's decision to its next", 0, 1)
    round_discount: Number = key(
        1.0, "further discount at a round's end; 0 plays each round for itself", 0, 1
    )
    reward_scale: Number = key(1.0, "rewards are multiplied by this; about 0.1 suits `points`", 1e-6, 1000)


class PolicyGradientSettings(ReturnSettings):
    clip: Number = key(0.2, "how far an update may move an action's probability ratio from 1", 0.001, 10)
    value_weight: Number = key(0.5, "the value loss's weight", 0, 100)
    gae_lambda: Number = key(0.65, "GAE's lambda, along each seat's own decisions", 0, 1)


class PPO(PolicyGradientSettings):
    entropy: Number = key(0.05, "the entropy bonus's weight at the start", 0, 10)
    final_entropy: Number = key(0.02, "its weight at the end; it moves there in a line", 0, 10)
    sharpening: Number = key(0.2, "the last share of the run, in which `entropy` is a penalty instead", 0, 1)
    critic: Annotated[Literal["observation", "state"], AnyCase] = key(
        "observation", "`observation`, or `state` to add a critic that sees the hidden cards"
    )


class Pool(Schema):
    size: Whole = key(8, "past selves kept; the oldest gives way", 1, 1000)
    every: Whole = key(1_000_000, "decisions between additions", 1, MAX_STEPS)
    share: Number = key(0.125, "the share of the matches that are against a past self", 0, 1)


class MMD(PolicyGradientSettings):
    magnet: Number = key(0.05, "the weight of the divergence from the magnet, at the start", 0, 10)
    final_magnet: Number = key(0.0, "its weight at the end; it moves there in a line", 0, 10)
    magnet_every: Whole = key(0, "decisions between moves of the magnet; 0 keeps it uniform", 0, MAX_STEPS)
    proximity: Number = key(0.1, "the weight of the divergence from the policy that played", 0, 100)


class DMC(ReturnSettings):
    num_envs: Whole = key(256, "matches played at once", 1, 100_000)
    rollout: Whole = key(256, "decisions in each match between updates", 4, 10_000)
    epsilon: Number = key(0.05, "the share of the moves that are made at random", 0, 1)
    logit_worth: Number = key(0.05, "the return that a unit of the network's logits stands for", 1e-6, 1000)


class TD(RolloutSettings):
    minibatch: Whole = key(4096, "decisions in one gradient step", 2, 1_000_000)
    learning_rate: Number = key(3e-3, "Adam's rate at the start", 0, 1)
    final_learning_rate: Number = key(1e-5, "the rate at the end; it moves there in a line", 0, 1)
    weight_decay: Number = key(0.0, "the share of each weight that a step removes, times the rate", 0, 1)
    td_lambda: Number = key(0.1, "how much of a target comes from beyond the seat's next forecast", 0, 1)
    temperature: Number = key(0.004, "of play at the start, as a share of the round's stakes", 1e-6, 10)
    final_temperature: Number = key(
        0.0005, "at the end, and of the checkpoint; it moves there in a line", 1e-6, 10
    )
    lengths: tuple[Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)], ...] = key(
        (), "numbers of rounds, shared out among the self-play matches in place of `rounds`"
    )
    value_weight: Number = key(0.0, "of a loss on the value of a forecast, beside its cross-entropy", 0, 1000)
    sharing: Number = key(0.0, "the rate of the parts that codes share, as a multiple of the rate", 0, 100)


class BC(AdamSettings):
    minibatch: Whole = key(256, "decisions in one gradient step", 2, 1_000_000)
    records: Texts = key((), "files of match records")
    agents: Texts = key((), "whose moves to learn, as the records name them; by default everybody's")
    held_out: Number = key(0.1, "the share of the matches, at most 200, that is kept for the score", 0, 0.9)
    value_weight: Number = key(0.1, "the weight of the loss on the match's result", 0, 100)


class Custom(RolloutSettings):
    epsilon: Number = key(0.0, "the share of the moves that are made at random", 0, 1)
    options: Options = key({}, "keyword arguments for your learner")


@dataclass(frozen=True)
class LearnerKind:
    learner: str  # its class, as module:name within learners/
    sections: Mapping[str, type[Schema]]  # those that it reads, by name
    plays_rollouts: bool = True  # if not, it takes no opponent and no cluster
    calls_hooks: bool = False
    has_ranks: bool = False  # several processes can share its work
    cpu_only: bool = False  # it plays and learns in compiled code
    needs_forecasts: bool = False  # it trains only a network that forecasts rounds
    refuses_forecasts: str = ""  # why it cannot train such a network, as it follows "The KIND network"


LEARNERS = {
    "ppo": LearnerKind("ppo:PPOLearner", {"ppo": PPO, "pool": Pool}, calls_hooks=True, has_ranks=True),
    "td": LearnerKind("td:TDLearner", {"td": TD}, cpu_only=True, needs_forecasts=True),
    "mmd": LearnerKind("mmd:MMDLearner", {"mmd": MMD}, calls_hooks=True, has_ranks=True),
    "dmc": LearnerKind(
        "dmc:DMCLearner",
        {"dmc": DMC},
        calls_hooks=True,
        has_ranks=True,
        refuses_forecasts="has no action values for dmc to fit. "
        'Its Monte Carlo learner is learner = "td" with td.td_lambda = 1.',
    ),
    "bc": LearnerKind("bc:BCLearner", {"bc": BC}, plays_rollouts=False),
}
USERS_LEARNER = LearnerKind("custom:CustomLearner", {"custom": Custom})  # for any module:attribute
SECTIONS = {
    name: section for kind in (*LEARNERS.values(), USERS_LEARNER) for name, section in kind.sections.items()
}


def unread_prefixes(learner: object) -> tuple[str, ...]:
    """How the dotted keys begin that mean nothing to the learner of this name."""
    kind = LEARNERS.get(str(learner).strip().lower(), USERS_LEARNER)
    return tuple(f"{name}." for name in SECTIONS if name not in kind.sections)
