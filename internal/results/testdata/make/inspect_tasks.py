"""The Inspect tasks behind the logs. server.py says what each first factor does.

As a script, it takes the tracebacks out of the logs that it is given, since they hold the machine's paths.
"""

import sys

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.log import read_eval_log, write_eval_log
from inspect_ai.scorer import Score, Scorer, Target, includes, mean, model_graded_qa, scorer
from inspect_ai.solver import TaskState, generate


def samples(factors: list[int]) -> list[Sample]:
    return [Sample(id=f"q{a}", input=f"What is {a} times 17?", target=str(a * 17)) for a in factors]


@task
def products() -> Task:
    return Task(dataset=samples(list(range(41, 61))), solver=generate(), scorer=includes())


@scorer(metrics={"right": [mean()], "length": [mean()]})
def parts() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        reply = state.output.completion
        return Score(value={"right": target.text in reply, "length": len(reply)})

    return score


@task
def traps() -> Task:
    # The judge is the model under test, so model_usage holds one sum for both.
    return Task(
        dataset=samples([21, 22, 91, 92, 93, 95]),
        solver=generate(),
        scorer=[includes(), model_graded_qa(partial_credit=True), parts()],
        token_limit=4000,
    )


@task
def cached() -> Task:
    return Task(dataset=samples([21, 22]), solver=generate(cache=True), scorer=includes())


@task
def unfinished() -> Task:
    return Task(dataset=samples([21, 22, 94]), solver=generate(), scorer=includes())


def drop_tracebacks(path: str) -> None:
    log = read_eval_log(path)
    for sample in log.samples:
        for holder in [sample.error, *(e.error if e.event == "error" else e for e in sample.events)]:
            if getattr(holder, "traceback", None):
                holder.traceback = holder.traceback_ansi = ""
    write_eval_log(log, path)


if __name__ == "__main__":
    for path in sys.argv[1:]:
        drop_tracebacks(path)
