#!/usr/bin/env bash
# Runs Claude Code with your own login and no proxy, and prints its result as worthit reads it.
# It needs jq, and `npm install -g @anthropic-ai/claude-code`.
#
#   --agent '{here}/claude-alone.sh [flags for claude]'
#
# Leave out worthit's --model, and give one --agent for each arm, with claude's own --model and --effort.
# Unset ANTHROPIC_API_KEY first, since Claude Code prefers a key to your login.
# The cost is Claude Code's estimate at API prices, and not a charge.
set -euo pipefail

export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
# Claude Code can report a failure as a result.
claude --print --no-session-persistence --output-format json "$@" |
  jq -c 'if .is_error then .result // .subtype | halt_error else {reply: .result, cost_usd: .total_cost_usd, usage} end'
