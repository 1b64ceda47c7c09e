#!/usr/bin/env bash
# Set up, then train the quick agent. Arguments go to `hanafuda train`.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh
exec .venv/bin/hanafuda train quick "$@"
