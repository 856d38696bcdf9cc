# Reads the config and drafts of a pull request, and marks each problem beside its line. It is given no secret.
name: Check drafts

on:
  pull_request:
    branches: [main]
    paths: ["drafts/**", pressline.yaml]

permissions: {}

concurrency:
  group: pressline-check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: Check
    # Skipped until `pressline deploy` has set this variable.
    if: vars.PRESSLINE_SOURCE != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # The fallback's "Install Pressline" step goes here.

      - name: Check
        run: |
          "$RUNNER_TEMP/pressline/bin/pressline" check
