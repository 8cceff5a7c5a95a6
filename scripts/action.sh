#!/usr/bin/env bash
# The check step of action.yml: chooses what to compare with, then runs `handoff check`.
set -euo pipefail

has_base() { git merge-base --end-of-options "$1" HEAD > /dev/null 2>&1; }

since=${SINCE:-${PULL_REQUEST_BASE:-}}
# An event's base can be stale, and the check would then blame the pull request for what teammates have merged since. The
# first parent of the merge commit that GitHub checks out is the true base.
if [[ -z ${SINCE:-} && -n $since ]] && merged=$(git rev-parse -q --verify 'HEAD^2'); then
  if [[ $merged == "${PULL_REQUEST_HEAD:-$merged}" ]] && git merge-base --is-ancestor "$since" 'HEAD^1' 2> /dev/null; then
    since=$(git rev-parse 'HEAD^1')
  fi
fi
if [[ -z $since && -n ${PUSH_BEFORE:-} ]]; then
  if has_base "$PUSH_BEFORE"; then
    since=$PUSH_BEFORE
  # A branch's first push has no earlier commit, and after a forced push the earlier commit is gone.
  elif [[ ${GITHUB_REF_NAME:-} != "$DEFAULT_BRANCH" ]]; then
    since=origin/$DEFAULT_BRANCH
  elif [[ $(git rev-parse --is-shallow-repository) == true ]]; then
    since=$PUSH_BEFORE
  fi
fi

args=(check --format github)
[[ ${STRICT:-} != true ]] || args+=(--strict)
if [[ -n $since && $since != none ]]; then
  if ! has_base "$since" && [[ $(git rev-parse --is-shallow-repository) == true ]]; then
    echo "::error title=handoff-pack::The checkout is shallow, so there is nothing to compare with. Give actions/checkout 'fetch-depth: 0'."
    exit 2
  fi
  args+=("--since=$since")
fi
exec node "$(dirname "$0")/../skills/handoff/scripts/handoff.mjs" "${args[@]}"
