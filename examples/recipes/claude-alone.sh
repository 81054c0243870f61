#!/usr/bin/env bash
# Runs Claude Code with your own login and no proxy, and prints its result as worthit reads it. Needs jq.
#
#   --agent '{here}/claude-alone.sh [flags for claude]'
set -euo pipefail

export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
# Claude Code can report a failure as a result.
claude --print --no-session-persistence --output-format json "$@" |
  jq -c 'if .is_error then .result // .subtype | halt_error else {reply: .result, cost_usd: .total_cost_usd, usage} end'
