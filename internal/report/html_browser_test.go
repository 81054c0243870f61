package report

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"worthit/internal/testkit/realserver"
	"worthit/runner"
)

// A browser is a tab of headless Chromium, in which no host name resolves.
type browser struct {
	t    testing.TB
	ctx  context.Context
	seen *browserLog
}

// A browserLog holds every console message, exception and request.
type browserLog struct {
	mu     sync.Mutex
	events []string
}

func (l *browserLog) add(event any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		l.events = append(l.events, fmt.Sprintf("exception: %+v", e.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		l.events = append(l.events, fmt.Sprint("console: ", e.Type))
	case *log.EventEntryAdded:
		if e.Entry.Level != log.EntryLevelVerbose { // which is advice on speed
			l.events = append(l.events, "log: "+e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		page := strings.HasPrefix(e.Request.URL, "file:") && strings.HasSuffix(e.Request.URL, "/report.html")
		if !page && !strings.HasPrefix(e.Request.URL, "data:image/") {
			l.events = append(l.events, "request: "+e.Request.URL)
		}
	}
}

func (l *browserLog) take() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	events := l.events
	l.events = nil
	return events
}

func newBrowser(t testing.TB) browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(realserver.Need(t, "chromium")), chromedp.DisableGPU,
		chromedp.NoSandbox, // which root cannot have; it opens only the test's own files
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b := browser{t: t, seen: &browserLog{}}
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(b.seen.add))
	t.Cleanup(cancel)
	b.do(chromedp.EmulateViewport(1280, 800))
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func pageAddress(t testing.TB, page string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func (b browser) open(run pageRun) {
	b.t.Helper()
	b.do(chromedp.Navigate(pageAddress(b.t, renderPage(b.t, run.report(b.t)))))
}

// followOwnLink opens the present address afresh, as someone who was sent it would.
func (b browser) followOwnLink() {
	b.t.Helper()
	address := b.eval("location.href")
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

func (b browser) click(selector string) { b.t.Helper(); b.do(chromedp.Click(chromedp.CSS(selector))) }
func (b browser) press(keys string)     { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }

// eval is the value of an expression as a string. It may use all(selector).
func (b browser) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](
		"(async () => { const all = (s) => [...document.querySelectorAll(s)]; return String(await ("+expression+")) })()", chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// want waits for an expression to have a value, since some events come late.
func (b browser) want(expression, want string) {
	b.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if got := b.eval(expression); got == want {
			return
		} else if time.Now().After(deadline) {
			b.t.Fatalf("%s is %q, want %q", expression, got, want)
		}
	}
}

func (b browser) wantTexts(selector string, want ...string) {
	b.t.Helper()
	b.want(fmt.Sprintf("all(%q).map((e) => e.textContent).join('|')", selector), strings.Join(want, "|"))
}

func (b browser) emulate(media, scheme string) {
	b.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	if _, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media, Features: features}); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) allowScripts(allow bool) {
	b.t.Helper()
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !allow}); err != nil {
		b.t.Fatal(err)
	}
}

func TestPageInChromium(t *testing.T) {
	b := newBrowser(t)
	for _, test := range []struct {
		name string
		run  func(browser)
	}{
		{"filters", browseFilters}, {"task", browseTask}, {"keyboard", browseByKeyboard}, {"repeats", browseRepeats},
		{"phone", browseOnPhone}, {"colours", browseColours}, {"no script", browseWithoutScript},
		{"hostile text", browseHostileText}, {"policy", browsePolicy}, {"large", browseLarge},
		{"history", browseHistory}, {"links", browseLinks}, {"one arm", browseOneArm}, {"new tasks", browseNewTasks},
		{"alike", browseAlikeTasks}, {"turns", browseTurns}, {"long reply", browseLongReply}, {"print", browsePrint},
		{"frontier", browseFrontier}, {"judged", browseJudged}, {"matrix", browseMatrix}, {"failed check", browseFailedCheck},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.run(browser{t, b.ctx, b.seen})
			if events := b.seen.take(); events != nil {
				t.Errorf("the page should log and request nothing:\n%s", strings.Join(events, "\n"))
			}
		})
	}
}

