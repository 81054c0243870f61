"""Run promptfoo, Inspect and lm-eval against server.py, and leave their logs in the current folder.

../README.md has the command. Arguments name the tools to run; the default is all three.
"""

import gzip
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from typing import Any

import server

HERE = Path(__file__).parent


def environment() -> dict[str, str]:
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(Path("home").absolute()),
        "OPENAI_API_KEY": "unused",
        "PROMPTFOO_DISABLE_TELEMETRY": "1",
        "PROMPTFOO_DISABLE_UPDATE": "1",
        "PROMPTFOO_DISABLE_SHARING": "1",
        "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0",
        "HF_HUB_OFFLINE": "1",
    }


def run(*command: str) -> None:
    server.asked.clear()
    subprocess.run(command, env=environment(), check=True)


def write(name: str, value: object) -> str:
    Path(name).write_text(json.dumps(value))
    return name


def promptfoo(url: str) -> None:
    def provider(model: str, effort: str) -> dict[str, Any]:
        return {"id": f"openai:chat:{model}", "config": {"apiBaseUrl": url, "reasoning_effort": effort}}

    def test(a: int, *asserts: dict[str, Any]) -> dict[str, Any]:
        return {"vars": {"question": f"What is {a} times 17?"}, "assert": list(asserts)}

    def product(a: int) -> dict[str, Any]:
        return {"type": "contains", "value": str(a * 17)}

    def evaluate(providers: list[dict[str, Any]], tests: list[dict[str, Any]], *flags: str) -> None:
        config = write("config.json", {"prompts": ["{{question}}"], "providers": providers, "tests": tests})
        run("promptfoo", "eval", "--config", config, "--no-table", "--no-progress-bar", "-j", "1", *flags)

    # promptfoo sends an effort only to a model that it knows.
    arms = [provider("gpt-5-mini", effort) for effort in ("low", "high")]
    labelled = [arm | {"label": arm["config"]["reasoning_effort"]} for arm in arms]
    tests = [test(a, product(a)) for a in server.EXAMPLES]
    evaluate(labelled, tests, "--no-cache", "--repeat", "2", "-o", "promptfoo.json")

    def rubric(a: int) -> dict[str, Any]:
        return {"type": "llm-rubric", "value": f"Gives {a} times 17", "provider": provider("judge", "low")}

    traps = [
        test(21, product(21)),
        test(21, product(21)),
        test(22, rubric(22)),
        test(23, product(23), {"type": "latency", "threshold": 250}),
        test(26),
        test(server.FAILS, product(server.FAILS)),
        test(server.CUT_OFF, product(server.CUT_OFF)),
        test(server.JUDGE_FAILS, rubric(server.JUDGE_FAILS)),
    ]
    evaluate(arms, traps, "--no-cache", "--repeat", "2", "-o", "promptfoo-traps.json", "promptfoo-traps.jsonl")

    # The second run takes two of its three tests from the cache. promptfoo has no price for the second model.
    arms = [provider("gpt-5-mini", "low"), provider("scripted", "low")]
    tests = [test(a, product(a)) for a in (21, 22, 23)]
    evaluate(arms, tests[:2])
    evaluate(arms, tests, "-o", "promptfoo-cached.json")

    # promptfoo records the folder that it ran in.
    for path in Path().glob("promptfoo*.json"):
        path.write_text(path.read_text().replace(str(Path.cwd()), "."))


def inspect(url: str) -> None:
    shutil.copy(HERE / "inspect_tasks.py", ".")

    def command(task: str, folder: str, *flags: str) -> list[str]:
        model = ["--model", "openai/gpt-5-mini", "--model-base-url", url, "-M", "responses_api=false"]
        quiet = ["--display", "plain", "--no-fail-on-error", "--max-samples", "1", "--log-dir", folder]
        return ["inspect", "eval", f"inspect_tasks.py@{task}", *model, *quiet, *flags]

    def keep(folder: str, name: str) -> None:
        next(Path(folder).glob("*" + Path(name).suffix)).rename(name)
        shutil.rmtree(folder)

    def evaluate(task: str, name: str, *flags: str) -> None:
        run(*command(task, "logs", "--log-format", Path(name).suffix[1:], *flags))
        keep("logs", name)

    rates = {"input": 0.25, "output": 2, "input_cache_read": 0.025, "input_cache_write": 0}
    priced = ["--model-cost-config", write("prices.json", {"openai/gpt-5-mini": rates})]
    for effort in ("low", "high"):
        evaluate("products", f"inspect-{effort}.eval", "--epochs", "2", "--reasoning-effort", effort, *priced)
    evaluate("traps", "inspect-traps.json", *priced)
    run("python", "inspect_tasks.py", "inspect-high.eval", "inspect-traps.json")
    for _ in range(2):
        evaluate("cached", "inspect-cached.eval")

    # This run is killed while it waits for its third reply.
    with subprocess.Popen(command("unfinished", "logs", "--log-buffer", "1"), env=environment()) as process:
        while not server.asked["low", f"{server.HANGS} times 17"]:
            assert process.poll() is None
            time.sleep(0.1)
        time.sleep(3)
        process.kill()
    keep("logs", "inspect-unfinished.eval")
    assert "header.json" not in zipfile.ZipFile("inspect-unfinished.eval").namelist()


def lm_eval(url: str) -> None:
    rows = [{"question": f"What is {a} times 17?", "answer": str(a * 17)} for a in range(21, 27)]
    Path("products.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    def pattern(name: str, regex: str) -> dict[str, Any]:
        return {"name": name, "filter": [{"function": "regex", "regex_pattern": regex}, {"function": "take_first"}]}

    data = {"dataset_path": "json", "dataset_kwargs": {"data_files": {"test": "products.jsonl"}}, "test_split": "test"}
    products = {
        "task": "products",
        "output_type": "generate_until",
        "doc_to_text": "{{question}}",
        "doc_to_target": "{{answer}}",
        "metric_list": [{"metric": "exact_match"}],
        "filter_list": [pattern("last-number", r"(\d+)$"), pattern("strict", r"#### (\d+)")],
    }
    choices = {
        "task": "choices",
        "output_type": "multiple_choice",
        "doc_to_text": "{{question}}",
        "doc_to_choice": "{{[answer, answer + '0', 'none']}}",
        "doc_to_target": 0,
        "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}],
    }
    Path("tasks").mkdir(exist_ok=True)
    write("tasks/products.yaml", data | products)
    write("tasks/choices.yaml", data | choices)

    common = ["lm_eval", "--include_path", "tasks", "--log_samples", "--output_path", "lm-eval/results.json"]
    model = ["--model", "local-chat-completions", "--model_args", f"model=scripted,base_url={url}/chat/completions"]
    for effort in ("low", "high"):
        effort_flag = ["--gen_kwargs", f"reasoning_effort={effort}"]
        run(*common, *model, *effort_flag, "--tasks", "products", "--apply_chat_template")
    # lm-eval's dummy model gives seeded random log-likelihoods.
    run(*common, "--model", "dummy", "--model_args", "model=dummy", "--tasks", "choices")


def main() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("these tools call home, so run this in a network namespace with nothing but loopback")
    url = server.start()
    tools = {"promptfoo": promptfoo, "inspect": inspect, "lm-eval": lm_eval}
    for name in sys.argv[1:] or tools:
        tools[name](url)
    for path in [*Path().glob("promptfoo-*.json*"), *Path().glob("inspect-*.json")]:
        if path.suffix != ".gz":
            Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
