"""Matches in the JSON of guansanghai/KoiKoi-AI, as records. docs/importing.md describes the files."""
