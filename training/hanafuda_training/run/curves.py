"""A run's curves, in TensorBoard's format: writing them, and reading them back."""

import io
import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hanafuda_env.support.errors import HanafudaError, from_extra
from hanafuda_env.support.files import PathLike, append_to, as_path

if TYPE_CHECKING:
    import pandas

LOGS = "events.out.tfevents.*"
FLUSH_SECONDS = 5


class CurveWriter:
    """TensorBoard's own writes in a thread, where a full disk prints a traceback and can hang the run."""

    def __init__(self, folder: Path, first_step: int) -> None:
        """Points from `first_step` on that a killed run logged are dropped from the curves."""
        self._path = folder / LOGS.replace("*", f"{time.time():.6f}.{os.getpid()}")
        self._unwritten = io.BytesIO()
        self._add_event(file_version="brain.Event:2")
        self._add_event(step=first_step, session_log={"status": "START"})
        self.flush()

    def _add_event(self, **fields: Any) -> None:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.summary.writer.record_writer import RecordWriter

        RecordWriter(self._unwritten).write(Event(wall_time=time.time(), **fields).SerializeToString())

    def add(self, scalars: Mapping[str, float], step: int) -> None:
        values = [{"tag": tag, "simple_value": float(value)} for tag, value in scalars.items()]
        self._add_event(step=step, summary={"value": values})
        if time.monotonic() - self._flushed >= FLUSH_SECONDS:
            self.flush()

    def flush(self) -> None:
        records, self._unwritten = self._unwritten.getvalue(), io.BytesIO()
        if records:
            append_to(self._path, records)
        self._flushed = time.monotonic()


def read_curves(folder: Path) -> dict[str, dict[int, float]]:
    """By tag and step. What a killed run logged after its last snapshot gives way to the resumed run's."""
    from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

    files = [list(LegacyEventFileLoader(str(path)).Load()) for path in folder.glob(LOGS)]
    if not files:
        raise HanafudaError(f"There are no curves in {folder}. Name the folder of a run.")
    found: dict[str, dict[int, float]] = {}
    # Not by name: that tells only the second in which a file was begun.
    for events in sorted(filter(None, files), key=lambda events: events[0].wall_time):
        for event in events:
            if event.HasField("session_log"):
                for tag, points in found.items():
                    found[tag] = {step: value for step, value in points.items() if step < event.step}
            for value in event.summary.value:
                found.setdefault(value.tag, {})[event.step] = value.simple_value
    return found


def curves(run: PathLike) -> "pandas.DataFrame":
    """A run folder's curves, with a row for each update and a column for each TensorBoard tag."""
    dataframe = from_extra("pandas", "notebooks").DataFrame(read_curves(as_path(run)))
    return dataframe.sort_index().rename_axis("decisions")
