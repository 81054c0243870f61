package report

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"worthit/internal/analysis"
	"worthit/internal/ledger"
	"worthit/internal/plain"
	"worthit/runner"
	"worthit/tasks"
)

func pngOf(t testing.TB, width, height int, at func(x, y int) color.Color) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		picture.Set(i%width, i/width, at(i%width, i/width))
	}
	var b bytes.Buffer
	if err := png.Encode(&b, picture); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// checks is black squares on no background.
func checks(x, y int) color.Color { return color.NRGBA{A: uint8(255 * ((x/100 + y/100) % 2))} }

func savedFile(t testing.TB, name, kind string, data []byte) tasks.File {
	f := tasks.File{Name: name, Type: kind, SHA256: fmt.Sprintf("%x", sha256.Sum256(data)), Size: int64(len(data)), Dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(f.Dir, name), data, 0o644); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestThumbnails(t *testing.T) {
	huge := pngOf(t, 1, 1, checks) // its header is made to claim 60,000 pixels each way
	binary.BigEndian.PutUint64(huge[16:], 60_000<<32|60_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	files := []tasks.File{
		savedFile(t, "wide.png", "image/png", pngOf(t, 1600, 400, checks)),
		savedFile(t, "thin.png", "image/png", pngOf(t, 1, 2000, checks)),
		savedFile(t, "tiny.png", "image/png", pngOf(t, 8, 6, checks)),
		savedFile(t, "huge.png", "image/png", huge),
		savedFile(t, "torn.png", "image/png", pngOf(t, 300, 300, checks)[:100]),
		savedFile(t, "changed.png", "image/png", pngOf(t, 2, 2, checks)),
		savedFile(t, "lost.png", "image/png", pngOf(t, 3, 3, checks)),
		savedFile(t, "a.pdf", "application/pdf", []byte("%PDF-1.4")),
	}
	files[5].SHA256, files[6].Dir = strings.Repeat("0", 64), ""
	run := pageScored("c w", "w c")
	run.editTask = func(_ int, task *tasks.Task) { task.Files = files }
	page := renderPage(t, run.report(t))
	body, data := splitPage(t, page)
	var got []string
	for _, f := range data.Tasks[1].Files {
		if _, encoded, ok := strings.Cut(data.Images[f.Image], ";base64,"); ok {
			picture, _, err := image.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
			if err != nil {
				t.Fatal(err)
			}
			if red, _, _, _ := picture.At(0, 0).RGBA(); red < 0xf000 {
				t.Errorf("%s is not drawn on white", f.Name)
			}
			f.Name += picture.Bounds().Size().String()
		}
		got = append(got, f.Name)
	}
	if want := "wide.png(320,80) thin.png(1,320) tiny.png(8,6) huge.png torn.png changed.png lost.png a.pdf"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
	if !strings.Contains(body, "thumbnails of 3 of 7 images") || page != renderPage(t, run.report(t)) {
		t.Error("the page does not say what it lacks, or differs from one time to the next")
	}
}

func TestThumbnailsKeepToTheirRoom(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	files := make([]tasks.File, 30)
	for i := range files {
		files[i] = savedFile(t, "noise.png", "image/png", pngOf(t, 320, 320, func(int, int) color.Color { return color.Gray{uint8(255 * r.IntN(2))} }))
	}
	a := thumbnailer{bytes: thumbnailRoom - 200_000, tried: map[string]bool{}}
	g := &grid{room: pageLimit, thumbnailer: a, data: gridData{Images: map[string]string{}}}
	g.addThumbnails(files)
	if size := len(scriptJSON(g.data)); size < 100_000 || size > 201_000 || pageLimit-g.room < size || len(g.data.Images) == len(files) {
		t.Errorf("%d thumbnails take %d bytes, and %d were counted", len(g.data.Images), size, pageLimit-g.room)
	}
}

// labelledPageRun is answered with so many labels, and a wrong reply gives one of the next three.
func labelledPageRun(labels ...string) pageRun {
	p := pageRun{arms: []string{"none", "high"}, tasks: 4 * len(labels), repeats: 3}
	p.editSettings = func(s *ledger.Settings) { s.Labels = labels }
	p.editTask = func(i int, t *tasks.Task) { t.Answer = []string{labels[i%len(labels)]} }
	p.editAttempt = func(_ int, a *runner.Attempt) { a.Label = labels[(a.Block/3+a.Repeat)%len(labels)] }
	return p
}

func intents(n int) (labels []string) {
	for i := range n {
		labels = append(labels, fmt.Sprint([]string{"card_arrival_", "balance_not_updated_after_cheque_or_cash_deposit_"}[i%2], i))
	}
	return labels
}

// judgedPageRun has a prompt in each arm. Its first task has files and no truth, and its second is answered with calls.
func judgedPageRun(files ...tasks.File) pageRun {
	p := pageScored("ww cw", "wc cc", "cx cc")
	p.arms, p.metric = []string{"short", "careful"}, analysis.Score
	p.editSettings = func(s *ledger.Settings) {
		s.Judge = &ledger.Judge{Arm: runner.Arm{Model: "big"}, Rubric: "It is polite."}
		for i := range s.Arms {
			s.Arms[i].Template = tasks.Prompt{{Role: "user", Content: "Be " + p.arms[i] + ".\n{{question}}"}}
			s.Arms[i].Schema = []byte(`{"type":"object","properties":{"total":{"type":"number"},"date":{"type":"string"}}}`)
		}
	}
	p.editTask = func(i int, t *tasks.Task) {
		if i == 0 {
			t.Answer, t.Files, t.Rubric = nil, files, "It names the pattern."
		} else {
			t.Tools = []tasks.Tool{{Name: "weather"}, {Name: "time"}}
		}
	}
	p.editAttempt = func(_ int, a *runner.Attempt) {
		a.Fields = map[string]bool{"total": a.Outcome == runner.Correct, "date": a.Outcome != runner.CutOff}
		if a.Outcome == runner.Wrong {
			a.Score = new(0.5)
		}
		if a.Task == "task_1" {
			a.Reply, a.Rounds = "", []runner.ToolRound{{Calls: []runner.ToolCall{{Name: "weather", Arguments: `{"city":"Oslo"}`}}}}
		}
	}
	return p
}

func browseJudged(b browser) {
	b.open(judgedPageRun(savedFile(b.t, "checks.png", "image/png", pngOf(b.t, 1600, 400, checks)), tasks.File{Name: "a.pdf", Type: "application/pdf"}))
	b.want("all('h1')[0].textContent.includes('as judged')", "true")
	b.wantTexts("#difference h2, #trade h2", "Mean score against cost", "Difference in mean score")
	b.wantTexts("#grid tbody tr:first-child td small", "0/2 · 0.50", "1/2 · 0.75 helped")
	b.want("all('#details pre').map((e) => e.textContent.slice(0, 14))", `user: Be short,{"type":"objec,user: Be caref`)
	b.click(gridIDs)
	b.wantTexts("#task-body > .card dt", "question", "files", "rubric", "tags", "correct")
	b.wantTexts(".files figcaption", "checks.png", "a.pdf")
	b.want("all('.files img').map((e) => e.naturalWidth)", "320")
	b.wantTexts("#repeat-1 article:first-child dt", "extracted", "wrong in", "reason")
	b.click("#task-on")
	b.wantTexts("#task-body > .card dd:nth-of-type(2n):not(:last-child)", "weather, time", "It is polite.")
	b.wantTexts("#repeat-1 article:first-child > :is(p:first-of-type, pre, details)", "1 tool call, never run:", `weather {"city":"Oslo"}`)
}

func browseMatrix(b browser) {
	run := labelledPageRun(pageMarkupText, "b", "c", "d")
	run.tasks, run.outcome = 2, pageScored("cwx ccc", "www cww").outcome
	b.open(run)
	b.wantTexts(".matrices > :first-child bdi", plain.Abridge(pageMarkupText, 100), "b", "c", "d")
	b.want("all('.matrices > :first-child tbody tr').map((row) => [...row.cells].slice(1).map((e) => e.textContent || '.').join(''))", "1.1..1,1.11..,......,......")
	b.want("[typeof ran, all('img').length]", "undefined,0")
	b.open(labelledPageRun(intents(77)...))
	b.want("all('.matrices tbody tr').length + all('#confusion figcaption')[0].textContent.match(/ 16 of 77 /)", "32 16 of 77 ")
}
