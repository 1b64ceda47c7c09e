"""The training config: its keys, defaults and limits. docs/reference/training.md lists them from here."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar, cast

from pydantic import AfterValidator, create_model, model_validator

from hanafuda_agents.networks.kinds import KINDS, Kind, Shape
from hanafuda_agents.solver.size import check_solvable
from hanafuda_agents.user_code import IMPORT_PATH
from hanafuda_env.core.narrator import joined
from hanafuda_env.core.rules import MAX_ROUNDS
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.support.errors import HanafudaError, brief, found_in, one_of
from hanafuda_env.support.schema import AnyCase, Number, Schema, Switch, Whole
from hanafuda_training.config.learners import (
    LEARNERS,
    MAX_STEPS,
    SECTIONS,
    USERS_LEARNER,
    LearnerKind,
    Options,
    Pool,
    ReturnSettings,
    Texts,
    key,
)
from hanafuda_training.config.opponents import Opponents

CONFIG_FORMAT = 1

Section = TypeVar("Section", bound=Schema)


def _built_in_or_users(what: str, built_in: Iterable[str]) -> Callable[[str], str]:
    def check(name: str) -> str:
        try:
            return name.strip() if IMPORT_PATH.fullmatch(name.strip()) else one_of(what, name, built_in)
        except HanafudaError as error:
            raise HanafudaError(f"{error} Or name your own as module:attribute.") from None

    return check


def _users_or_none(name: str) -> str:
    if name.strip() and not IMPORT_PATH.fullmatch(name.strip()):
        raise HanafudaError(f"Expected module:attribute, not {brief(name)}.")
    return name.strip()


def _describe_choices(built_in: Iterable[str]) -> str:
    return "".join(f"`{name}`, " for name in built_in) + "or your own as `module:attribute`"


def _kinds_that(fit: Callable[[Kind], bool]) -> str:
    """The setting that a message asks for."""
    return "network.kind = " + joined([f'"{name}"' for name, kind in KINDS.items() if fit(kind)], "or")


class Network(Shape):
    kind: Annotated[str, AfterValidator(_built_in_or_users("network", KINDS))] = key(
        "tables", _describe_choices(KINDS)
    )
    options: Options = key({}, "keyword arguments for your own, in place of the other keys")

    @model_validator(mode="after")
    def _options_are_for_the_users(self) -> Self:
        if self.options and self.kind in KINDS:
            raise HanafudaError(f"options are for a network of your own, not for {self.kind}.")
        return self

    @property
    def shape(self) -> Shape | None:
        """None for a network of the user's own."""
        return Shape(**self.model_dump(exclude={"options"})) if self.kind in KINDS else None


class Evaluation(Schema):
    every: Whole = key(1_000_000, "decisions between evaluations; 0 for none", 0, MAX_STEPS)
    opponents: Texts = key(("random", "easy"), "agents to play at each evaluation")
    matches: Whole = key(200, "matches against each", 1, 1_000_000)
    final_opponents: Texts = key(("random", "easy"), "agents for the closing table")
    final_matches: Whole = key(2000, "matches against each", 1, 1_000_000)
    exploitability: Switch = key(False, "also compute it exactly, each time and at the end; for small games")


class _CommonKeys(Schema):
    """The keys that stand before the learners' sections."""

    format: Whole = key(CONFIG_FORMAT, "the version of this file format")
    game: Annotated[str, AnyCase] = key("koikoi", "the game")
    rules: Any = key(None, "a preset, a rules file's path (from the config's folder) or a table of rules")
    players: Whole | None = key(None, "the number of seats")
    rounds: Whole | None = key(None, "rounds in a match", 1, MAX_ROUNDS)
    reward: Annotated[Literal["points", "win"], AnyCase] = key("win", "`points` or `win`")
    observation_version: Whole = key(
        0, "the observation's layout; `afterstates` makes it 1, and `gru` and `transformer` 2"
    )
    learner: Annotated[str, AfterValidator(_built_in_or_users("learner", LEARNERS))] = key(
        "ppo", _describe_choices(LEARNERS)
    )
    hooks: Annotated[str, AfterValidator(_users_or_none)] = key(
        "", "your own rewards, losses and call after each update, as `module:attribute`"
    )
    hook_options: Options = key({}, "keyword arguments for them")
    start: str = key("", "a checkpoint, or `champion`, whose weights to start from")
    opponent: str = key("", "an agent to train against, in place of self-play")
    opponents: Opponents = key((), "agents, `self` and `past`, with weights, to draw one of for each match")
    steps: Whole = key(10_000_000, "decisions to play, rounded up to whole rollouts", 1, MAX_STEPS)
    cpu_seconds: Number = key(0.0, "if not 0, the CPU time to train for, in place of `steps`", 0, 10**9)
    seed: Whole = key(0, "seeds the weights, the deals and the sampling", 0, 2**63 - 1)
    device: Annotated[Literal["cpu", "cuda", "mps", "auto"], AnyCase] = key(
        "cpu", "`cpu`, `cuda`, `mps`, or `auto`: CUDA if there is one"
    )
    precision: Annotated[Literal["float32", "bfloat16", "auto"], AnyCase] = key(
        "auto",
        "`float32`, `bfloat16`, or `auto`: bfloat16 where a CPU is faster with it; for version 0 only",
    )
    threads: Whole = key(2, "threads for play and learning; the weights' last bits depend on it", 1, 256)
    checkpoint_every: Whole = key(1_000_000, "decisions between checkpoints", 1, MAX_STEPS)
    keep_every: Whole = key(0, "decisions between the checkpoints that stay; 0 for none", 0, MAX_STEPS)
    network: Network = Network()


