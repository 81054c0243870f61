package main

import (
	"fmt"
	"strings"

	"worthit/internal/plain"
)

// A command with more flags than fit on a screen answers --help with one of these
// texts, and --help-all with every flag. A test checks that the flags here exist.

const runShortHelp = `Run an experiment, write its ledger, and print the report.

Examples:
  worthit run --model demo                          # simulated; needs no key
  worthit run --model gpt-5.4-mini --tasks my.csv   # thinking off against on
  worthit run --model gpt-5.4-mini --tasks my.csv --prompt a.txt --prompt b.txt
  worthit run --model demo --require better --save report.html

Most runs need only these flags:
  --model NAME     the model to ask; a,b compares two
  --tasks FILE     your questions and answers, as CSV, xlsx, JSONL and others
  --prompt FILE    your own prompt, with {{column}} filled in from each task
  --efforts LIST   the reasoning efforts to compare (default none,high)
  --repeats N      how many times each task is asked in each arm (default 3)
  --dry-run        call nothing; show the requests and their likely cost
  --max-cost USD   cap the whole run's spend
  --out FILE       where to write the ledger (default a new file under results/)
  --resume         carry on from --out, paying only for what is missing
  --reuse LEDGER   pay only for the tasks and arms that an earlier run lacks
  --save FILE      also write the report as .html, .md, .json, .csv or .xml
  --require RULE   fail unless a rule holds, such as not-worse or accuracy=90

For endpoints, judges, agents and every other flag: worthit run --help-all
`

const reportShortHelp = `Report on a finished run, with no key and no network unless you give --judge.
It reads our ledgers, the logs of promptfoo, Inspect and lm-eval, and any table
with the columns task, arm, and correct or score.

Examples:
  worthit report run.jsonl --misses
  worthit report run.jsonl --save report.html --save attempts.csv
  worthit report pr.jsonl --baseline main.jsonl --require not-worse
  worthit report before.eval after.eval   # two logs make two arms

Most reports need only these flags:
  --details           the long report, with every figure
  --misses            list each miss with its truth and the end of its reply
  --format FORMAT     text (default), json, markdown, html, junit or csv
  --save FILE         also write the report as .html, .md, .json, .csv or .xml
  --require RULE      fail unless a rule holds, such as not-worse or accuracy=90
  --baseline LEDGER   compare each arm with the same arm of an earlier run
  --scorer NAME       the scorer to go by, where another tool's log has several
  --regrade           grade the stored replies again, and list what changed
  --tasks FILE        with --regrade, take corrected truths from FILE

For judges, monthly costs and every other flag: worthit report --help-all
`

const gradeShortHelp = gradeHelp + `
Flags:
  --prefix TEXT        the answer prefix of rows that name none
  --strict-prefix      a reply without the prefix is no answer
  --reply-field PATH   grade this field of a JSON reply, such as result.total
  --judge MODEL        grade with a model
  --rubric FILE        what the judge holds every reply to

For the judge's endpoint and spend: worthit grade --help-all
`

// help lists every flag, in its group.
func (fs *flagSet) help() string {
	const column = 26
	var groups []string
	text := map[string]string{}
	for _, f := range fs.flags {
		if text[f.group] == "" {
			groups = append(groups, f.group)
		}
		text[f.group] += plain.Wrap(f.usage, fmt.Sprintf("  %-*s ", column-3, "--"+f.name+" "+f.arg), strings.Repeat(" ", column))
	}
	help := ""
	for _, group := range groups {
		help += "\n" + group + ":\n" + text[group]
	}
	return help
}
