"""Reading back the curves that a run logged for TensorBoard."""

from pathlib import Path
from typing import TYPE_CHECKING

from hanafuda_env.support.errors import HanafudaError, from_extra
from hanafuda_env.support.files import PathLike, as_path

if TYPE_CHECKING:
    import pandas

LOGS = "events.out.tfevents.*"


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
