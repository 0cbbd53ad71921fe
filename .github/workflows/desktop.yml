name: Desktop

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  editor:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      SIGHTLINE_EDITOR: desktop
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
          cache: npm
      - run: npm ci --ignore-scripts
      # Tests marked @linux need servers from conda-forge or Debian. .ci/run covers them.
      - name: Run the in-editor suite in desktop VS Code
        shell: bash
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} npm test -- editor --except @linux
