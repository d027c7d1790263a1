# Builds and tests the wheels and the sdist, and keeps them as artifacts of the run. It publishes
# nothing. pyproject.toml has the settings of cibuildwheel.
name: wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        # The version of macOS is also in pyproject.toml.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Install MinGW-w64 and the optional libraries
        if: runner.os == 'Windows'
        id: msys2
        uses: msys2/setup-msys2@v2
        with:
          msystem: UCRT64
          pacboy: gcc:p pkgconf:p minizip:p zlib:p jansson:p

      - name: Show them to the build
        if: runner.os == 'Windows'
        shell: pwsh
        env:
          MSYS2_ROOT: ${{ steps.msys2.outputs.msys2-location }}
        run: |
          $prefix = Join-Path $env:MSYS2_ROOT ucrt64
          Add-Content $env:GITHUB_PATH (Join-Path $prefix bin)
          Add-Content $env:GITHUB_ENV "CMAKE_PREFIX_PATH=$prefix"
          Add-Content $env:GITHUB_ENV "PKG_CONFIG=$(Join-Path $prefix bin/pkgconf.exe)"

      - uses: pypa/cibuildwheel@v3.4.1

      - uses: actions/upload-artifact@v5
        with:
          name: wheel-${{ matrix.runner }}
          path: wheelhouse/*.whl
          if-no-files-found: error

  sdist:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Build the sdist, and install from it
        run: |
          pipx run build --sdist
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install dist/*.tar.gz
          "$RUNNER_TEMP/venv/bin/tenon" check --device cpu

      - uses: actions/upload-artifact@v5
        with:
          name: sdist
          path: dist/*.tar.gz
          if-no-files-found: error
