# Runs a stranger's code and a fork's own copy of this file, so it decides nothing. A fork's run gets no secret.
name: Check

on:
  pull_request:
  # For private registries. PACKAGES_* can only read, and are in no environment: a pull request's check needs them too.
  workflow_call:
    secrets:
      PACKAGES_NPMRC:
      PACKAGES_UV_INDEX:

permissions: {}

concurrency:
  group: check-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # The merge commit, whose first parent is the base branch.
          fetch-depth: 2
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          sandbox: true
      - run: node --import tsx scripts/workflows/check.ts
        env:
          RESULTS: ${{ runner.temp }}/results
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}
          PACKAGES_NPMRC: ${{ secrets.PACKAGES_NPMRC }} # zizmor: ignore[secrets-outside-env]
          PACKAGES_UV_INDEX: ${{ secrets.PACKAGES_UV_INDEX }} # zizmor: ignore[secrets-outside-env]
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: check
          path: ${{ runner.temp }}/results
          overwrite: true
          retention-days: 7
