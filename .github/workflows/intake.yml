# Off until the repository variable INTAKE_SOURCE names a registry: see docs/intake.md.
name: Intake

on:
  schedule:
    - cron: "29 14 * * *"
  workflow_dispatch:
  # For private registries. It takes no package registry's token: a stranger's package could depend on a private one.
  workflow_call:
    secrets:
      PUBLISH_KEY:

permissions: {}

concurrency:
  group: intake

jobs:
  # Starts no server. It reads the source, and screens its records.
  plan:
    if: ${{ vars.INTAKE_SOURCE != '' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
      digest: ${{ steps.plan.outputs.digest }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: plan
        run: node --import tsx scripts/workflows/intake-plan.ts
        env:
          INTAKE_SOURCE: ${{ vars.INTAKE_SOURCE }}
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}
          PLAN: ${{ runner.temp }}/plan
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: plan
          path: ${{ runner.temp }}/plan
          overwrite: true
          retention-days: 7

  # Starts strangers' code: a read-only token, no stored credentials and no cache.
  probe:
    needs: plan
    if: needs.plan.outputs.shards != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: read
    strategy:
      fail-fast: false
      # Leaves runners free for pull requests.
      max-parallel: 10
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          sandbox: true
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: plan
          path: ${{ runner.temp }}/plan
      - run: node --import tsx scripts/workflows/intake-probe.ts
        env:
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}
          PLAN: ${{ runner.temp }}/plan
          PLAN_DIGEST: ${{ needs.plan.outputs.digest }}
          RESULTS: ${{ runner.temp }}/results
          SHARD: ${{ matrix.shard }}
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/results/shard-${{ matrix.shard }}
          overwrite: true
          retention-days: 7

  # Starts no server. It validates each shard's results, and writes the manifests and the reports itself.
  propose:
    needs: [plan, probe]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # Holds PUBLISH_KEY, for the default branch alone.
    environment: registry
    permissions:
      contents: read
      pull-requests: write # to open the pull requests
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ssh-key: ${{ secrets.PUBLISH_KEY }}
          persist-credentials: true # zizmor: ignore[artipacked] this job pushes, and uploads nothing
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: plan
          path: ${{ runner.temp }}/plan
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/results
      - run: node --import tsx scripts/workflows/intake-propose.ts
        env:
          GITHUB_TOKEN: ${{ github.token }}
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}
          PLAN: ${{ runner.temp }}/plan
          PLAN_DIGEST: ${{ needs.plan.outputs.digest }}
          RESULTS: ${{ runner.temp }}/results
