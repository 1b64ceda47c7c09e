#!/usr/bin/env bash
# Set up, then train the quick agent. Arguments go to `hanafuda train`.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/venv.sh
scripts/setup.sh
exec "$(programs)/hanafuda" train quick "$@"
