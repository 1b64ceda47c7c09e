"""The training config: its keys, the list of learners, and loading it."""