if TYPE_CHECKING:  # typed code reads a learner's section through `Config.section`
    _WithLearners = _CommonKeys
else:
    _WithLearners = create_model(
        "_WithLearners",
        __base__=_CommonKeys,
        **{name: (section, section()) for name, section in SECTIONS.items()},
    )


class Config(_WithLearners):
    evaluation: Evaluation = Evaluation()

    @property
    def learner_kind(self) -> LearnerKind:
        return LEARNERS.get(self.learner, USERS_LEARNER)

    @property
    def has_users_code(self) -> bool:
        return self.learner not in LEARNERS or self.network.kind not in KINDS or bool(self.hooks)

    @property
    def pool_settings(self) -> Pool:
        """PPO's section, which also serves `past` in `opponents` with any learner."""
        return cast(Pool, dict(self)["pool"])

    def section(self, wanted: type[Section]) -> Section:
        """The section of this class, or of a subclass, among those that the config's learner reads."""
        (found,) = self._sections(wanted).values()
        return found

    def _sections(self, wanted: type[Section]) -> dict[str, Section]:
        read = {name: getattr(self, name) for name in self.learner_kind.sections}
        return {name: section for name, section in read.items() if isinstance(section, wanted)}

    def setup(self) -> Setup:
        return make_setup(self.game, self.rules, self.players, self.rounds)

    def resolved(self) -> "Config":
        """Checked as a whole, with the game's defaults filled in, and rules from a file written out."""
        setup = self.setup()
        setup.layouts(self.observation_version)
        version = self.network.version_for(self.observation_version)
        self._check_network(version)
        self._check_learner(setup)
        if self.evaluation.exploitability:
            with found_in("evaluation.exploitability"):
                check_solvable(setup)
        name = setup.rules.name
        rules = name if name != "custom" else setup.rules.to_dict()
        filled = {"game": setup.spec.name, "rules": rules, "players": setup.players, "rounds": setup.rounds}
        return self.model_copy(update=filled | {"observation_version": version})

    def _check_network(self, version: int) -> None:
        """Refuse a network that does not suit the observation, the learner or the reward."""
        name, network, learner = self.network.kind, self.network.traits, self.learner_kind
        if name in KINDS and version != network.observation_version:
            readers = _kinds_that(lambda kind: kind.observation_version == version)
            raise HanafudaError(f"Observation version {version} needs {readers}.")
        if learner.needs_forecasts and not network.forecasts_rounds:
            forecasters = _kinds_that(lambda kind: kind.forecasts_rounds)
            raise HanafudaError(f"The {self.learner} learner needs {forecasters}.")
        if learner.refuses_forecasts and network.forecasts_rounds:
            raise HanafudaError(f"The {name} network {learner.refuses_forecasts}")
        scaled = any(section.reward_scale != 1 for section in self._sections(ReturnSettings).values())
        if network.forecasts_rounds and (self.reward != "win" or scaled):
            raise HanafudaError(
                f'The {name} network needs reward = "win", unscaled. For other rewards, set '
                'network.kind = "tables" and learner = "ppo".'
            )

    def _check_learner(self, setup: Setup) -> None:
        for name, section in self._sections(ReturnSettings).items():
            if section.round_discount == 0 and self.reward == "win" and setup.rounds > 1:
                raise HanafudaError(
                    f'With {name}.round_discount = 0 only the last round would pay. Set reward = "points".'
                )
        if self.learner_kind.cpu_only and self.device not in ("cpu", "auto"):
            raise HanafudaError(
                f'The {self.learner} learner computes on the CPU. Use device = "cpu" or "auto", or train '
                'its network with learner = "ppo".'
            )
        if self.hooks and not self.learner_kind.calls_hooks:
            callers = joined([name for name, kind in LEARNERS.items() if kind.calls_hooks], "and")
            raise HanafudaError(f"The {self.learner} learner calls no hooks. They are for {callers}.")
        if self.opponent and self.opponents:
            raise HanafudaError("opponent and opponents are both set. Put that agent among the opponents.")
        if (self.opponent or self.opponents) and not self.learner_kind.plays_rollouts:
            raise HanafudaError(f"The {self.learner} learner plays no matches, so it takes no opponent.")

    def flat(self) -> dict[str, Any]:
        """Every value by its dotted key."""
        values: dict[str, Any] = {}
        for name, value in self:
            if isinstance(value, Schema):
                values |= {f"{name}.{inner_name}": inner for inner_name, inner in value}
            elif name == "opponents":
                values[name] = [one.model_dump() for one in value]
            else:
                values[name] = value
        return values
