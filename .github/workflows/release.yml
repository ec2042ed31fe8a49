# Attaches the packed command to a version's tag. It installs in seconds, since it has no dependency.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

jobs:
  pack:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup
        with:
          everything: true
      - name: Pack the command, and check that it installs and is the tag's version
        run: |
          mv "$(npm pack --silent | tail -n 1)" hive-mcp.tgz
          npm install --global --prefix "$RUNNER_TEMP/trial" ./hive-mcp.tgz
          version="v$("$RUNNER_TEMP/trial/bin/hive-mcp" --version)"
          [ "$version" = "$GITHUB_REF_NAME" ] || { echo "::error::package.json says $version. Tag that version, or change it."; exit 1; }
      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        with:
          name: package
          path: hive-mcp.tgz
          overwrite: true

  # Apart from the build, so that no dependency's code runs beside a token that can write.
  attach:
    needs: pack
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: write # to make the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: package
      - name: Attach it to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" > /dev/null 2>&1 || gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md."
          gh release upload "$GITHUB_REF_NAME" hive-mcp.tgz --clobber
