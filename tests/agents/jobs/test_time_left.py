import types

import pytest

from hanafuda_agents.jobs import progress


@pytest.fixture
def clock(monkeypatch):
    clock = types.SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    return clock


@pytest.mark.parametrize("terminal", ["0", "1"])
def test_the_time_left_follows_the_present_speed(terminal, clock, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", terminal)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress_bar("decisions", 662, 0, True) as advance:
        for seconds in [1] * 600 + [60] * 2:
            clock.now += seconds
            advance(1, "")
    assert "1:00:00" in capsys.readouterr().err


def test_the_time_left_allows_for_runs_that_end_together(clock, capsys):
    with progress.progress_bar("runs", 17, 0, True, at_once=4) as advance:
        for seconds in [600, 0, 0, 0, 600]:
            clock.now += seconds
            advance(1, "")
    assert capsys.readouterr().err.splitlines()[-1].startswith("5 of 17 runs, 0:30:00 left")
