name: Test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    env:
      # `cargo test` builds this, which saves an optimised build.
      WRLCONV: ${{ github.workspace }}/target/debug/wrlconv${{ startsWith(matrix.system, 'windows') && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchains
      - run: .ci/run lint
      - run: .ci/run test
      - run: .ci/run library
      - run: .ci/run web web-package
      - run: .ci/run blender
      - run: .ci/run other-blenders workflows
        if: runner.os == 'Linux'
