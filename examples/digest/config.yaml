# Raw tool output against its digest, with a quiet, a noisy and a failing command.
#
#   worthit run --config examples/digest/config.yaml
#
# To ask a real model, add --model.
model: demo
tasks: tasks.jsonl

tools:
  - name: version
    description: Print the released version of a package.
    command: [sh, version.sh]
    parameters: &package
      type: object
      properties:
        package: {type: string, enum: [api, web, worker]}
      required: [package]
    success: '^(?P<version>\d+\.\d+\.\d+)$'

  - name: build
    description: Compile a package and name the artifact.
    command: [sh, build.sh]
    parameters: *package
    timeout: 30s
    max_output: 16384
    success: '^built (?P<artifact>\S+)$'
    failure: '^FATAL'

  - name: deploy
    description: Deploy a package to staging.
    command: [sh, deploy.sh]
    parameters: *package
    success: '^deployed to (?P<host>\S+)$'
    failure: '^FATAL'

arms:
  - {name: raw, tool_output: raw}
  - {name: digest, tool_output: digest}
