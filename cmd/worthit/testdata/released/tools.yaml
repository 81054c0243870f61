tools:
  - name: version
    description: Name the build.
    command: [worthit, --version]
    parameters:
      type: object
      properties:
        short: {type: boolean}
    success: '^worthit (?P<version>\S+)'
