"""One run of a sweep, as a process of its own, so that no crash reaches the others.

Its job is a line of standard input, and any error its only output. When that input closes, the sweep has
been interrupted or killed: the run then saves and ends.
"""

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
    while os.read(0, 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


def main() -> None:
    job = json.loads(sys.stdin.readline())
    threading.Thread(target=_stop_with_the_sweep, daemon=True).start()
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
        os.write(report, message[:2000].encode(errors="replace"))
        sys.exit(1)


if __name__ == "__main__":
    main()
