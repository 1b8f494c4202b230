# The Linux jobs run in Debian 12, whose compilers results/instructions.json was counted with.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  DEBIAN_FRONTEND: noninteractive

jobs:
  package:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    outputs:
      targets: ${{ steps.targets.outputs.matrix }}
    steps:
      - uses: actions/checkout@v6
      - name: Build the .deb that the other jobs install
        run: |
          ci/install-packages run build package
          apt-get install --yes --no-install-recommends jq
          cmake -S . -B build -G Ninja
          cmake --build build
          cpack --config build/CPackConfig.cmake -G DEB -B packages
      - uses: actions/upload-artifact@v6
        with:
          name: package
          path: packages/*.deb
          if-no-files-found: error
      - name: List the targets, each with the packages that it needs
        id: targets
        run: |
          jq --raw-output --arg host "$(uname -m)" '"matrix=" + (map(select(.group == "all") | {name, packages: (
              if .name == $host then ""
              elif .emulator == "wine" then .compiler_package + " wine wine64"
              else .compiler_package + " qemu-user" end)}) | tojson)' \
            cross/targets.json >>"$GITHUB_OUTPUT"

  target:
    name: ${{ matrix.target.name }}
    needs: package
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: ${{ fromJSON(needs.package.outputs.targets) }}
    env:
      TARGET: ${{ matrix.target.name }}
      PACKAGES: ${{ matrix.target.packages }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: package
      - run: |
          apt-get update
          xargs apt-get install --yes --no-install-recommends ./*.deb <<<"$PACKAGES"
      # The container's home belongs to another user, and Wine refuses such a folder.
      - run: XDG_CACHE_HOME=$(mktemp -d) xtcbench run --target "$TARGET" -o "$TARGET.json"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.target.name }}
          path: ${{ matrix.target.name }}.json
          if-no-files-found: error

  merge:
    needs: [package, target]
    # The summary matters most when a target has failed.
    if: ${{ !cancelled() && needs.package.result == 'success' }}
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: package
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: |
          apt-get update
          apt-get install --yes --no-install-recommends ./*.deb
          xtcbench merge shards/*.json -o report.json
          xtcbench report report.json --format html -o report.html
          xtcbench report report.json --format markdown >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        with:
          name: report
          path: report.*
      # A job that died early left no shard, and the rest would read as a clean report.
      - if: ${{ needs.target.result != 'success' }}
        run: |
          echo "**A target's job failed, so this report may be incomplete.**" >>"$GITHUB_STEP_SUMMARY"
          exit 1

  test:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # Reaps the orphans that the tests of interrupted runs leave.
      options: --init
    timeout-minutes: 120
    steps:
      # Without git, the checkout is a bare copy, and ci/lint could not list its files.
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v6
      - run: git config --global --add safe.directory "$PWD"
      - run: ci/lint
      - run: ci/test
        if: ${{ !cancelled() }}

  action:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: ./
        with:
          manifest: examples/switch/switch.json

  macos:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - name: Build and install the library
        run: |
          cmake -S . -B build -DXTC_BUILD_GUESTS=OFF -DCMAKE_INSTALL_PREFIX="$PWD/prefix"
          cmake --build build --parallel
          cmake --install build
      - name: Run the examples against it
        run: |
          export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
          for source in examples/library/supervisor.c ci/consumer/main.cpp; do
            [[ $source == *.c ]] && compile=(cc) || compile=(c++ -std=c++20)
            pkg-config --cflags --libs xtc | xargs "${compile[@]}" -O2 -o example "$source"
            ./example
          done
