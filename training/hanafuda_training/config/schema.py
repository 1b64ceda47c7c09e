"""The training config: its keys, defaults and limits. docs/training.md lists them from here."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, model_validator

from hanafuda_agents.networks.kinds import KINDS, Shape
from hanafuda_agents.user_code import IMPORT_PATH
from hanafuda_env.core.rules import MAX_ROUNDS
from hanafuda_env.core.setup import Setup, make_setup
from hanafuda_env.support.errors import HanafudaError, one_of
from hanafuda_env.support.schema import AnyCase, Number, Schema, Whole
from hanafuda_training.config.learners import (
    BC,
    DMC,
    MAX_STEPS,
    MMD,
    PPO,
    TD,
    Custom,
    Options,
    Pool,
    Texts,
    key,
)

CONFIG_FORMAT = 1
# The tables that each learner reads.
TABLES = {"ppo": ("ppo", "pool"), **{name: (name,) for name in ("td", "mmd", "dmc", "bc", "custom")}}


def _ours_or_named(what: str, ours: Iterable[str]) -> Callable[[str], str]:
    def check(name: str) -> str:
        try:
            return name.strip() if IMPORT_PATH.fullmatch(name.strip()) else one_of(what, name, ours)
        except HanafudaError as error:
            raise HanafudaError(f"{error} Or name your own as module:attribute.") from None

    return check


def unread_tables(learner: object) -> tuple[str, ...]:
    """The prefixes of the keys that mean nothing to a learner."""
    own = TABLES.get(str(learner).strip().lower(), TABLES["custom"])
    return tuple(f"{table}." for tables in TABLES.values() if tables != own for table in tables)


class Network(Shape):
    kind: Annotated[str, AfterValidator(_ours_or_named("network", KINDS))] = key(
        "tables", "`tables`, `mlp`, `afterstates`, or your own as `module:attribute`"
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


class Config(Schema):
    format: Whole = key(CONFIG_FORMAT, "the version of this file format")
    game: Annotated[str, AnyCase] = key("koikoi", "the game")
    rules: Any = key(None, "a preset, a rules file's path (from the config's folder) or a table of rules")
    players: Whole | None = key(None, "the number of seats")
    rounds: Whole | None = key(None, "rounds in a match", 1, MAX_ROUNDS)
    reward: Annotated[Literal["points", "win"], AnyCase] = key("win", "`points` or `win`")
    observation_version: Whole = key(0, "the observation's layout; an `afterstates` network makes it 1")
    learner: Annotated[str, AfterValidator(_ours_or_named("learner", list(TABLES)[:-1]))] = key(
        "ppo", "`ppo`, `td`, `mmd`, `dmc`, `bc`, or your own as `module:attribute`"
    )
    start: str = key("", "a checkpoint, or `champion`, whose weights to start from")
    opponent: str = key("", "an agent to train against, in place of self-play")
    steps: Whole = key(10_000_000, "decisions to play, rounded up to whole rollouts", 1, MAX_STEPS)
    cpu_seconds: Number = key(0.0, "if not 0, the CPU time to train for, in place of `steps`", 0, 10**9)
    seed: Whole = key(0, "seeds the weights, the deals and the sampling", 0, 2**63 - 1)
    device: Annotated[Literal["cpu", "cuda", "auto"], AnyCase] = key("cpu", "`cpu`, `cuda` or `auto`")
    precision: Annotated[Literal["float32", "bfloat16", "auto"], AnyCase] = key(
        "auto",
        "`float32`, `bfloat16`, or `auto`: bfloat16 on a CPU with AVX-512 BF16; not for `afterstates`",
    )
    threads: Whole = key(2, "threads for play and learning; the weights' last bits depend on it", 1, 256)
    checkpoint_every: Whole = key(1_000_000, "decisions between checkpoints", 1, MAX_STEPS)
    network: Network = Network()
    ppo: PPO = PPO()
    pool: Pool = Pool()
    td: TD = TD()
    mmd: MMD = MMD()
    dmc: DMC = DMC()
    bc: BC = BC()
    custom: Custom = Custom()
    evaluation: Evaluation = Evaluation()

    @property
    def method(self) -> str:
        """The learner's name, and its table's: `custom` for the user's own."""
        return self.learner if self.learner in TABLES else "custom"

    @property
    def has_users_code(self) -> bool:
        return self.method == "custom" or self.network.kind not in KINDS

    def setup(self) -> Setup:
        return make_setup(self.game, self.rules, self.players, self.rounds)

    def resolved(self) -> "Config":
        """With the game's defaults filled in, and rules from a file written out."""
        setup = self.setup()
        setup.layouts(self.observation_version)
        version = self.network.version_for(self.observation_version)
        if self.network.kind != "afterstates":
            if version and self.network.kind in KINDS:
                raise HanafudaError(f'Observation version {version} needs network.kind = "afterstates".')
            if self.learner == "td":
                raise HanafudaError('The td learner needs network.kind = "afterstates".')
        elif self.learner == "dmc":
            raise HanafudaError(
                "The afterstates network has no action values for dmc to fit. Its Monte Carlo learner is "
                'learner = "td" with td.td_lambda = 1.'
            )
        elif (self.reward, getattr(getattr(self, self.method), "reward_scale", 1)) != ("win", 1):
            raise HanafudaError(
                'The afterstates network needs reward = "win", unscaled. For other rewards, set '
                'network.kind = "tables" and learner = "ppo".'
            )
        elif self.device == "cuda":
            raise HanafudaError('The afterstates network computes on the CPU. Use device = "cpu" or "auto".')
        by_round = getattr(getattr(self, self.method), "round_discount", 1) == 0
        if by_round and self.reward == "win" and setup.rounds > 1:
            raise HanafudaError(
                f'With {self.method}.round_discount = 0 only the last round would pay. Set reward = "points".'
            )
        if self.learner == "bc" and self.opponent:
            raise HanafudaError("The bc learner plays no matches, so it takes no opponent.")
        name = setup.rules.name
        rules = name if name != "custom" else setup.rules.to_dict()
        filled = {"game": setup.spec.name, "rules": rules, "players": setup.players, "rounds": setup.rounds}
        return self.model_copy(update=filled | {"observation_version": version})

    def flat(self) -> dict[str, Any]:
        """Every value by its dotted key."""
        values: dict[str, Any] = {}
        for table, value in self:
            values |= (
                {f"{table}.{name}": inner for name, inner in value}
                if isinstance(value, Schema)
                else {table: value}
            )
        return values
