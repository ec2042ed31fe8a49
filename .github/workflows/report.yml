# Runs the default branch's code alone. The pull request and the artifact are only ever read as data.
name: Report

on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [Check]
    types: [completed]
  # For private registries. PACKAGES_* can only read, and are in no environment: a pull request's check needs them too.
  workflow_call:
    secrets:
      PACKAGES_NPMRC:
      PACKAGES_UV_INDEX:

permissions: {}

jobs:
  report:
    # A run that timed out counts as cancelled, and its pull request still needs a status.
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    concurrency:
      group: report-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}
    permissions:
      actions: read # to download the artifact
      contents: read
      pull-requests: write # for the comment and the labels
      statuses: write # for the required status
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      # A run that left no artifact is reported too.
      - continue-on-error: true
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: check
          path: ${{ runner.temp }}/results
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - run: node --import tsx scripts/workflows/report.ts
        env:
          GITHUB_TOKEN: ${{ github.token }}
          RESULTS: ${{ runner.temp }}/results
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}
          PACKAGES_NPMRC: ${{ secrets.PACKAGES_NPMRC }} # zizmor: ignore[secrets-outside-env]
          PACKAGES_UV_INDEX: ${{ secrets.PACKAGES_UV_INDEX }} # zizmor: ignore[secrets-outside-env]
