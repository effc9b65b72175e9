name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # Optimised builds by Rust 1.95 can be miscompiled (rust-lang/rust#158206).
  RUST: "1.96.1"

jobs:
  # Cargo.lock is not in the repository, so the crates are resolved once here, for every build.
  crates:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - name: Resolve the crates, and run the Rust tests as the wheels are compiled
        run: |
          rustup toolchain install "$RUST" --profile minimal
          cargo "+$RUST" generate-lockfile
          cargo "+$RUST" test --locked --release --package nemo-sklearn-core
      - uses: actions/upload-artifact@v7
        with:
          name: cargo-lock
          path: Cargo.lock
          if-no-files-found: error

  wheels:
    needs: crates
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
        python: ["3.11", "3.12", "3.13", "3.14"]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          name: cargo-lock
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      # The extension reads CPython's strings in place, so each Python release has its own wheel.
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUST }}
          args: --release --locked --out dist --interpreter ${{ runner.os == 'Linux' && matrix.python || 'python' }}
          manylinux: auto
      - name: Filter the sample with the wheel, outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          wheel=$(ls "$GITHUB_WORKSPACE"/dist/*.whl)
          python -m pip install "${wheel}[parity]"
          nemo-sklearn filter "$GITHUB_WORKSPACE/nemo_sklearn/sample.jsonl" -o kept
          test "$(wc -l < kept/sample.jsonl)" -eq 6
          python -c "from nemo_sklearn.text.hash_order import process_key; assert process_key()"
      - name: Certify the wheel against NeMo
        if: matrix.python != '3.14'
        working-directory: ${{ runner.temp }}
        run: python -m parity certify --nemo 1.4.0 --json parity.json --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && matrix.python != '3.14' }}
        with:
          name: certificate-${{ matrix.runner }}-${{ matrix.python }}
          path: ${{ runner.temp }}/parity.json
      # NeMo 1.4 does not install on Python 3.14. Some of the tests need Linux's namespaces.
      - name: Run the tests that need no NeMo on the wheel
        if: matrix.python == '3.14' && matrix.runner == 'ubuntu-24.04'
        run: |
          python scripts/requirements.py declared > requirements.txt
          python scripts/requirements.py tools >> requirements.txt
          uv pip install --system --requirements requirements.txt
          python -m zipfile --extract dist/*.whl wheel
          cp wheel/nemo_sklearn/_native.*.so nemo_sklearn/
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          python -m pytest -p tests.without_nemo -n auto tests
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.runner }}-${{ matrix.python }}
          path: dist

  sdist:
    needs: crates
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          name: cargo-lock
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: ${{ env.RUST }}
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: dist-source
          path: dist

  # Runs only if every wheel passed. PyPI must list this workflow as a trusted publisher.
  publish:
    if: github.ref_type == 'tag'
    needs: [wheels, sdist]
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
