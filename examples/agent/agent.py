"""A coding agent: it reads a task on standard input, and edits files in the current folder."""

import json
import os
import sys
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen


def tool(name: str, description: str, *names: str) -> dict[str, Any]:
    schema = {"type": "object", "properties": {n: {"type": "string"} for n in names}, "required": names}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


def use(name: str, path: str, old: str = "", new: str = "") -> str:
    file = Path(path).resolve().relative_to(Path.cwd())  # fails outside the folder
    if name == "edit":
        before, after = file.read_text("utf-8").split(old)  # fails unless old occurs once
        file.write_text(before + new + after, "utf-8")
    return "\n".join(sorted(os.listdir(file))) if file.is_dir() else file.read_text("utf-8")


tools = [tool("list", "List a folder.", "path"), tool("read", "Read a file.", "path")]
tools += [tool("edit", "Replace old, which must occur once in the file, with new.", "path", "old", "new")]
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "Content-Type": "application/json"}
model, messages = (sys.argv[1:] or ["gpt-5.4-mini"])[0], [{"role": "user", "content": sys.stdin.read()}]
while True:
    body = json.dumps({"model": model, "messages": messages, "tools": tools}).encode()
    with urlopen(Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)) as response:
        messages.append(reply := json.load(response)["choices"][0]["message"])
    if not reply.get("tool_calls"):
        break
    for call in reply["tool_calls"]:
        try:
            result = use(call["function"]["name"], **json.loads(call["function"]["arguments"]))
        except (OSError, TypeError, ValueError) as error:
            result = f"error: {error}"
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
print(reply.get("content") or "")
