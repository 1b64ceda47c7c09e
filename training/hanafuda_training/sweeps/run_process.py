"""One run of a sweep, as a process of its own, so that no crash reaches the others.

Its job is a line of standard input, and any error its only output. When that input closes, the sweep has
been interrupted or killed: the run then saves and ends.
"""

import _thread
import contextlib
import json
import os
import signal
import sys
import threading
import warnings
from pathlib import Path

from hanafuda_agents.user_code import describe
from hanafuda_env.support.errors import HanafudaError, HanafudaNotice
from hanafuda_env.support.files import exclusive, is_file
from hanafuda_training.run.folder import RunFolder
from hanafuda_training.run.train import train

LOCK_SECONDS = 30  # for the run of a killed sweep to save


def _stop_with_the_sweep() -> None:
    # The pipe moves off standard input: on Windows, a library that loads looks at that, and would wait for
    # ever behind the thread's read.
    pipe = os.dup(0)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def wait() -> None:
        while os.read(pipe, 1):
            pass
        _thread.interrupt_main(signal.SIGTERM)  # only calls the handler; a real one would kill on Windows

    # The training loop has a handler of its own. Before and after it there is nothing to save.
    signal.signal(signal.SIGTERM, lambda number, frame: os._exit(128 + number))
    threading.Thread(target=wait, daemon=True).start()


def main() -> None:
    line = sys.stdin.readline()
    if not line.endswith("\n"):  # the sweep ended as it started this process
        sys.exit(1)
    job = json.loads(line)
    _stop_with_the_sweep()
    report = os.dup(1)
    os.dup2(2, 1)  # the user's code may print

    warnings.simplefilter("ignore", HanafudaNotice)
    folder = RunFolder(Path(job["folder"]))
    try:
        with exclusive(folder.config, LOCK_SECONDS):
            resume = is_file(folder.config)
        train(job["config"], folder.path, resume=resume, progress=False)
    except (Exception, KeyboardInterrupt) as error:
        message = str(error) if isinstance(error, HanafudaError) else describe(error)
        with contextlib.suppress(OSError):  # the sweep may be gone
            os.write(report, message[:2000].encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    main()
