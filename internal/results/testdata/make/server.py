"""A scripted chat completions server, so that the right totals of each log are known beforehand."""

import json
import re
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

# Questions are known by their first factor. These are the examples', whose second reply takes 10 tokens more.
EXAMPLES = range(41, 61)
# This one gets an HTTP 400 the second time that it is asked at high effort.
FAILS_ONCE = 51
# These always get an HTTP 400, a reply that ran out of tokens, a very long reply, and no reply for a minute.
FAILS, CUT_OFF, LONG, HANGS = 91, 92, 93, 94
# A judge gives no verdict on the first of these, and an HTTP 400 on the second.
JUDGE_RAMBLES, JUDGE_FAILS = 95, 96

asked: Counter[tuple[str, str]] = Counter()
lock = threading.Lock()


def usage(prompt: int, cached: int, completion: int, reasoning: int) -> dict[str, Any]:
    return {
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "total_tokens": prompt + completion,
        "prompt_tokens_details": {"cached_tokens": cached},
        "completion_tokens_details": {"reasoning_tokens": reasoning},
    }


def verdict(text: str, a: int, b: int) -> str:
    right = f"Answer: {a * b}" in text
    if a == JUDGE_RAMBLES:
        return "It is hard to say."
    if "GRADE" in text:
        return "GRADE: C" if right else "GRADE: P"
    return json.dumps({"reason": "Compared with the product.", "pass": right, "score": int(right)})


def answer(request: dict[str, Any]) -> tuple[str, str, dict[str, Any]] | None:
    """Return the reply, why it ended and its usage, or None for an error."""
    text = json.dumps(request["messages"])
    question = re.search(r"(\d+) times (\d+)", text)
    assert question, text
    a, b = int(question[1]), int(question[2])
    if "GRADE" in text or "<Rubric>" in text:
        time.sleep(0.5)
        return None if a == JUDGE_FAILS else (verdict(text, a, b), "stop", usage(1000, 0, 7, 0))

    effort = request.get("reasoning_effort", "low")
    with lock:
        asked[effort, question[0]] += 1
        nth = asked[effort, question[0]]
    if a == FAILS or (a, effort, nth) == (FAILS_ONCE, "high", 2):
        return None
    time.sleep(60 if a == HANGS else 0.3 if effort == "high" else 0.1)
    if a == CUT_OFF:
        return "Let me multiply", "length", usage(50, 20, 30, 20)
    if a == LONG:
        return f"Answer: {a * b}", "stop", usage(50, 20, 5000, 20)
    reasoning = (320 if effort == "high" else 20) + (10 if a in EXAMPLES and nth == 2 else 0)
    wrong = a % 20 == 5 if effort == "high" else a % 5 in (0, 2) or (a % 5 == 4 and nth == 2)
    return f"Answer: {a * b + (10 if wrong else 0)}", "stop", usage(50, 20, reasoning + 10, reasoning)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = 400
        body: dict[str, Any] = {"error": {"message": "scripted failure", "type": "invalid_request_error"}}
        if reply := answer(request):
            text, finish, used = reply
            choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text}}
            status = 200
            body = {
                "id": "scripted",
                "object": "chat.completion",
                "created": 0,
                "model": request["model"],
                "choices": [choice],
                "usage": used,
            }
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass


def start() -> str:
    """Listen on a free loopback port, and return the base URL."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"
