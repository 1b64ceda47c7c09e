#!/usr/bin/env bash
# Create .venv and install the project into it at the pinned versions: scripts/setup.sh [EXTRA[,EXTRA]]
# It does nothing if that is already done. PYTHON names the interpreter to use.
set -euo pipefail
cd "$(dirname "$0")/.."

python=${PYTHON:-python3}
extras=${1:-}
stamp=".venv/installed-${extras:-base}"
wanted="$PWD $(cat pyproject.toml constraints.txt | cksum)"
if [ -x .venv/bin/python ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
    exit 0
fi

if [ ! -x .venv/bin/pip ]; then
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        echo "hanafuda needs Python 3.11 or later. Install it, or name it: PYTHON=python3.12" >&2
        exit 1
    fi
    "$python" -m venv .venv
fi
echo "Installing into .venv; this takes a few minutes the first time." >&2
.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".${extras:+[$extras]}"
echo "$wanted" > "$stamp"
