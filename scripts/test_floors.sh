#!/usr/bin/env bash
# Runs the tests with every direct dependency at its floor: scripts/test_floors.sh FOLDER [PYTEST ARGUMENTS]
set -euo pipefail
environment=$(mkdir -p "${1:?Name a folder for the environment.}" && cd "$1" && pwd)
cd "$(dirname "$0")/.."

uv venv --quiet --allow-existing --python 3.13 "$environment"
# Without our uv settings, whose override would lift a floor.
uv pip install --quiet --no-config --compile-bytecode --python "$environment" --resolution lowest-direct --upgrade --only-binary :all: \
    --editable ".[cluster,lance]" --group dev
PATH="$environment/bin:$PATH" pytest "${@:2}"
