name: Check an MCP server
description: Starts your MCP server, names each change to its tools, and fails on a breaking one.
branding:
  icon: check-circle
  color: yellow

inputs:
  path:
    description: The server's manifest.json, or the folder that holds it and its contract.json.
    required: true
  package:
    description: An unpublished npm tarball or Python wheel to test. It may be a pattern, such as dist/*.whl.
    default: ""
  fail-on:
    description: Which changes fail the step. One of breaking, change (any) and never.
    default: breaking
  env:
    description: The names of the step's variables that the server gets, with spaces between them.
    default: ""

outputs:
  bump:
    description: The size of the largest change. One of none, patch, minor and major.
    value: ${{ steps.test.outputs.bump }}

runs:
  using: composite
  # It uses the job's own Node, since that is the one on which the author runs the server.
  steps:
    - name: Install hive-mcp
      shell: bash
      working-directory: ${{ github.action_path }}
      run: node scripts/setup.mjs
    - id: test
      name: Start the server, and compare its tools with the contract
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_PACKAGE: ${{ inputs.package }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ENV: ${{ inputs.env }}
      run: |
        # With no field separator, the pattern is expanded and is not split at a space.
        IFS=
        action=$GITHUB_ACTION_PATH
        node "$action/node_modules/tsx/dist/cli.mjs" --tsconfig "$action/tsconfig.json" "$action/scripts/action.ts" $INPUT_PACKAGE
