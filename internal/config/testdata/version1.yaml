# Config format 1, with every kind of key. Later builds must open this file as it is.
version: 1

model: gpt-5.4-mini
tasks: tasks.jsonl
repeats: 2
efforts: [low]
max_cost: 1.50
limit: 2
seed: 010

provider: openai
base_url: http://127.0.0.1:9/v1
api_key_env: SHARED_KEY
header: {X-Team: evals}
api: chat
stream: false
extra: {top_p: 0.9, logit_bias: {50256: -100}}
no-arm-check: yes

system: |
  Be exact.
  请仔细计算。
temperature: 0.2
prefix: "Final:"
strict_prefix: true

ceiling: 900
meter: total
reserve: 200
workspace: files
max_turns: 6
tool_output: raw
notice_text: {upfront: "Spend {ceiling} at most."}

dry_run: false
concurrency: 1
rpm: 60000
retries: 0
timeout: 90s
stop_early: false

out: runs/one.jsonl
resume: true
format: json
save: [one.md, one.csv]
require: ["p95=10m"]

tools:
  - name: build
    description: Compile a package.
    command: [sh, -c, "echo built it"]
    parameters:
      type: object
      properties:
        package: {type: string}
        after: {type: string, enum: [2024-01-31]}
      required: [package]
    timeout: 5s
    max_output: 4096
    success: '^built (?P<artifact>\S+)$'
    failure: '^FATAL'

arms:
  - {notice: control}
  - &told
    name: told
    notice: upfront
    tools: [read, build]
    tool_output: digest
  - <<: *told
    name: elsewhere
    model: gpt-5.4
    effort: high
    provider: generic
    base_url: http://127.0.0.1:9/v1
    api_key_env: OWN_KEY
    header: ["X-Own: 1"]
    api: chat
    stream: true
    extra: {top_k: 40}
    system: Be quick.
    temperature: 1
    notice: nudge
    notice_text: "{left} left."
