name: Publish

on:
  push:
    branches: [main]
  workflow_dispatch:
  # For private registries. PACKAGES_* can only read, and are in no environment: a pull request's check needs them too.
  workflow_call:
    secrets:
      PUBLISH_KEY:
      PACKAGES_NPMRC:
      PACKAGES_UV_INDEX:

permissions: {}

# A waiting run is replaced by a newer one. That loses nothing: a run looks for whatever is unrecorded, not at one push.
concurrency:
  group: publish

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
        run: node --import tsx scripts/workflows/plan.ts publish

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
      - run: node --import tsx scripts/workflows/probe.ts publish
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

  # Starts no server. It validates each shard's results, and applies them to the branch as it is by then.
  record:
    needs: [plan, probe]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # Holds PUBLISH_KEY, for the default branch alone.
    environment: registry
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ssh-key: ${{ secrets.PUBLISH_KEY }}
          persist-credentials: true # zizmor: ignore[artipacked] this job pushes, and uploads nothing
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          path: ${{ runner.temp }}/results
      - run: node --import tsx scripts/workflows/publish.ts
        env:
          GITHUB_TOKEN: ${{ github.token }}
          RESULTS: ${{ runner.temp }}/results
          HIVE_MCP_OSV_URL: ${{ vars.HIVE_MCP_OSV_URL }}
          PACKAGES_NPMRC: ${{ secrets.PACKAGES_NPMRC }}
          PACKAGES_UV_INDEX: ${{ secrets.PACKAGES_UV_INDEX }}

  deploy:
    needs: record
    if: ${{ !cancelled() && needs.record.result != 'skipped' && vars.PUBLISH_PAGES == 'true' }}
    uses: ./.github/workflows/deploy.yml
    permissions:
      contents: read
      pages: write # to deploy
      id-token: write # to prove to Pages where the site came from
