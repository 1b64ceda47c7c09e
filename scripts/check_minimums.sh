#!/usr/bin/env bash
# Test the public interface on Koi-Koi, with each direct dependency at its declared minimum and the rest at their
# newest. It needs uv and a package index. Arguments replace the list of tests. UV_OVERRIDE names a file of
# versions to take instead.
set -euo pipefail
cd "$(dirname "$0")/.."

venv=$(mktemp -d)
trap 'rm -rf "$venv"' EXIT
uv venv --quiet --python 3.11 "$venv"
uv pip install --python "$venv" --resolution lowest-direct --editable ".[notebooks]"
uv pip install --quiet --python "$venv" hatchling hypothesis playwright pytest pytest-xdist

if [ $# = 0 ]; then
    set -- tests/env/{core,data,engine,envs,render,test_bad_input.py,test_cards.py} \
        tests/agents/{analysis,networks,tournament,test_agent.py,test_gyms.py,test_loading.py} \
        tests/agents/players/test_champion.py tests/training/{config,run,sweeps} tests/app tests/test_packaging.py
fi
others="gostop or sakura or hachihachi or blumenkoenig or gardening or minnow"
of_every_game="describes_every_column or once_warmed_up"
"$venv/bin/python" -m pytest -k "not ($others or $of_every_game or test_browser)" "$@"
