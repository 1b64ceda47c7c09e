"""Matches in the JSON of guansanghai/KoiKoi-AI, as records. See docs/reference/importing.md."""
