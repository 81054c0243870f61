# A coding agent on eight bugs, with thinking off against on. See docs/guides/agent.md.
model: demo
tasks: tasks.jsonl
agent: python3 {here}/agent.py {model}
check: python3 -m doctest {here}/tests/{{id}}.txt
max_turns: 20
