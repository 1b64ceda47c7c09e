#!/usr/bin/env bash
# Set up, then run the tests in two processes. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/venv.sh
scripts/setup.sh dev
exec "$(programs)/python" -m pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder "$@"
