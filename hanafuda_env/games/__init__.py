"""The games: a folder each, listed in core/registry.py. docs/guide/add-a-game.md builds a new one."""
