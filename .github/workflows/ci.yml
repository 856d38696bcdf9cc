name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: Lint and test
    runs-on: ubuntu-24.04
    # The tests against real servers need Debian's packages, and micromamba fetches Node, Hugo and actionlint.
    container:
      image: mambaorg/micromamba:2-debian12-slim
      options: --user root --init
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - name: Install git, make and Python
        run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git make python3-venv
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Lint and test
        run: .ci/run
