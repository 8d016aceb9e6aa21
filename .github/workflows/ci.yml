name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tox:
    name: ${{ matrix.environments }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        environments: ["lint,types,tests", installed, benchmark, detecto]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: pyproject.toml
      - name: Install TeX, to compile the report's tables
        if: contains(matrix.environments, 'tests')
        run: |
          sudo apt-get update -q
          sudo apt-get install -qy --no-install-recommends texlive-latex-base texlive-latex-recommended
      - run: pip install tox
      - run: tox -e ${{ matrix.environments }}
      - name: The work tree is clean
        run: git status --short && test -z "$(git status --porcelain)"
      - name: Upload the report
        if: ${{ !cancelled() && matrix.environments == 'benchmark' }}
        uses: actions/upload-artifact@v7
        with:
          name: report
          path: |
            runs/
            !runs/**/*.npz
