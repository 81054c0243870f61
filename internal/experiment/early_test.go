package experiment

import (
	"errors"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/review"
	"worthit/internal/testkit/fakeapi"
)

func TestStopEarlyWithAValueWarnsBeforeAnyCall(t *testing.T) {
	for _, stop := range []bool{false, true} {
		spec, server := smallSpec(t)
		var said string
		spec.Efforts, spec.StopEarly, spec.Notify = []string{"none", "high"}, stop, func(remark string) { said += remark }
		spec.Review = &review.Options{Question: analysis.Question{Value: 0.5}}
		e, err := Prepare(spec)
		if err != nil {
			t.Fatal(err)
		}
		if err := e.Close(); err != nil || strings.Contains(said, "no net gain from --value") != stop || len(server.Requests()) > 0 {
			t.Errorf("with the stop %v it said %q in %d calls: %v", stop, said, len(server.Requests()), err)
		}
	}
}

func TestProgressLeavesOutWhatADroppedArmWillNotDo(t *testing.T) {
	spec, server := smallSpec(t)
	writeFile(t, spec.Tasks, fakeapi.Tasks(150))
	spec.Efforts, spec.StopEarly, spec.Plan.Concurrency = []string{"none", "low", "high"}, true, 4
	spec.Review = &review.Options{Question: analysis.Question{Margin: 0.01}}
	e, err := Prepare(spec)
	if err == nil {
		err = e.Claim()
	}
	if err != nil {
		t.Fatal(err)
	}
	var seen []Progress
	end := e.Run(t.Context(), Control{Notify: func(string) {}, Progress: func(p Progress) { seen = append(seen, p) }})
	if err := errors.Join(end.Err, e.Close()); err != nil || end.Resumable {
		t.Fatalf("the run ended with %+v: %v", end, err)
	}
	first, last, calls := seen[0], seen[len(seen)-1], len(server.Requests())
	if first.Total != 450 || calls >= 450 || last.Total != calls || last.Done != calls {
		t.Errorf("progress went from %d/%d to %d/%d, in %d calls", first.Done, first.Total, last.Done, last.Total, calls)
	}
}
