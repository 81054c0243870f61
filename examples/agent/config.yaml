# A coding agent on eight bugs, with thinking off against on. See docs/guides/agent.md.
# agent.py needs Python 3.10 or later, and no packages. The demo model plays the fix in a task's
# demo_calls column, which a real model never sees.
model: demo
tasks: tasks.jsonl
agent: python3 {here}/agent.py {model}
check: python3 -m doctest {here}/tests/{{id}}.txt
max_turns: 20
