#!/usr/bin/env bash
# Checks that each supported platform installs without a compiler, on the oldest and the newest Python.
set -euo pipefail
cd "$(dirname "$0")/.."

# Two steps, because an install does not go back to an older release for the sake of a wheel: it builds the newest.
chosen=$(uv pip compile --quiet --universal --python-version 3.11 pyproject.toml)
chosen+=$'\n'$(grep -om1 'kingfisher-secret-scanner==[0-9.]*' pyproject.toml) # which the build needs
export MACOSX_DEPLOYMENT_TARGET=14.0
for platform in {x86_64,aarch64}-{manylinux_2_28,apple-darwin} x86_64-pc-windows-msvc; do
    for python in 3.11 3.13; do
        uv pip compile --quiet --no-deps --only-binary :all: --python-platform $platform --python-version $python - \
            <<<"$chosen" >/dev/null
        echo "$platform, Python $python: all wheels"
    done
done
