#!/usr/bin/env bash
# Create .venv and install the project into it at the pinned versions: scripts/setup.sh [EXTRA[,EXTRA]]
# It does nothing if that is already done. PYTHON names the interpreter to use.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/venv.sh

case $OSTYPE in
    msys* | cygwin*) python=${PYTHON:-python} ;; # there python3 is often only a link to the Microsoft Store
    *) python=${PYTHON:-python3} ;;
esac
extras=${1:-}
stamp=".venv/installed-${extras:-base}"
wanted="$PWD $(cat pyproject.toml constraints.txt | cksum)"
if [ -x "$(programs)/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
    exit 0
fi

if [ ! -x "$(programs)/pip" ]; then
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        echo "hanafuda needs Python 3.11 or later. Install it, or name it: PYTHON=python3.12" >&2
        exit 1
    fi
    "$python" -m venv .venv
fi
echo "Installing into .venv; this takes a few minutes the first time." >&2
"$(programs)/python" -m pip install --quiet --constraint constraints.txt --editable ".${extras:+[$extras]}"
echo "$wanted" > "$stamp"
