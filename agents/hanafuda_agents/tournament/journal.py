"""The arena's record file: written a chunk at a time, and read back to resume or extend."""

import contextlib
import itertools
import json
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanafuda_agents.tournament.chunks import DEALS_PER_CHUNK, Chunk, Outcome, chunks_of
from hanafuda_agents.tournament.seatings import Seating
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


@dataclass(frozen=True)
class _Block:
    """The lines of one chunk."""

    deals: range  # fewer than the arena's chunk has, if they were the last of a shorter arena
    offset: int  # in bytes
    size: int
    scores: NDArray[np.int64]


def _key(chunk: Chunk) -> tuple[tuple[int, ...], int]:
    return chunk.seating.members, chunk.deals.start


def _as_stored(text: str) -> bytes:
    return text.rstrip("\n").encode() + b"\n"


def recorded_options(path: Path) -> list[dict[str, Any]]:
    """Those of a record's entrants. None where it cannot tell, since `Journal.open` says what is wrong."""
    with contextlib.suppress(HanafudaError, StopIteration, KeyError, TypeError, ValueError):
        record = from_line(next(read_lines(path))[1], str(path))
        return [dict(options) for _, options, _ in record.info["arena"]["entrants"]]
    return []


class Journal:
    """Chunks are appended, and a later one replaces an earlier that starts at the same deal.

    Those of a finished arena stand in the order of `chunks_of`, so the file depends neither on the workers
    nor on whether the arena was extended.
    """

    def __init__(self, path: Path, seatings: Sequence[Seating], deals: int, entrants: object) -> None:
        self.path = path
        self._seatings = {seating.members: seating for seating in seatings}
        self._first, self._deals = seatings[0], deals
        self._matches = deals * self._first.matches_per_deal
        self._settings = {"seed": self._first.seed, "matches": self._matches, "entrants": entrants}
        self._members_key = "table" if self._first.mixed else "pair"
        self._blocks: dict[tuple[tuple[int, ...], int], _Block] = {}
        self._size = 0
        self._had_another_length = self._extended = False

    def open(self, resume: bool) -> None:
        with explained("read", self.path):
            exists = self.path.is_file() and self.path.stat().st_size > 0
        if exists and not resume:
            raise HanafudaError(f"{self.path} exists. Add --resume to go on with it, or name another file.")
        remove_drafts(self.path)
        if not exists:
            write_atomically(self.path, b"")
            return
        kept, lines = 0, self._read()
        for first in lines:
            chunk = self._chunk_from(first[0])
            found = [first, *itertools.islice(lines, len(chunk.matches) - 1)]
            for match, (record, _) in zip(chunk.matches, found, strict=False):
                self._check(record, {self._members_key: list(chunk.seating.members), "match": match})
            if len(found) < len(chunk.matches):
                break  # the matches of an unfinished chunk are played again, with the same result
            self._note(chunk, sum(size for _, size in found), np.array([one.scores for one, _ in found]))
            self._had_another_length |= first[0].info["arena"]["matches"] != self._matches
            kept += len(found)
        self._keep_first(kept)

    def scores(self, chunk: Chunk) -> NDArray[np.int64] | None:
        """[matches, seats], if the file has the chunk."""
        block = self._blocks.get(_key(chunk))
        return block.scores if block and block.deals == chunk.deals else None

    def records(self, chunk: Chunk) -> tuple[Record, ...]:
        """The chunk's matches, or none if the file lacks them."""
        if self.scores(chunk) is None:
            return ()
        return tuple(from_line(line.decode(), str(self.path)) for line in self._lines_of(_key(chunk)))

    def add(self, chunk: Chunk, outcome: Outcome) -> None:
        seating, lines = chunk.seating, b""
        for match, record in zip(chunk.matches, outcome.records, strict=True):
            info = {**self._settings, self._members_key: list(seating.members), "match": match}
            lines += to_line(record.with_info(agents=seating.names_by_seat(match), arena=info))
        append_to(self.path, lines)
        self._note(chunk, len(lines), outcome.scores)
        self._extended = self._had_another_length

    def finish(self) -> None:
        """Make an extended record the file that one run would have written. No other needs rewriting."""
        chunks = [
            one for one in chunks_of([*self._seatings.values()], self._deals) if _key(one) in self._blocks
        ]
        offsets = [self._blocks[_key(chunk)].offset for chunk in chunks]
        replaced = self._size - sum(block.size for block in self._blocks.values())
        if offsets == sorted(offsets) and not replaced and not self._extended:
            return
        with replacing(self.path) as draft:
            for chunk in chunks:
                for line in self._lines_of(_key(chunk)):
                    entries = json.loads(line)
                    if self.scores(chunk) is not None:
                        entries["info"]["arena"]["matches"] = self._matches
                    draft.write(json.dumps(entries, separators=(",", ":")).encode() + b"\n")

    def _note(self, chunk: Chunk, size: int, scores: NDArray[np.int64]) -> None:
        self._blocks[_key(chunk)] = _Block(chunk.deals, self._size, size, scores)
        self._size += size

    def _lines_of(self, key: tuple[tuple[int, ...], int]) -> list[bytes]:
        with explained("read", self.path), self.path.open("rb") as file:
            file.seek(self._blocks[key].offset)
            return file.read(self._blocks[key].size).splitlines()

    def _lines(self, matches: int) -> Iterator[bytes]:
        return (_as_stored(text) for _, text in itertools.islice(read_lines(self.path), matches))

    def _keep_first(self, matches: int) -> None:
        """Cut the file in place, which needs no room. Only one that an editor has changed is written anew."""
        with explained("write", self.path), self.path.open("r+b") as file:
            if all(file.read(len(line)) == line for line in self._lines(matches)):
                file.truncate(file.tell())
                return
        with replacing(self.path) as draft:
            draft.writelines(self._lines(matches))

    def _read(self) -> Iterator[tuple[Record, int]]:
        """Each match, and the size of its line."""
        for number, text in read_lines(self.path):
            try:
                yield from_line(text, f"{self.path}, line {number}"), len(_as_stored(text))
            except HanafudaError:
                # A kill can cut the last line short. Anything else is not ours to drop.
                if not _is_cut_short(text):
                    raise

    def _chunk_from(self, record: Record) -> Chunk:
        """The chunk that this match begins, as long as it was in the arena that played it."""
        self._check(record, {})
        stored, per_deal = record.info["arena"], self._first.matches_per_deal
        try:
            seating = self._seatings[tuple(stored[self._members_key])]
            start = operator.index(stored["match"]) // per_deal // DEALS_PER_CHUNK * DEALS_PER_CHUNK
            deals = range(start, min(start + DEALS_PER_CHUNK, operator.index(stored["matches"]) // per_deal))
        except (KeyError, TypeError):
            deals = range(0)
        if not deals or deals.start < 0:
            raise HanafudaError(f"Cannot resume: {self.path} holds more matches than this arena has.")
        if deals.stop > self._deals:
            raise HanafudaError(
                f"Cannot resume {self.path}: matches was {stored['matches']}, and is now {self._matches}. "
                "A record can only grow."
            )
        return Chunk(seating, deals)

    def _check(self, record: Record, place: Mapping[str, Any]) -> None:
        stored = record.info.get("arena")
        if not isinstance(stored, dict):
            raise HanafudaError(f"Cannot resume: {self.path} holds matches that the arena did not write.")
        setup = self._first.setup
        expected = {
            "game": setup.spec.name,
            "rules": setup.rules.to_dict(),  # in which the order of the yaku does not count
            "players": setup.players,
            "rounds": setup.rounds,
            "mixed": self._first.mixed,
        }
        played = vars(record) | {"rules": record.rules.to_dict(), "mixed": "table" in stored}
        for key, value in {**expected, **self._settings, **place}.items():
            before = played[key] if key in expected else stored.get(key)
            if before != value and key != "matches":
                detail = "differ" if key == "rules" else f"was {before!r:.200}, and is now {value!r:.200}"
                raise HanafudaError(f"Cannot resume {self.path}: {key} {detail}.")