const (
	gridIDs = "#grid tbody button"
	// toSearch is the shortcut. chromedp types the slash even though the page
	// cancelled its key, so it is erased.
	toSearch = "/" + kb.Backspace
)

func browsedRun() pageRun {
	run := pageScored("ww cc", "cc cx", "ww ww", "cc cc", "wx cw")
	run.editAttempt = func(arm int, a *runner.Attempt) {
		if a.Task == "task_0" && arm == 1 && a.Repeat == 1 {
			a.Rounds = []runner.ToolRound{{Calls: []runner.ToolCall{{Name: "read", Arguments: "{}", Result: "A Needle"}}, Notice: "Wrap up."}}
		}
	}
	return run
}

func browseFilters(b browser) {
	b.open(browsedRun())
	b.wantTexts("#filters small", "5", "2", "1", "2", "4", "1")
	b.wantTexts("#grid tbody tr:last-child td", "✕!0/2", "✓✕1/2 helped")
	for filter, want := range map[string][]string{
		"helped": {"task_0", "task_4"}, "hurt": {"task_1"}, "unsubmitted": {"task_1", "task_4"}, "never": {"task_2"},
	} {
		b.click("[data-filter=" + filter + "]")
		b.wantTexts(gridIDs, want...)
		b.want("all('[aria-pressed=true]').map((e) => e.dataset.filter)", filter)
	}
	b.click("[data-filter=missed]")
	b.do(chromedp.Focus(chromedp.CSS("#tag")))
	b.press(kb.ArrowDown)
	b.wantTexts(gridIDs, "task_0", "task_2", "task_4")
	b.press(toSearch + "TWICE 2")
	b.wantTexts(gridIDs, "task_2")
	b.wantTexts("#count", "1 of 5 tasks")
	b.press("x")
	b.wantTexts("#count", "No task matches.")
	b.press(strings.Repeat(kb.Backspace, 8) + "needle")
	b.wantTexts(gridIDs, "task_0")
}

func browseTask(b browser) {
	b.open(browsedRun())
	b.click(gridIDs)
	b.wantTexts("dialog[open] h2", "task_0")
	b.wantTexts("#task-body > .card dd", "What is twice 0?", "0 ", "even", "none 0/2; high 2/2 helped")
	b.wantTexts("#repeat-1 header > *", "none", "✕ wrong", "high", "✓ correct")
	b.wantTexts("#repeat-1 dd", "guess0 ", "0 ", "by the script", "guess1 ", "by the script")
	b.wantTexts(".reply", "reply 0.", "reply 1.", "reply 2.", "reply 3.")
	b.want("(([a, b]) => a.top === b.top && a.right < b.left)(all('#repeat-1 article').map((e) => e.getBoundingClientRect()))", "true")
	b.click("summary")
	b.wantTexts("details[open] :is(summary, b, .call, pre)", "1 turn", "Turn 1", "read {}", "A Needle", "Wrap up.")
	b.click("#task-on")
	b.want("location.hash", "#task=task_1")
	b.followOwnLink()
	b.wantTexts("dialog[open] h2", "task_1")
	b.click("#task-close")
	b.want("[all('dialog[open]').length, location.hash]", "0,")
}

func browseByKeyboard(b browser) {
	const focused = "document.activeElement.textContent"
	b.open(browsedRun())
	b.press(strings.Repeat(kb.Tab, 5))
	b.want(focused, "Helped2")
	b.press(kb.Enter + toSearch + kb.Tab)
	b.want(focused, "task_0")
	b.want("getComputedStyle(document.activeElement).outlineStyle", "solid")
	b.press(kb.ArrowDown + kb.ArrowDown + kb.Enter)
	b.wantTexts("dialog[open] h2", "task_4")
	b.press(kb.ArrowRight + kb.ArrowLeft)
	b.wantTexts("dialog[open] h2", "task_0")
	b.press(kb.Tab + kb.Enter)
	b.wantTexts("details[open] summary", "1 turn")
	b.press(kb.Escape)
	b.want(focused, "task_0")
}

func browseRepeats(b browser) {
	b.open(pageShapes()["repeats"])
	b.click(gridIDs)
	b.want("all('.sides').length", "10")
	b.click("#task-body > button")
	b.want("[all('.sides').length, document.activeElement.id]", "20,repeat-11")
	b.press(kb.Escape)
	b.want("location.hash", "")
	b.click(`#grid [data-repeat="33"]`)
	b.want("all('#repeat-33').map((e) => e.getBoundingClientRect()).map((r) => r.top > 0 && r.top < innerHeight)", "true")
}

