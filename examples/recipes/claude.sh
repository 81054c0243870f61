#!/bin/sh
# Runs Claude Code through worthit's proxy, with a fresh home.
#
#   --agent '{here}/claude.sh {model} [more flags for claude]'
set -eu
model=$1
shift

export CLAUDE_CONFIG_DIR="$TMPDIR/claude" CLAUDE_CODE_TMPDIR="$TMPDIR" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
export CLAUDE_CODE_TOTAL_TOKENS_REMINDER=off # its own countdown of tokens would contradict a notice
exec claude --print --no-session-persistence --model "$model" "$@"
