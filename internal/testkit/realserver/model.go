package realserver

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
)

// chatTemplate opens a think block, and closes it at once when thinking is off.
// The model sees only the last token, so after a tool's result the prompt ends
// in one of its own, which leads to an answer that no tool call follows.
const chatTemplate = `{%- if tools -%}
{{- '<|im_start|>system\nTools:\n' -}}
{%- for t in tools -%}{{- (t | tojson) + '\n' -}}{%- endfor -%}
{{- '<|im_end|>\n' -}}
{%- endif -%}
{%- for m in messages -%}
{{- '<|im_start|>' + m.role + '\n' -}}
{%- if m.role == 'assistant' and m.reasoning_content -%}
{{- '<think>\n' + m.reasoning_content + '</think>\n\n' -}}
{%- endif -%}
{%- if m.content -%}{{- m.content -}}{%- endif -%}
{%- for c in m.tool_calls or [] -%}
{{- '<tool_call>{"name": "' + c.function.name + '", "arguments": ' -}}
{{- c.function.arguments if c.function.arguments is string else c.function.arguments | tojson -}}
{{- '}</tool_call>' -}}
{%- endfor -%}
{{- '<|im_end|>\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}
{{- '<|im_start|>assistant\n<think>\n' -}}
{%- set off = enable_thinking is defined and not enable_thinking -%}
{%- if off -%}{{- '</think>\n\n' -}}{%- endif -%}
{%- if messages[-1].role == 'tool' -%}{{- ' ' if off else '\t' -}}{%- endif -%}
{%- endif -%}`

const (
	dim   = 320 // at least the size of the vocabulary
	ff    = 32
	heads = 5

	contextSize = 16384 // a prompt costs about one token a byte
)

// The turn after a tool's result, as single tokens apart from the usual script.
const lastThought, lastAnswer = "Now▁I▁know.</think>\n\n", "The▁answer▁is▁4."

// GGUF's codes for the types of metadata values, and of tokens.
const (
	typeU32, typeI32, typeF32, typeBool, typeString, typeArray uint32 = 4, 5, 6, 7, 8, 9

	normalToken, unknownToken, controlToken, userToken, byteToken int32 = 1, 2, 3, 4, 6
)

// WriteModel writes a 2.5 MB llama-architecture GGUF model that ignores the
// question. It thinks "Let me think about it." and says "The answer is 4.",
// at temperature 1 with the chance four, and otherwise "The answer is 5.".
func WriteModel(path string, four float64) error {
	if !(four > 0 && four < 1) {
		return fmt.Errorf("the chance %v is not between 0 and 1", four)
	}
	tokens, types := vocabulary()
	n := uint64(len(tokens))
	var f gguf
	f.meta("general.architecture", typeString, "llama")
	f.meta("llama.context_length", typeU32, uint32(contextSize))
	f.meta("llama.embedding_length", typeU32, uint32(dim))
	f.meta("llama.block_count", typeU32, uint32(1))
	f.meta("llama.feed_forward_length", typeU32, uint32(ff))
	f.meta("llama.attention.head_count", typeU32, uint32(heads))
	f.meta("llama.attention.head_count_kv", typeU32, uint32(heads))
	f.meta("llama.attention.layer_norm_rms_epsilon", typeF32, float32(1e-9))
	f.meta("tokenizer.ggml.model", typeString, "llama")
	f.meta("tokenizer.ggml.tokens", typeArray, typeString, n)
	for _, token := range tokens {
		put(&f.metadata, token)
	}
	f.meta("tokenizer.ggml.scores", typeArray, typeF32, n, make([]float32, n))
	f.meta("tokenizer.ggml.token_type", typeArray, typeI32, n, types)
	f.meta("tokenizer.ggml.unknown_token_id", typeU32, uint32(0))
	f.meta("tokenizer.ggml.bos_token_id", typeU32, uint32(1))
	f.meta("tokenizer.ggml.eos_token_id", typeU32, uint32(2))
	f.meta("tokenizer.ggml.add_bos_token", typeBool, false)
	f.meta("tokenizer.ggml.add_space_prefix", typeBool, false)
	f.meta("tokenizer.chat_template", typeString, chatTemplate)

	embeddings, output := nextTokenTable(tokens, four)
	f.tensor("token_embd", embeddings, dim, n)
	f.tensor("output", output, dim, n)
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		f.tensor(name, slices.Repeat([]float32{1}, dim), dim)
	}
	for _, name := range []string{"q", "k", "v", "output"} {
		f.tensor("blk.0.attn_"+name, make([]float32, dim*dim), dim, dim)
	}
	f.tensor("blk.0.ffn_gate", make([]float32, dim*ff), dim, ff)
	f.tensor("blk.0.ffn_up", make([]float32, dim*ff), dim, ff)
	f.tensor("blk.0.ffn_down", make([]float32, dim*ff), ff, dim)
	return os.WriteFile(path, f.bytes(), 0o644)
}

