"""An agent with one tool, on OpenAI's or Anthropic's own SDK, streamed.

Usage: sdk_agent.py chat|responses|messages MODEL FOLDER

It knows nothing of worthit: the SDKs find their address and key in the
environment. It writes the usage of each reply, as the SDK gave it, to a new
file in FOLDER.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from typing import Any, NamedTuple

SCHEMA: dict[str, object] = {
    "type": "object",
    "properties": {"sum": {"type": "string", "enum": ["2+2"]}},
    "required": ["sum"],
}


class Reply(NamedTuple):
    text: str
    input: int  # cached tokens included
    cached: int
    output: int


def chat(model: str, question: str) -> Iterator[Reply]:
    import openai

    client = openai.OpenAI()
    history: list[Any] = [{"role": "user", "content": question}]
    while True:
        text = ""
        calls: dict[int, Any] = {}
        for chunk in client.chat.completions.create(
            model=model,
            messages=history,
            tools=[{"type": "function", "function": {"name": "add", "parameters": SCHEMA}}],
            stream=True,
            stream_options={"include_usage": True},
        ):
            usage = chunk.usage
            for choice in chunk.choices:
                text += choice.delta.content or ""
                for piece in choice.delta.tool_calls or []:
                    assert piece.function
                    function = {"name": piece.function.name, "arguments": ""}
                    call = calls.setdefault(piece.index, {"id": piece.id, "type": "function", "function": function})
                    call["function"]["arguments"] += piece.function.arguments or ""
        assert usage and usage.prompt_tokens_details
        yield Reply(text, usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens or 0, usage.completion_tokens)
        if not calls:
            return
        history.append({"role": "assistant", "content": text, "tool_calls": list(calls.values())})
        history += [{"role": "tool", "tool_call_id": call["id"], "content": "4"} for call in calls.values()]


def responses(model: str, question: str) -> Iterator[Reply]:
    import openai

    client = openai.OpenAI()
    history: list[Any] = [{"role": "user", "content": question}]
    while True:
        *_, last = client.responses.create(
            model=model,
            input=history,
            tools=[{"type": "function", "name": "add", "parameters": SCHEMA, "strict": False}],
            stream=True,
        )
        assert last.type == "response.completed" and last.response.usage
        reply, usage = last.response, last.response.usage
        cached = usage.input_tokens_details.cached_tokens
        yield Reply(reply.output_text, usage.input_tokens, cached, usage.output_tokens)
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            return
        history += reply.output
        history += [{"type": "function_call_output", "call_id": call.call_id, "output": "4"} for call in calls]


def messages(model: str, question: str) -> Iterator[Reply]:
    import anthropic

    client = anthropic.Anthropic()
    history: list[Any] = [{"role": "user", "content": question}]
    while True:
        # On this API llama-server drops the bias that makes the test model call a tool.
        choice: Any = {"type": "any" if len(history) == 1 else "auto"}
        with client.messages.stream(
            model=model,
            messages=history,
            tools=[{"name": "add", "input_schema": SCHEMA}],
            tool_choice=choice,
            max_tokens=500,
        ) as stream:
            reply = stream.get_final_message()
        text = "".join(block.text for block in reply.content if block.type == "text")
        cached = reply.usage.cache_read_input_tokens or 0
        yield Reply(text, reply.usage.input_tokens + cached, cached, reply.usage.output_tokens)
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return
        results = [{"type": "tool_result", "tool_use_id": call.id, "content": "4"} for call in calls]
        history += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]


def main() -> None:
    api, model, folder = sys.argv[1:]
    converse = {"chat": chat, "responses": responses, "messages": messages}[api]
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False, buffering=1) as seen:
        for reply in converse(model, sys.stdin.read()):
            print(json.dumps([reply.input, reply.cached, reply.output], separators=(",", ":")), file=seen)
    print(reply.text)


if __name__ == "__main__":
    main()
