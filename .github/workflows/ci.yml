name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile default && rustup default stable
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
      - run: cargo package --locked

  # These draw with Metal and with DirectX's software adapter. The window's own tests need X11, and run on Linux.
  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, ffmpeg: brew install ffmpeg }
          - { os: windows-latest, ffmpeg: choco install ffmpeg --yes --no-progress }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile default && rustup default stable
      - uses: Swatinem/rust-cache@v2
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: ${{ matrix.ffmpeg }}
      - run: cargo clippy --locked --all-targets -- -D warnings
      - name: The Windows launcher compiles
        if: runner.os == 'Windows'
        run: clippy-driver --edition=2024 --deny=warnings --emit=metadata --out-dir target packaging/windows/launcher.rs
      - run: scripts/test
