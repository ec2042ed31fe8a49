# The last job of Publish and of Health. Their own pushes start no run, so they deploy themselves.
name: Deploy

on:
  workflow_call:

permissions: {}

jobs:
  deploy:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    # One at a time, each from the branch's tip, so that an older site never replaces a newer one.
    concurrency:
      group: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    permissions:
      contents: read
      pages: write # to deploy
      id-token: write # to prove to Pages where the site came from
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.ref }}
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          everything: true
      - run: node --import tsx scripts/workflows/build.ts
      - id: upload
        uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          # A run keeps the artifacts of its earlier attempts.
          name: site-${{ github.run_attempt }}
          path: dist
      - id: deploy
        run: node --import tsx scripts/workflows/deploy.ts
        env:
          ARTIFACT_ID: ${{ steps.upload.outputs.artifact_id }}
          GITHUB_TOKEN: ${{ github.token }}
