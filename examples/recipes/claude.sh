#!/bin/sh
# Runs Claude Code through worthit's proxy, with a fresh home.
# It needs `npm install -g @anthropic-ai/claude-code`, and an endpoint that serves the Messages API.
#
#   --agent '{here}/claude.sh {model} [more flags for claude]'
#
# This pays with your API key. Give worthit's --model a full name and not an alias such as sonnet,
# since only requests that name the arm's model get its effort and notices.
set -eu
model=$1
shift

export CLAUDE_CONFIG_DIR="$TMPDIR/claude" CLAUDE_CODE_TMPDIR="$TMPDIR" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
# Its own countdown of tokens would contradict a notice. Another version may not read this variable.
export CLAUDE_CODE_TOTAL_TOKENS_REMINDER=off
exec claude --print --no-session-persistence --model "$model" "$@"
