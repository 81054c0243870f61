#!/bin/sh
# Makes a GGUF file of SmolLM2-135M-Instruct (Apache 2.0) from its publisher's
# weights, once, and prints its path. It needs curl, ollama and llama-quantize.
# It exits with 3 if the hub refuses the model.
set -eu

name=HuggingFaceTB/SmolLM2-135M-Instruct
revision=12fd25f77366fa6b3b4b768ec3050bf629380bac
cache=${XDG_CACHE_HOME:-$HOME/.cache}/worthit
model=$cache/smollm2-135m-instruct-$revision-q8_0.gguf
if [ -f "$model" ]; then
  echo "$model"
  exit
fi
for program in curl ollama llama-quantize; do
  command -v $program >/dev/null || { echo "error: $program is not on PATH; see docs/guides/local.md" >&2; exit 1; }
done

mkdir -p "$cache"
work=$(mktemp -d "$cache/fetch.XXXXXX")
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cd "$work"
mkdir weights
echo "fetching $name (270 MB)" >&2
for file in config.json generation_config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors; do
  status=$(curl -L --progress-bar --retry 3 --retry-all-errors -o weights/$file -w '%{http_code}' "${HF_ENDPOINT:-https://huggingface.co}/$name/resolve/$revision/$file") ||
    { echo "error: cannot download $file of $name; try again" >&2; exit 1; }
  case $file:$status in
  *:200) ;;
  config.json:40[134] | *:40[13]) echo "error: the hub refuses $name with HTTP $status" >&2; exit 3 ;;
  *) echo "error: HTTP $status for $file of $name" >&2; exit 1 ;;
  esac
done

# Ollama converts the weights. It runs on a free port, with a home of its own.
HOME=$work OLLAMA_MODELS=$work/models OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1 ollama serve >log 2>&1 &
server=$!
until address=$(grep -o 'Listening on 127.0.0.1:[0-9]*' log); do
  kill -0 "$server" 2>/dev/null || { server=; cat log >&2; exit 1; }
  sleep 1
done
echo 'FROM ./weights' >Modelfile
HOME=$work OLLAMA_HOST=${address##* } ollama create model >steps 2>&1 || { cat steps >&2; exit 1; }

# Ollama names the default pre-tokeniser, which splits text otherwise than the model's own.
llama-quantize --override-kv tokenizer.ggml.pre=str:smollm "$(find models/blobs -size +100000k -exec grep -l '^GGUF' {} +)" \
  model.gguf Q8_0 >steps 2>&1 || { cat steps >&2; exit 1; }
mv model.gguf "$model"
echo "$model"
