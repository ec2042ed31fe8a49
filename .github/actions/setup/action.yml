name: Set up
description: Installs Node and the project, with no cache, so that no job can leave anything for another.

inputs:
  sandbox:
    description: Whether the job starts servers, and so needs bubblewrap.
    default: "false"
  everything:
    description: Whether the job builds the site or runs the tests. Any other leaves out the large packages that they need.
    default: "false"

runs:
  using: composite
  steps:
    - uses: actions/setup-node@949feb2413d6458794dcd2491c4babbbce0c15c1 # v7.1.0
      with:
        node-version: 24
        package-manager-cache: false
    # Look-ups take PyPI's address from uv, so every job has it.
    - uses: astral-sh/setup-uv@68559e99cc807c1eb7e9238fd43a15bba460eec2 # v10.3.3
      with:
        enable-cache: false
        # Another version may write the same tree with other markers, and so give another lock.
        version: 0.12.21
    # The jobs run `node --import tsx scripts/workflows/…` in the registry. A private one has only data.
    - name: Link the jobs' scripts into a registry that lacks them
      shell: bash
      run: |
        project=$(realpath "$GITHUB_ACTION_PATH/../../..")
        if [ ! "$project" -ef . ]; then
          mkdir -p scripts
          ln -sT "$project/scripts/workflows" scripts/workflows
          ln -sT "$project/node_modules" node_modules
        fi
    - name: Install the project and the sandbox, side by side
      shell: bash
      working-directory: ${{ github.action_path }}/../../..
      env:
        SANDBOX: ${{ inputs.sandbox }}
        EVERYTHING: ${{ inputs.everything }}
      run: |
        install_sandbox() {
          [ "$SANDBOX" = true ] || return 0
          # The image's package lists are seldom too old, and refreshing them is slow.
          sudo apt-get install -yqq bubblewrap || { sudo apt-get update -qq && sudo apt-get install -yqq bubblewrap; }
          # Ubuntu 24.04 restricts the user namespaces that bubblewrap needs.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        }
        install_sandbox &
        if [ "$EVERYTHING" != true ]; then
          npm pkg delete devDependencies.{astro,@astrojs/check,@astrojs/language-server,@biomejs/biome,@modelcontextprotocol/sdk,axe-core,knip,playwright,typescript,vitest}
        fi
        npm ci --ignore-scripts --no-audit --no-fund
        npm run --silent setup
        wait $!
