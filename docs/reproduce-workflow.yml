# Copy to .github/workflows/reproduce.yml, and change CONFIG and EXPECTED.
# requirements.txt should pin qbench and its libraries: `pip freeze` where the metrics were made.
name: Reproduce
on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  CONFIG: configs/experiment.yaml
  EXPECTED: results/experiment/metrics.csv

jobs:
  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install --requirement requirements.txt
      - run: qbench run "$CONFIG" --expect "$EXPECTED" --out ci
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reproduced
          path: ci/reproduced
