#!/bin/sh
# Runs the Pi coding agent through worthit's proxy, with a fresh home.
# It needs Node.js 22.19 or later, and `npm install -g @earendil-works/pi-coding-agent`.
#
#   --agent '{here}/pi.sh PROVIDER {model} [more flags for pi]'
#
# PROVIDER is openai (Responses) or anthropic (Messages), for the models that Pi knows, or chat for any other.
# With chat, Pi assumes a context of 128,000 tokens and replies of up to 16,384.
set -eu
provider=$1 model=$2
shift 2

export PI_CODING_AGENT_DIR="$TMPDIR/pi"
mkdir "$PI_CODING_AGENT_DIR"
cat >"$PI_CODING_AGENT_DIR/models.json" <<JSON
{"providers": {
  "openai": {"baseUrl": "$OPENAI_BASE_URL"},
  "anthropic": {"baseUrl": "$ANTHROPIC_BASE_URL"},
  "chat": {"baseUrl": "$OPENAI_BASE_URL", "api": "openai-completions", "apiKey": "\$OPENAI_API_KEY", "models": [{"id": "$model"}]}
}}
JSON
exec pi --print --offline --no-session --provider "$provider" --model "$model" "$@"