func browseOnPhone(b browser) {
	// Only a table may scroll sideways, within its own box.
	const overflowing = `all('body *').filter((e) => !e.parentElement.closest('.scroll, .patterns')).filter((e) => {
		const r = e.getBoundingClientRect();
		return r.left < 0 || r.right > document.documentElement.clientWidth;
	}).map((e) => e.outerHTML.slice(0, 80)).concat(all('html, #task-body, #choice .scroll').filter((e) => e.scrollWidth > e.clientWidth))`
	const small = `all('button, select, input, summary, a').filter((e) => e.checkVisibility())
		.filter((e) => Math.min(e.offsetWidth, e.offsetHeight) < 44).map((e) => e.outerHTML.slice(0, 80))`
	b.do(chromedp.EmulateViewport(360, 740))
	defer b.do(chromedp.EmulateViewport(1280, 800))
	for shape, run := range pageShapes() {
		b.open(run)
		b.want("'"+shape+": ' + "+overflowing, shape+": ")
		b.want("(all('"+gridIDs+"')[0].click(), all('dialog[open] article').length > 0)", "true")
		b.want("'"+shape+", open: ' + "+overflowing, shape+", open: ")
		b.want("'"+shape+", small: ' + "+small, shape+", small: ")
	}
}

// browseColours wants the contrast that WCAG AA asks for, of all text against
// what is behind it.
func browseColours(b browser) {
	const luminance = `((colour) => colour.match(/[\d.]+/g).slice(0, 3).map((c) => colour.startsWith('rgb') ? c / 255 : +c)
		.reduce((sum, c, i) => sum + [0.2126, 0.7152, 0.0722][i] * (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4), 0))`
	const faint = `all('body *').filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.data?.trim())).filter((e) => {
		let back = e;
		while (getComputedStyle(back).backgroundColor === 'rgba(0, 0, 0, 0)') back = back.parentElement;
		const [a, b] = [getComputedStyle(e)[e.ownerSVGElement ? 'fill' : 'color'], getComputedStyle(back).backgroundColor].map(` + luminance + `);
		return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05) < 4.5;
	}).map((e) => e.outerHTML.slice(0, 80))`
	defer b.emulate("", "light")
	run := pageShapes()["nine"]
	run.rules = pageShapes()["plain"].rules
	b.open(run)
	b.click(gridIDs)
	for _, c := range []struct{ media, scheme, dark string }{{"screen", "light", "false"}, {"screen", "dark", "true"}, {"print", "dark", "false"}} {
		b.emulate(c.media, c.scheme)
		b.want(luminance+"(getComputedStyle(document.body).backgroundColor) < 0.1", c.dark)
		b.want(faint, "")
	}
	b.want("all('.controls, dialog, #grid').map((e) => e.checkVisibility())", "false,true,false")
	b.open(labelledPageRun(intents(5)...))
	for _, scheme := range []string{"light", "dark"} {
		b.emulate("screen", scheme)
		b.want("all('#confusion .shade4').length > 0", "true")
		b.want(faint, "")
	}
}

func browseWithoutScript(b browser) {
	b.allowScripts(false)
	defer b.allowScripts(true)
	run := pageShapes()["budget"]
	b.open(run)
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	if err != nil {
		b.t.Fatal(err)
	}
	for _, want := range []string{Lead(run.report(b.t).Summary)[0].Headline, "Difference in accuracy", "nudge at 300", "ceiling at 400", "need JavaScript", "task_7"} {
		if !strings.Contains(text, want) {
			b.t.Errorf("the page does not show %q", want)
		}
	}
	if strings.Contains(text, "Never correct") {
		b.t.Error("the page shows filters that cannot work")
	}
}

