#!/bin/sh
# Runs Codex through worthit's proxy, with a fresh home.
# It needs `npm install -g @openai/codex`, and an endpoint that serves the Responses API.
#
#   --agent '{here}/codex.sh {model} [more flags for codex exec]'
set -eu
model=$1
shift

export CODEX_HOME="$TMPDIR/codex"
mkdir "$CODEX_HOME"
# Codex does not read OPENAI_BASE_URL, and its own provider would open a WebSocket.
cat >"$CODEX_HOME/config.toml" <<TOML
model_provider = "worthit"
check_for_update_on_startup = false
analytics.enabled = false
web_search = "disabled" # the proxy cannot price a search
features.plugins = false
# Other attempts work in /tmp too, and a sandbox that is ended early leaves empty folders there.
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.worthit]
name = "worthit"
base_url = "$OPENAI_BASE_URL"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
supports_websockets = false
TOML
exec codex exec --strict-config --ephemeral --skip-git-repo-check --model "$model" "$@"
