name: handoff-pack
description: Fail a pull request or a push on the false claims and dropped constraints that it brings to handoff checkpoints.
branding:
  icon: check-square
  color: green

inputs:
  since:
    description: The ref to compare with. The default is a pull request's base, or the commit before a push. "none" checks every checkpoint.
    default: ""
  strict:
    description: Fail on warnings too, except those that time alone can cause.
    default: "false"
  working-directory:
    description: The folder of the repository to check.
    default: "."

runs:
  using: composite
  steps:
    - name: Build handoff-pack
      shell: bash
      run: npm ci --omit=dev --no-audit --no-fund --loglevel=error --ignore-scripts && node scripts/prepare.mjs
      working-directory: ${{ github.action_path }}
    - name: Check the checkpoints
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        STRICT: ${{ inputs.strict }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
        PUSH_BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
