# Is it worth asking for working? This model has no thinking switch, so the arms differ in the system prompt.
provider: llamacpp
model: smollm2
tasks: starter
arms:
  - name: direct
    system: Give the answer straight away, with no working.
  - name: stepwise
    system: Think step by step, and show your working before you give the answer.
