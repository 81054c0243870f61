#!/bin/sh
# Serves a small real model where `worthit run --provider llamacpp` looks for it.
# Further arguments go to llama-server. The short context ends a reply that loops.
# The first start runs fetch.sh, which keeps the model in ~/.cache/worthit.
set -eu
model=$("$(dirname "$0")/fetch.sh")
exec llama-server --model "$model" --alias smollm2 --host 127.0.0.1 --port 9931 --parallel 1 --ctx-size 2048 --offline "$@"
