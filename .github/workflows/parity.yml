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
      # Each push against the release that we match; each week against NeMo's newest.
      NEMO: ${{ github.event_name == 'schedule' && 'latest' || '1.4.0' }}
      SEED: ${{ github.event_name == 'schedule' && github.run_number || 0 }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
          activate-environment: true
      - name: Install
        run: uv pip install -e '.[arrow,code,ja,parity,tokens,zh]' fasttext==0.9.3
      - name: Certify
        run: >
          python -m parity certify --nemo "$NEMO" --seed "$SEED" --require-all
          --json reports/parity.json --junit reports/parity.xml --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: parity-python-${{ matrix.python }}
          path: reports/
