"""One training run: its loop, its folder, its evaluations and its curves."""
