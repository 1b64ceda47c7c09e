"""The arena's record file: written a chunk at a time, and read back to resume."""

import itertools
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hanafuda_agents.tournament.chunks import Chunk, Outcome
from hanafuda_env import HanafudaError, Record
from hanafuda_env.core.records import RECORD_FORMAT, from_line, read_lines, to_line
from hanafuda_env.support.files import append_to, explained, remove_drafts, replacing, write_atomically


def _is_cut_short(line: str) -> bool:
    start = f'{{"format":{RECORD_FORMAT},"game":'
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return not line.endswith("\n") and start.startswith(line[: len(start)])
    return False


class Journal:
    """Matches stand in the order of the chunks, so the file does not depend on the workers either."""

    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        self.path = path
        self._settings = settings

    def _info(self, chunk: Chunk, match: int) -> dict[str, Any]:
        place = {"pair": list(chunk.pair), "match": match}
        return {"agents": chunk.names_by_seat(match), "arena": {**self._settings, **place}}

    def open(self, chunks: Sequence[Chunk], resume: bool) -> list[Outcome]:
        """The outcomes of the first chunks, as far as the file has them whole."""
        with explained("read", self.path):
            exists = self.path.is_file() and self.path.stat().st_size > 0
        if exists and not resume:
            raise HanafudaError(f"{self.path} exists. Add --resume to go on with it, or name another file.")
        remove_drafts(self.path)
        if not exists:
            write_atomically(self.path, b"")
            return []
        done: list[Outcome] = []
        records = self._read()
        for chunk in chunks:
            found = [
                self._check(record, chunk, match)
                for match, record in zip(chunk.matches, records, strict=False)
            ]
            if len(found) < len(chunk.matches):
                break  # the matches of an unfinished chunk are played again, with the same result
            done.append(Outcome(np.array([record.scores for record in found])))
        if next(records, None):
            raise HanafudaError(f"Cannot resume: {self.path} holds more matches than this arena has.")
        self._keep_first(sum(len(outcome.scores) for outcome in done))
        return done

    def _lines(self, matches: int) -> Iterator[bytes]:
        return (
            text.rstrip("\n").encode() + b"\n" for _, text in itertools.islice(read_lines(self.path), matches)
        )

    def _keep_first(self, matches: int) -> None:
        """Cut the file in place, which needs no room. Only one that an editor has changed is written anew."""
        with explained("write", self.path), self.path.open("r+b") as file:
            if all(file.read(len(line)) == line for line in self._lines(matches)):
                file.truncate(file.tell())
                return
        with replacing(self.path) as draft:
            draft.writelines(self._lines(matches))

    def _read(self) -> Iterator[Record]:
        for number, text in read_lines(self.path):
            try:
                yield from_line(text, f"{self.path}, line {number}")
            except HanafudaError:
                # A kill can cut the last line short. Anything else is not ours to drop.
                if not _is_cut_short(text):
                    raise

    def _check(self, record: Record, chunk: Chunk, match: int) -> Record:
        stored = record.info.get("arena")
        if not isinstance(stored, dict):
            raise HanafudaError(f"Cannot resume: {self.path} holds matches that the arena did not write.")
        setup = chunk.setup
        expected = {
            "game": setup.spec.name,
            "rules": setup.rules.to_dict(),  # in which the order of the yaku does not count
            "players": setup.players,
            "rounds": setup.rounds,
        }
        played = vars(record) | {"rules": record.rules.to_dict()}
        for key, value in (expected | self._info(chunk, match)["arena"]).items():
            before = played[key] if key in expected else stored.get(key)
            if before != value:
                detail = "differ" if key == "rules" else f"was {before!r:.200}, and is now {value!r:.200}"
                raise HanafudaError(f"Cannot resume {self.path}: {key} {detail}.")
        return record

    def add(self, chunk: Chunk, outcome: Outcome) -> None:
        lines = [
            to_line(record.with_info(**self._info(chunk, match)))
            for match, record in zip(chunk.matches, outcome.records, strict=True)
        ]
        append_to(self.path, b"".join(lines))
