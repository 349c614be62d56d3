#!/usr/bin/env bash
# Checks that each supported platform installs without a compiler, on the oldest and the newest Python.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cp "$(dirname "$0")/../pyproject.toml" "$scratch"
cd "$scratch"

# First what `uv run` would choose today: it does not go back to an older release for the sake of a wheel.
uv export --quiet --all-extras --all-groups --no-emit-project --no-hashes --output-file chosen.txt
export MACOSX_DEPLOYMENT_TARGET=14.0
for platform in {x86_64,aarch64}-{manylinux_2_28,apple-darwin} x86_64-pc-windows-msvc; do
    for python in 3.13 3.14; do
        [ "$platform $python" = "x86_64-apple-darwin 3.14" ] && continue # onnxruntime has no such build
        uv pip compile --quiet --no-deps --only-binary :all: chosen.txt \
            --python-platform "$platform" --python-version "$python" >/dev/null
        echo "$platform, Python $python: all wheels"
    done
done
