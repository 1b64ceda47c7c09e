#!/usr/bin/env bash
# Check that constraints.txt resolves, with wheels only, for Windows and macOS, and show what it leaves unpinned.
# It needs uv and a package index.
set -euo pipefail
cd "$(dirname "$0")/.."

export MACOSX_DEPLOYMENT_TARGET=14.0 # the oldest that torch has a wheel for
for platform in x86_64-pc-windows-msvc aarch64-apple-darwin; do
    for extra in "" dev; do
        chosen=$(uv pip compile --quiet pyproject.toml ${extra:+--extra "$extra"} --constraints constraints.txt \
            --python-platform "$platform" --python-version 3.11 --only-binary :all: --no-header --no-annotate)
        echo "$platform, ${extra:-plain}: $(grep -c == <<<"$chosen") packages"
        grep -vixFf <(sed 's/ *;.*//; s/_/-/g' constraints.txt) <<<"$chosen" | sed 's/^/  not pinned: /' || true
    done
done
