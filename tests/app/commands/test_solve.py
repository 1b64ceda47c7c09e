import json
from pathlib import Path

import pytest

from hanafuda_agents import exploitability


def test_what_solve_writes_plays_wherever_an_agent_is_named(hanafuda):
    status, out, _ = hanafuda("solve tiny --out best.safetensors --target 0.001")
    assert status == 0 and "play --against best.safetensors --rules tiny" in out
    solved = json.loads(hanafuda("solve tiny --out best.safetensors --json")[1])
    found = json.loads(hanafuda("exploit best.safetensors --rules tiny --exact --json")[1])
    assert found["exploitability"] == pytest.approx(solved["exploitability"], abs=1e-9)
    assert solved["exploitability"] < 1e-6 and solved["value"] == pytest.approx(-0.262, abs=1e-3)
    assert hanafuda("arena best.safetensors easy --rules tiny --matches 20 --workers 1")[0] == 0
    status, _, error = hanafuda("arena best.safetensors easy --matches 20")
    assert status == 1 and "cannot play Koi-Koi under classic rules" in error


def test_exact_exploitability_is_also_told_as_a_win_rate(hanafuda):
    exact, out = exploitability("random", rules="tiny"), hanafuda("exploit random --rules tiny --exact")[1]
    assert f"of random is {exact:.6g}." in out and f"wins {(1 + exact) / 2:.2%}" in out
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve classic --out new", "too big for an exact answer"),
        ("solve tinny --out new", "Did you mean 'tiny'"),
        ("solve small --out new --target 0", "The target must be"),
        ("solve small --out new --target nan", "The target must be"),
        ("solve small --out folder", "not a regular file"),
        ("solve small --out cut.jsonl", "exists, and is not an equilibrium"),
        ("exploit easy --exact", "too big for an exact answer"),
        ("exploit nightmare --exact --rules small", "sees every card"),
        ("exploit faulty:Raises --exact --rules tiny", "Raises raised RuntimeError"),
        ("exploit easy --exact --rules tiny --steps 5 --resume", "takes no --steps or --resume"),
        ("exploit easy --rules tiny --samples 5", "--samples goes with --exact"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(error_of, line, message):
    assert message in error_of(line)
    assert not Path("new").exists() and not Path("runs").exists()
