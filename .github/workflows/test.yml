# The quick lane on both systems. `.ci/run` has the whole suite, and needs Debian 12.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      # Under CI=true a test fails for a missing program, and macOS can never have bubblewrap.
      CI: ${{ startsWith(matrix.os, 'ubuntu') }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap ripgrep socat tmux fish zsh
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'macOS'
        run: brew install ripgrep tmux fish
      - run: npm ci
      - run: npm run lint && npm run typecheck
      - name: Commands under sandbox-runtime, and drafts
        run: npm test -- tests/sandbox/runtime tests/drafts/merge
      - if: ${{ !cancelled() }}
        run: npm test
