# Runs one experiment on four machines, and reports it as one. See docs/guides/ci.md.
name: evals in shards
on: workflow_dispatch

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.WORTHIT_REPOSITORY }}
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go build -o worthit ./cmd/worthit
      - uses: actions/upload-artifact@v7
        with:
          name: worthit
          path: worthit

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with:
          name: worthit
      - run: sudo install worthit /usr/local/bin
      - name: Run one shard
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          SHARD: ${{ matrix.shard }}
        run: worthit run --config evals/worthit.yaml --shard "$SHARD/4" --max-cost 5 --out "shard$SHARD.jsonl"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: shard${{ matrix.shard }}
          path: shard${{ matrix.shard }}.jsonl
          overwrite: true

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sudo install worthit /usr/local/bin
      - name: Report on all of them
        run: worthit report shard*.jsonl --require accuracy=80 --format markdown >> "$GITHUB_STEP_SUMMARY"
