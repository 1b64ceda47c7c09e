"""The arena's worker processes: what they print, and that they end."""

import contextlib
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hanafuda_agents import arena
from hanafuda_env import HanafudaError, read_records
from tests.agents.support import environment

COMMAND = [sys.executable, "-m", "hanafuda_app", "arena", "--rounds=1", "--workers=2", "--matches=64"]
PICKER = """
class Picker(Agent):
    def choose(self, view):
        return view.legal_actions()[{}]
"""


def test_workers_end_with_their_arena_so_that_the_next_sees_an_edited_agent(write_module):
    for place in (0, -1):
        write_module("picker", PICKER.format(place))
        sys.modules.pop("picker", None)
        one, two = (arena(["picker:Picker", "easy"], rounds=1, matches=64, workers=n).pairs for n in (1, 2))
        assert one == two
        assert not multiprocessing.active_children()


def test_a_worker_that_dies_gets_a_message(write_module):
    write_module("dying", "import os\nclass Dying(Agent):\n    def choose(self, view): os._exit(3)")
    with pytest.raises(HanafudaError, match="worker process died"):
        arena(["dying:Dying", "easy"], rounds=1, matches=64, workers=2)


def test_json_is_alone_on_standard_output_whatever_an_agent_prints(write_module):
    noise = "import os\nprint('importing', flush=True)\nos.write(1, b'from a library')\n"
    write_module("noisy", noise + PICKER.format("print('choosing') or 0"))
    done = subprocess.run(
        [*COMMAND, "noisy:Picker", "easy", "--json"], env=environment(), capture_output=True, text=True
    )
    assert json.loads(done.stdout)["pairs"][0]["matches"] == 64
    assert "choosing" in done.stderr


def living(group):
    """The command lines of a process group's members."""
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            state, _, its_group = (folder / "stat").read_text().rpartition(")")[2].split()[:3]
            if int(its_group) == group and state != "Z":
                found.append((folder / "cmdline").read_text())
    return found


def wait_for(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("It never happened.")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("how", ["ctrl-c as the workers start", "ctrl-c in play", "kill -9"])
def test_an_interrupted_arena_shows_no_traceback_and_leaves_no_worker(write_module, how):
    write_module("slow", "import time" + PICKER.format("open('playing', 'w').close() or time.sleep(600)"))
    # Holds each worker at its very start, before any code of ours has run in it.
    hold = "import sys, time\nif 'loky.backend.popen' in ' '.join(sys.orig_argv):\n"
    hold += "    time.sleep(0.5)\n    open('starting', 'w').close()\n    time.sleep(600)\n"
    env, sign = environment(), Path("playing")
    if "start" in how:
        Path("sitecustomize.py").write_text(hold)
        env["PYTHONPATH"] += f":{Path.cwd()}"
        sign = Path("starting")
    with subprocess.Popen(
        [*COMMAND, "slow:Picker", "easy"],
        env=env,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            wait_for(sign.exists)
            assert len(living(process.pid)) >= 3
            process.kill() if how == "kill -9" else os.killpg(process.pid, signal.SIGINT)
            wait_for(lambda: not living(process.pid))
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        errors = process.stderr.read()
    assert "Traceback" not in errors
    assert how == "kill -9" or (process.returncode, errors.splitlines()[-1]) == (130, "Interrupted.")


HANGS = """
import pathlib, time

class Hangs(Agent):
    def choose(self, view):
        if len(view.hand) == 5:
            time.sleep(3.5)
            pathlib.Path("stuck").touch()
            time.sleep(600)
        return view.legal_actions()[-1]
"""


@pytest.mark.skipif(os.name != "posix", reason="It sends signals.")
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_names_an_agent_that_hangs_and_saves_its_position(write_module, workers):
    write_module("hanging", HANGS)
    command = [*COMMAND, f"--workers={workers}", "random", "hanging:Hangs"]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not Path("stuck").exists():
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    game = next(read_records("fault-1.jsonl")).final()
    assert (process.returncode, len(game.hands[game.player])) == (130, 5)
    assert re.search(rf"Interrupted. The agent hanging:Hangs had been .* seat {game.player} in round 1", said)
    assert "Traceback" not in said