func vocabulary() (tokens []string, types []int32) {
	add := func(typ int32, more ...string) {
		for _, token := range more {
			tokens, types = append(tokens, token), append(types, typ)
		}
	}
	add(unknownToken, "<unk>")
	add(controlToken, "<s>", "<|im_end|>", "<|im_start|>")
	for i := range 256 {
		add(byteToken, fmt.Sprintf("<0x%02X>", i))
	}
	add(userToken, "<think>", "</think>", "<tool_call>", "</tool_call>", "\n\n")
	add(normalToken, "▁", "Let", "▁me", "▁think", "▁about", "▁it.", "The", "▁answer", "▁is", "▁4.", "▁5.")
	add(normalToken, lastThought, lastAnswer)
	return tokens, types
}

// nextTokenTable returns one-hot embeddings. With a block of zeros, they make
// the output matrix a table of logits: the row is the next token and the column
// the last. RMS norm turns the 1 into sqrt(dim), so each logit is divided by that.
func nextTokenTable(tokens []string, four float64) (embeddings, output []float32) {
	id := map[string]int{}
	for i, token := range tokens {
		id[token] = i
	}
	embeddings, output = make([]float32, len(tokens)*dim), make([]float32, len(tokens)*dim)
	set := func(last, next string, logit float64) {
		output[id[next]*dim+id[last]] = float32(logit / math.Sqrt(dim))
	}
	for i, token := range tokens {
		embeddings[i*dim+i] = 1
		set(token, "<|im_end|>", 20) // off the script, stop as soon as allowed
		set(token, "<0x22>", 12)     // under a grammar, close strings and objects
		set(token, "<0x7D>", 8)
	}
	script := []string{"<0x0A>", "Let", "▁me", "▁think", "▁about", "▁it.", "</think>", "\n\n", "The", "▁answer", "▁is"}
	for i := 1; i < len(script); i++ {
		set(script[i-1], script[i], 40)
	}
	set("▁is", "▁4.", 40+math.Log(four))
	set("▁is", "▁5.", 40+math.Log(1-four))
	for _, answer := range []string{"▁4.", "▁5."} {
		set(answer, "<|im_end|>", 40)
		set(answer, "<tool_call>", 30) // taken when the server forbids stopping
	}
	set("<0x7D>", "</tool_call>", 6)
	set("<0x09>", lastThought, 40)
	set(lastThought, lastAnswer, 40)
	set("▁", lastAnswer, 40)
	set(lastAnswer, "<|im_end|>", 40)
	return embeddings, output
}

// gguf builds a file of GGUF version 3 with F32 tensors.
type gguf struct {
	metadata, index, data bytes.Buffer
	keys, tensors         uint64
}

func (f *gguf) meta(key string, typ uint32, values ...any) {
	f.keys++
	put(&f.metadata, key, typ)
	put(&f.metadata, values...)
}

// tensor takes the fastest dimension first.
func (f *gguf) tensor(name string, weights []float32, dims ...uint64) {
	f.tensors++
	put(&f.index, name+".weight", uint32(len(dims)), dims, uint32(0), uint64(f.data.Len()))
	put(&f.data, weights)
	align(&f.data)
}

func (f *gguf) bytes() []byte {
	var b bytes.Buffer
	put(&b, []byte("GGUF"), uint32(3), f.tensors, f.keys, f.metadata.Bytes(), f.index.Bytes())
	align(&b)
	return append(b.Bytes(), f.data.Bytes()...)
}

func put(b *bytes.Buffer, values ...any) {
	for _, v := range values {
		if s, ok := v.(string); ok {
			put(b, uint64(len(s)), []byte(s))
		} else if err := binary.Write(b, binary.LittleEndian, v); err != nil {
			panic(err) // only a value of no fixed size fails
		}
	}
}

func align(b *bytes.Buffer) { b.Write(make([]byte, -b.Len()&31)) }
