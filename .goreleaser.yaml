version: 2
project_name: worthit

builds:
  - main: ./cmd/worthit
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, docs, examples, sample_output, "tasks/*.jsonl", tasks/trail, prices/rates.csv,
      # The manual sends users to these for their tables.
      tasks/fields.go, tasks/roles.go, internal/tools/hidden.go, internal/provider/dialect.go,
      cmd/worthit/run_models_test.go, grading/testdata/README.md]

checksum:
  name_template: checksums.txt

changelog:
  disable: true
