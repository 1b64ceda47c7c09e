"""The built-in networks, which kinds.py lists, and their checkpoints."""
