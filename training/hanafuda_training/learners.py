"""The learners, by the name that a config gives them."""

from hanafuda_training.learner import Learner
from hanafuda_training.ppo_learner import PPOLearner
from hanafuda_training.td import TDLearner

LEARNERS: dict[str, type[Learner]] = {"ppo": PPOLearner, "td": TDLearner}
