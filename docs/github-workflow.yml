# Copy to .github/workflows/instructions.yml, and set where stilltrue is installed from.
name: Instructions

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # With the default of one commit, the check exits 2.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "git+https://github.com/OWNER/stilltrue"
      - run: stilltrue check --format github
