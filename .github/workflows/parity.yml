name: parity

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  certify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    env:
      # Each push against the release that we match. Each week against NeMo's newest release
      # and its main branch.
      NEMO: ${{ github.event_name == 'schedule' && 'latest' || '1.4.0' }}
      BRANCH: ${{ github.event_name == 'schedule' && 'https://github.com/NVIDIA-NeMo/Curator@main' || '' }}
      SEED: ${{ github.event_name == 'schedule' && github.run_number || 0 }}
    steps:
      - uses: actions/checkout@v6
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
          activate-environment: true
      - name: Install
        run: uv pip install -e '.[arrow,code,ja,parity,tokens,zh]' fasttext==0.9.3
      - name: Certify
        run: >
          python -m parity certify --nemo "$NEMO" ${BRANCH:+"$BRANCH"} --seed "$SEED" --require-all
          --json reports/parity.json --junit reports/parity.xml --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: parity-python-${{ matrix.python }}
          path: reports/
