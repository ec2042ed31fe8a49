name: Bump

on:
  # After Health, whose advisories it reads.
  schedule:
    - cron: "43 9 * * *"
  workflow_dispatch:
  # For private registries. PACKAGES_* can only read, and are in no environment: a pull request's check needs them too.
  workflow_call:
    secrets:
      PACKAGES_NPMRC:
      PACKAGES_UV_INDEX:

permissions: {}

concurrency:
  group: bump

jobs:
  plan:
    if: ${{ !github.event.repository.fork || vars.RUN_REGISTRY == 'true' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
      - id: plan
        run: node --import tsx scripts/workflows/plan.ts bump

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
      - run: node --import tsx scripts/workflows/probe.ts bump
        env:
          RESULTS: ${{ runner.temp }}/results
          SHARD: ${{ matrix.shard }}
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}
          PACKAGES_NPMRC: ${{ secrets.PACKAGES_NPMRC }} # zizmor: ignore[secrets-outside-env]
          PACKAGES_UV_INDEX: ${{ secrets.PACKAGES_UV_INDEX }} # zizmor: ignore[secrets-outside-env]
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/results/shard-${{ matrix.shard }}
          overwrite: true
          retention-days: 7

  # Starts a newer mcp-remote, under the same limits. A private registry has no pin, so there it does nothing.
  bridge:
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    outputs:
      pin: ${{ steps.bridge.outputs.pin }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          sandbox: true
      - id: bridge
        run: node --import tsx scripts/workflows/bridge-probe.ts
        env:
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}

  # Starts no server. It validates each shard's results, and writes the manifests and the reports itself.
  propose:
    needs: [plan, probe, bridge]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write # to push the bump/ branches
      pull-requests: write # to open their pull requests
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: true # zizmor: ignore[artipacked] this job pushes, and uploads nothing
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/results
      - run: node --import tsx scripts/workflows/bump.ts
        env:
          GITHUB_TOKEN: ${{ github.token }}
          RESULTS: ${{ runner.temp }}/results
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}
          PACKAGES_NPMRC: ${{ secrets.PACKAGES_NPMRC }} # zizmor: ignore[secrets-outside-env]
          PACKAGES_UV_INDEX: ${{ secrets.PACKAGES_UV_INDEX }} # zizmor: ignore[secrets-outside-env]
      - if: ${{ !cancelled() && needs.bridge.outputs.pin }}
        run: node --import tsx scripts/workflows/bridge-propose.ts
        env:
          BRIDGE_PIN: ${{ needs.bridge.outputs.pin }}
          GITHUB_TOKEN: ${{ github.token }}
