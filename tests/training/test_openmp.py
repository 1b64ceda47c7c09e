import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from hanafuda_training import openmp


@pytest.fixture
def environment(monkeypatch):
    """The variables of a user who has set none for OpenMP."""
    plain = {name: value for name, value in os.environ.items() if name not in openmp.SHORT_WAITS}
    monkeypatch.setattr(os, "environ", plain)
    return plain


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the report of GNU's OpenMP")
def test_torch_loads_with_short_waits_after_the_trainer_is_imported(environment):
    done = subprocess.run(
        [sys.executable, "-c", "import hanafuda_training, torch"],
        env=environment | {"OMP_DISPLAY_ENV": "verbose"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert f"GOMP_SPINCOUNT = '{openmp.SHORT_WAITS['GOMP_SPINCOUNT']}'" in done.stderr


@pytest.mark.parametrize("name", openmp.SHORT_WAITS)
def test_a_users_own_way_of_waiting_is_left_alone(name, environment, monkeypatch):
    monkeypatch.delitem(sys.modules, "torch")
    environment[name] = "theirs"
    openmp.ask_for_short_waits()
    assert {one: environment[one] for one in openmp.SHORT_WAITS if one in environment} == {name: "theirs"}


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_torch_that_loaded_first_gets_more_threads_than_cores_but_computes_in_the_configs(environment):
    openmp.ask_for_short_waits()
    count, threads = torch.get_num_threads(), set(Path("/proc/self/task").iterdir())
    with openmp.torch_threads(3):
        assert len(set(Path("/proc/self/task").iterdir()) - threads) > os.cpu_count()
        assert torch.get_num_threads() == 3
    assert torch.get_num_threads() == count
