"""What a finished run gives: the object that `train` returns, and the results file in its folder."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hanafuda_agents.analysis.agreement import Agreement
from hanafuda_agents.tournament.rows import Pair
from hanafuda_env.support.errors import HanafudaError
from hanafuda_env.support.files import open_text, write_atomically
from hanafuda_env.support.schema import check_format
from hanafuda_training.config.schema import Config

RESULTS_FORMAT = 1


@dataclass(frozen=True)
class Run:
    folder: Path
    checkpoint: Path
    steps: int
    pairs: list[Pair]  # the closing matches
    held_out: dict[str, Agreement]  # of a clone, by kind of decision
    _config: Config = field(repr=False)
    exploitability: float | None = None  # exact, if the config asks for it

    @property
    def config(self) -> Config:
        return self._config

    @property
    def agent(self) -> str:
        """The name by which the checkpoint loads, with the user's network if it has one."""
        network = self._config.network
        return f"{self.checkpoint}" + ("" if network.shape else f",network={network.kind}")


@dataclass(frozen=True)
class Results:
    """The part of a Run that results.json holds."""

    steps: int
    pairs: list[Pair]
    held_out: dict[str, Agreement]
    exploitability: float | None = None

    def write(self, path: Path) -> None:
        stored = {"format": RESULTS_FORMAT, **asdict(self), "pairs": [pair.to_dict() for pair in self.pairs]}
        if not self.held_out:
            del stored["held_out"]
        if self.exploitability is None:
            del stored["exploitability"]
        write_atomically(path, json.dumps(stored, indent=2).encode() + b"\n")

    @classmethod
    def read(cls, path: Path) -> "Results":
        with open_text(path) as file:
            text = file.read()
        try:
            stored = json.loads(text)
            check_format(str(path), stored["format"], RESULTS_FORMAT)
            held_out = {kind: Agreement(**one) for kind, one in stored.get("held_out", {}).items()}
            pairs = [Pair(**pair) for pair in stored["pairs"]]
            return cls(int(stored["steps"]), pairs, held_out, stored.get("exploitability"))
        except HanafudaError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            message = f"{path} is damaged. Remove it and resume, to play its matches again."
            raise HanafudaError(message) from None
