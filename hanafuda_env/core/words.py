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

    def spelt_out(self, text: str, unit: str) -> str:
        """A narrator's "made hanami 5" as "made flower viewing for 5 points", or for so many of `unit`."""

        def one(yaku: re.Match[str]) -> str:
            return f"{self.in_english(yaku[1])} for {yaku[2]}{unit or ' point' + 's' * (yaku[2] != '1')}"

        parts = re.fullmatch(r"(.*\b(?:made|makes|was left with) )([a-z-]+ \d.*)", text)
        return parts[1] + re.sub(rf"([a-z-]+) (\d+)(?:{unit})?", one, parts[2]) if parts else text


def read_words(folder: Path) -> Words:
    path = folder / "words.toml"
    return Words.model_validate(tomllib.loads(path.read_text("utf-8"))) if path.exists() else Words()
