# Called by a private registry. It starts no server: the Check run of its pull request does.
name: Pull

on:
  workflow_call:
    secrets:
      PACKAGES_NPMRC:
      PACKAGES_UV_INDEX:

permissions: {}

concurrency:
  group: pull

jobs:
  propose:
    if: ${{ !github.event.repository.fork || vars.RUN_REGISTRY == 'true' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write # to push the pull/ branches
      pull-requests: write # to open their pull requests
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: true # zizmor: ignore[artipacked] this job pushes, and uploads nothing
      - uses: ./.github/actions/setup
      - run: node --import tsx scripts/workflows/pull.ts
        env:
          GITHUB_TOKEN: ${{ github.token }}
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}
          PACKAGES_NPMRC: ${{ secrets.PACKAGES_NPMRC }} # zizmor: ignore[secrets-outside-env]
          PACKAGES_UV_INDEX: ${{ secrets.PACKAGES_UV_INDEX }} # zizmor: ignore[secrets-outside-env]
