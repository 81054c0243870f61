# Tests a pull request against the branch that it targets. See docs/guides/ci.md.
name: evals
on:
  pull_request:
    paths: [evals/**]

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          path: head
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base

      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.WORTHIT_REPOSITORY }}
          path: worthit
      - uses: actions/setup-go@v6
        with:
          go-version-file: worthit/go.mod
          cache-dependency-path: worthit/go.sum
      - run: go install ./cmd/worthit
        working-directory: worthit

      - id: baseline
        uses: actions/cache/restore@v6
        with:
          path: main.jsonl
          key: worthit-${{ hashFiles('base/evals/**') }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: worthit-${{ hashFiles('base/evals/**') }}-

      # This costs nothing when the cached ledger is complete.
      - name: Run the baseline
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: worthit run --config base/evals/worthit.yaml --max-cost 2 --out main.jsonl --resume

      - if: always()
        uses: actions/cache/save@v6
        with:
          path: main.jsonl
          key: ${{ steps.baseline.outputs.cache-primary-key }}

      - name: Run the pull request, and gate it
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          worthit run --config head/evals/worthit.yaml --max-cost 2 --out pr.jsonl \
            --baseline main.jsonl \
            --require not-worse --require accuracy=80 --require cost-ratio=1.5 \
            --save report.html --save junit.xml \
            --format markdown >> "$GITHUB_STEP_SUMMARY"

      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: worthit
          path: |
            main.jsonl
            pr.jsonl
            report.html
            junit.xml
