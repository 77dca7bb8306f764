name: test
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Install micromamba, which fetches the lab's tools
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - name: Keep the line ends of the fixtures
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: cargo test --locked
      - run: cargo clippy --locked --all-targets -- -D warnings
