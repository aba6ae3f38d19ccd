name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      image: debian:12
      # Docker forbids ThreadSanitizer to turn off address randomization, and
      # the wheel's test to mount a root.
      options: --init --privileged
    steps:
      # The checkout needs git, and micromamba comes in a .tar.bz2.
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  wheel:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: sudo apt-get update && sudo apt-get install -y bubblewrap
      - run: scripts/wheel
      # Ubuntu lets only root make the namespaces.
      - run: sudo bash test/Python/Inputs/oldest.sh dist/*.whl "$RUNNER_TEMP/oldest"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*.whl
