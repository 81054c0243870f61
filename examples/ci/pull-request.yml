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

      # Each side reuses its own last ledger, so added tasks cost only themselves. It never reuses the other's, whose
      # copies could show no change. A change to any file in evals/ but the tasks starts afresh, and so does a new week.
      - id: keys
        env:
          BASE: ${{ hashFiles('base/evals/**', '!base/evals/tasks.*') }}
          HEAD: ${{ hashFiles('head/evals/**', '!head/evals/tasks.*') }}
        run: |
          week=$(date -u +%G-%V)
          echo "base=worthit-base-$week-$BASE-" >> "$GITHUB_OUTPUT"
          echo "head=worthit-head-$week-$HEAD-" >> "$GITHUB_OUTPUT"
      - id: base
        uses: actions/cache/restore@v6
        with:
          path: main.jsonl
          key: ${{ steps.keys.outputs.base }}${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ${{ steps.keys.outputs.base }}
      - id: head
        uses: actions/cache/restore@v6
        with:
          path: pr.jsonl
          key: ${{ steps.keys.outputs.head }}${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: ${{ steps.keys.outputs.head }}

      # With nothing in the cache, touch makes an empty ledger, which has nothing to reuse.
      - name: Run the baseline
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          touch main.jsonl && mv main.jsonl last-main.jsonl
          worthit run --config base/evals/worthit.yaml --max-cost 2 --reuse last-main.jsonl --out main.jsonl

      - name: Run the pull request, and gate it
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          touch pr.jsonl && mv pr.jsonl last-pr.jsonl
          worthit run --config head/evals/worthit.yaml --max-cost 2 --reuse last-pr.jsonl --out pr.jsonl \
            --baseline main.jsonl \
            --require not-worse --require accuracy=80 --require cost-ratio=1.5 \
            --save report.html --save junit.xml \
            --format markdown >> "$GITHUB_STEP_SUMMARY"

      - if: always()
        uses: actions/cache/save@v6
        with:
          path: main.jsonl
          key: ${{ steps.base.outputs.cache-primary-key }}
      - if: always()
        uses: actions/cache/save@v6
        with:
          path: pr.jsonl
          key: ${{ steps.head.outputs.cache-primary-key }}

      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: worthit
          path: |
            main.jsonl
            pr.jsonl
            report.html
            junit.xml
