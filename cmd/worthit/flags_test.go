package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"worthit/internal/analysis"
	"worthit/internal/experiment"
)

// A bad value is exit 2, names its flag, and leaves the folder as it was.
func TestBadFlagValues(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("old.json", "kept")
	for _, bad := range []string{
		"--repeats=0", "--repeats=-1", "--repeats=1.5", "--repeats=0x3", "--repeats=99999999999999999999",
		"--limit=0", "--concurrency=0", "--retries=-1", "--max-turns=0", "--reserve=0",
		"--max-cost=0", "--max-cost=NaN", "--max-cost=Inf", "--max-cost=1,50", "--rpm=-5",
		"--temperature=NaN", "--temperature=-1", "--seed=-1", "--seed=9007199254740992",
		"--timeout=10", "--timeout=-1s", "--ceiling=0", "--ceiling=lots", "--meter=input",
		"--shard=0/2", "--shard=3/2", "--shard=2", "--efforts=none,,high", "--notice=shout",
		"--api=grpc", "--header=nothing", "--extra=[1]", "--stream=maybe", "--model=", "--tasks= ",
		"--format=yaml", "--require=faster", "--require=accuracy=0.9", "--require=p95=5",
		"--margin=0", "--margin=0.05", "--margin=100", "--margin=NaN", "--volume=0", "--value=-1", "--value=0,50", "--against=", "--against=low",
		"--save=report.pdf", "--save=old.json/report.md",
	} {
		name, _, _ := strings.Cut(bad, "=")
		if r := s.worthit("run", "--model", "demo", "--save", "old.json", bad).exits(2).says("error: " + name); r.stdout != "" {
			t.Errorf("%s printed a report: %v", bad, r)
		}
	}
	if entries, err := os.ReadDir(s.dir); err != nil || len(entries) != 1 || s.read("old.json") != "kept" {
		t.Errorf("the folder has changed: %v, %v", entries, err)
	}
}

func TestNumbersAreDecimal(t *testing.T) {
	t.Parallel()
	newSandbox(t).worthit("run", "--model", "demo", "--dry-run", "--format", "json", "--repeats", "010", "--max-cost", "$2").
		exits(0).has("repeats", "10").has("max_cost_usd", "2")
}

func TestMistypedNoticeModeIsNoWording(t *testing.T) {
	t.Parallel()
	s, run := newSandbox(t), strings.Fields("run --model demo --notice upfront --ceiling 600 --dry-run --format json --notice-text")
	s.worthit(append(run, "upfrnt=Be quick.")...).exits(2).says("rewords no notice")
	s.worthit(append(run, "Your budget = {ceiling}.")...).exits(0).has("arms.1.notice.text", "Your budget = {ceiling}.")

	s.write("typo.yaml", "notice: upfront\nnotice_text: {upfrnt: Be quick.}\n")
	s.worthit(append(run[:len(run)-1], "--config", "typo.yaml")...).exits(2).says("rewords no notice")
}

func TestSaveNeverOverwritesAnInput(t *testing.T) {
	t.Parallel()
	const csv = "question,answer\n1+1?,2\n"
	s := newSandbox(t)
	s.write("tasks.csv", csv)
	s.worthit("run", "--model", "demo", "--tasks", "tasks.csv", "--save", "./tasks.csv").exits(2).says("would overwrite")
	s.worthit("run", "--model", "demo", "--out", "run.json", "--save", "run.json").exits(2).says("would overwrite")
	if _, err := os.Stat(s.path("run.json")); s.read("tasks.csv") != csv || !errors.Is(err, fs.ErrNotExist) {
		t.Error("a refused command changed a file")
	}
}

func TestATagMakesAFlag(t *testing.T) {
	t.Parallel()
	var got struct {
		Untagged string
		Stop     string   `flag:"stop TEXT" help:"where to stop"`
		Echo     bool     `flag:"echo"`
		TopK     int      `flag:"top-k N"`
		TopP     *float64 `flag:"top-p X" max:"1"`
	}
	fs := newFlagSet()
	addTagged(fs, &got)
	_, err := fs.parse(strings.Fields("--stop END --echo --top-k 40 --top-p 0"), io.Discard, "")
	if err != nil || got.Stop != "END" || !got.Echo || got.TopK != 40 || got.TopP == nil || *got.TopP != 0 {
		t.Errorf("%+v, %v", got, err)
	}
	if _, err := fs.parse([]string{"--top-p", "1.5"}, io.Discard, ""); err == nil || !strings.Contains(err.Error(), "from 0 to 1") {
		t.Errorf("past the limit: %v", err)
	}
	if help := fs.help(); len(fs.flags) != 4 || !strings.Contains(help, "where to stop") {
		t.Errorf("help: %s", help)
	}
}

func TestProgressBar(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		spend  analysis.Spend
		waited time.Duration
		want   string
	}{
		{analysis.Spend{Priced: 24}, time.Second, "24/96  spent $0.00  30s left"},
		{analysis.Spend{}, time.Second, "24/96  30s left"}, // nothing shows yet that the model has a price
		{analysis.Spend{Unpriced: 24}, time.Second, "24/96  30s left"},
		{analysis.Spend{Unpriced: 24}, 80 * time.Second, "24/96  no reply for 1m20s"},
	} {
		state := experiment.Progress{Done: 24, Total: 96, Spend: c.spend}
		if got, want := bar(state, 10*time.Second, c.waited), "[#####---------------] "+c.want; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestProgressInALogIsALineAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log syncBuffer
		p := newProgress(&log)
		p.update(experiment.Progress{Done: 1, Total: 4, Spend: analysis.Spend{Unpriced: 1}})
		time.Sleep(150 * time.Second)
		p.close()
		const start = "[#####---------------] 1/4  no reply for "
		wantSame(t, "the log", log.String(), start+"1m0s\n"+start+"2m0s\n\n")
	})
}
