"""What a game tells a beginner whatever its rules are, from the words.toml beside its narrator."""

import re
import tomllib
from pathlib import Path

from pydantic import BaseModel


class Words(BaseModel):
    course: tuple[str, ...] = ()  # how a round goes, step by step
    glossary: dict[str, str] = {}
    presets: dict[str, str] = {}  # how each differs from the others
    english: dict[str, str] = {}  # for the yaku whose names are not English

    def in_english(self, yaku: str) -> str:
        return self.english.get(yaku, yaku.replace("-", " "))

    def translated(self, text: str) -> str:
        """With the English name for each yaku that stands before its points, as in "made hanami 5"."""
        return re.sub(r"(?<= )[a-z-]+(?= \d)", lambda word: self.english.get(word[0], word[0]), text)


def read_words(folder: Path) -> Words:
    path = folder / "words.toml"
    return Words.model_validate(tomllib.loads(path.read_text("utf-8"))) if path.exists() else Words()
