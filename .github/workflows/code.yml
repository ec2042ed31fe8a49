name: Code

on:
  pull_request:
    paths-ignore: [registry/servers/**, registry/skills/**, registry/history/**, registry_index.json]
  push:
    branches: [main]
    paths-ignore: [registry/servers/**, registry/skills/**, registry/history/**, registry_index.json]

permissions: {}

concurrency:
  group: code-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          sandbox: true
          everything: true
      - name: Install the workflow linters, and Node 24 for the conformance suite, from conda-forge
        run: |
          "$CONDA/bin/conda" create --yes --quiet --prefix .cache/tools --override-channels --channel conda-forge actionlint zizmor
          "$CONDA/bin/conda" create --yes --quiet --prefix .cache/node24 --override-channels --channel conda-forge nodejs=24
      - run: .ci/run
