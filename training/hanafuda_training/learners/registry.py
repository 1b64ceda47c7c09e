"""The learners, by the name that a config gives them."""

from collections.abc import Callable

from hanafuda_training.config.schema import Config
from hanafuda_training.learners.base import Learner
from hanafuda_training.learners.bc import BCLearner
from hanafuda_training.learners.custom import CustomLearner
from hanafuda_training.learners.dmc import DMCLearner
from hanafuda_training.learners.mmd import MMDLearner
from hanafuda_training.learners.ppo import PPOLearner
from hanafuda_training.learners.td import TDLearner

LEARNERS: dict[str, Callable[[Config, bool], Learner]] = {
    "ppo": PPOLearner,
    "td": TDLearner,
    "mmd": MMDLearner,
    "dmc": DMCLearner,
    "bc": BCLearner,
    "custom": CustomLearner,
}
