# Does what a new user does. There is no lock file and no cache, so the weekly run meets each dependency's newest release.
name: README

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  readme:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
      # YouTube refuses data centres, so this takes the README's sample instead of its link.
      - name: The main job
        run: |
          uv run yt-ai fetch data/sample.m4a
          uv run yt-ai search "how long does the bread bake?" | grep -i minutes
      - name: The tests
        run: uv run --group dev pytest