func browseHostileText(b browser) {
	const x = pageMarkupText
	b.open(hostilePageRun())
	b.wantTexts(gridIDs, x, "__proto__", "a&task=b#c %")
	b.wantTexts("#tag option", "Any tag", x+" (3)", "constructor (3)")
	b.click(gridIDs)
	b.wantTexts("#task-id", x)
	b.wantTexts("#repeat-1 article:first-child :is(dd, pre, .call)",
		x+" ", x+" "+x+" ", x, x, x+" "+x, x, x, x, x+"\n\t"+`\x1b[2J\u202e\x00`+"\ufffd")
	b.press(kb.ArrowRight + kb.ArrowRight)
	b.followOwnLink()
	b.wantTexts("dialog[open] h2", "a&task=b#c %")
	b.want("[typeof ran, all('img, main b:not(.number), dialog b:not(.turn b)').length, document.scripts.length]", "undefined,0,2")
}

// browsePolicy puts markup into a page on purpose. The policy must stop it, and
// the log that the other tests rely on must show that.
func browsePolicy(b browser) {
	page := renderPage(b.t, browsedRun().report(b.t))
	b.do(chromedp.Navigate(pageAddress(b.t, strings.Replace(page, "<main>", `<main><script>ran=1</script><img src="missing.png">`, 1))))
	b.want("[typeof ran, all('"+gridIDs+"').length]", "undefined,5")
	events := b.seen.take()
	for _, want := range []string{"script-src", "img-src", "request: "} {
		if !slices.ContainsFunc(events, func(e string) bool { return strings.Contains(e, want) }) {
			b.t.Errorf("nothing in the log has %q: %q", want, events)
		}
	}
}

func browseLarge(b browser) {
	page := renderPage(b.t, largePageRun(50_000, 1, "word ").report(b.t))
	if len(page) >= 10_000_000 {
		b.t.Errorf("the page has %d bytes", len(page))
	}
	b.do(chromedp.Navigate(pageAddress(b.t, page)))
	b.wantTexts("#count", "1 to 50 of 50,000 tasks")
	b.want("/replies of [\\d,]+ of 100,000 attempts/.test(all('#left-out')[0].innerText)", "true")
	b.want("all('*').length < 3000", "true") // which is what keeps it quick
	b.click("#page-on")
	b.wantTexts("#count", "51 to 100 of 50,000 tasks")
	b.press(kb.Enter)
	b.want("all('dialog[open] .reply').length", "2")
	b.press(kb.Escape)
	b.want("location.hash", "#page=2")
	b.press(toSearch + "task_49999")
	b.wantTexts(gridIDs, "task_49999")
	b.click(gridIDs)
	b.wantTexts("#task-body .quiet", "This page holds the replies of none of this task's 2 attempts. The CSV report has them all.")
}

// BenchmarkPage times the writing of large pages, and then Chromium on them.
// Each of the browser's times runs to the end of the next frame.
func BenchmarkPage(b *testing.B) {
	const frame = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
	timed := func(script string) string {
		return "(async (start) => { " + script + "; " + frame + "; return performance.now() - start })(performance.now())"
	}
	for _, c := range []struct {
		name string
		run  pageRun
	}{
		{"50000x2x1", largePageRun(50_000, 1, "word ")},
		{"50x2x1000", largePageRun(50, 1000, "word ")},
		{"50000x2x1-escaped", largePageRun(50_000, 1, "<&\x01\"")},
		{"500000x2x1", largePageRun(500_000, 1, "word ")},
	} {
		b.Run(c.name, func(b *testing.B) {
			r, page := c.run.report(b), ""
			for b.Loop() {
				page = renderPage(b, r)
			}
			if len(page) >= 10_000_000 {
				b.Errorf("the page has %d bytes", len(page))
			}
			_, data := splitPage(b, page)
			b.ReportMetric(float64(len(page))/1e6, "MB")
			b.ReportMetric(float64(len(data.IDs)), "rows")
			b.ReportMetric(float64(2*len(data.Blocks)), "replies")
			tab := newBrowser(b)
			tab.do(chromedp.Navigate(pageAddress(b, page)))
			for _, step := range [][2]string{
				{"load-ms", timed("start = 0")},
				{"search-ms", timed("const box = all('#search')[0]; box.value = 'twice'; box.oninput()")},
				{"open-ms", timed("all('" + gridIDs + "')[0].click()")},
			} {
				var ms float64
				if _, err := fmt.Sscan(tab.eval(step[1]), &ms); err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(ms, step[0])
			}
		})
	}
}
