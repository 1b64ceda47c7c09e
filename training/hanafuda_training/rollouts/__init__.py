"""Playing the matches that a learner learns from. It imports no learner."""
