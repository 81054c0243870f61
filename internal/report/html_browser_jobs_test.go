package report

import (
	"fmt"
	"strings"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"worthit/runner"
	"worthit/tasks"
)

// wantView checks the address, the open task and the rows.
func (b browser) wantView(hash, open string, rows ...string) {
	b.t.Helper()
	b.want("location.hash", hash)
	b.wantTexts("dialog[open] h2", open)
	b.wantTexts(gridIDs, rows...)
}

func (b browser) back()    { b.t.Helper(); b.eval("history.back()") }
func (b browser) forward() { b.t.Helper(); b.eval("history.forward()") }

func (b browser) goTo(hash string) { b.t.Helper(); b.eval(fmt.Sprintf("location.hash = %q", hash)) }

func browseHistory(b browser) {
	b.open(browsedRun())
	b.click("[data-filter=helped]")
	b.click(gridIDs)
	b.press(kb.ArrowRight)
	b.wantView("#show=helped&task=task_4", "task_4", "task_0", "task_4")
	b.back()
	b.wantView("#show=helped", "", "task_0", "task_4")
	b.want("document.activeElement.textContent", "task_4")
	b.back()
	b.wantView("", "", "task_0", "task_1", "task_2", "task_3", "task_4")
	b.forward()
	b.wantView("#show=helped", "", "task_0", "task_4")
	b.forward()
	b.wantView("#show=helped&task=task_4", "task_4", "task_0", "task_4")

	// Closing is the same step as Back, even with a double click, and all of a search is one step.
	b.eval("[1, 2].map(() => all('#task-close')[0].click())")
	b.wantView("#show=helped", "", "task_0", "task_4")
	b.press(toSearch + "twice 4")
	b.wantView("#show=helped&search=twice+4", "", "task_4")
	b.back()
	b.wantView("#show=helped", "", "task_0", "task_4")
	b.want("all('#search')[0].value", "")

	b.click(`.top a[href="#details"]`)
	b.wantView("#details&show=helped", "", "task_0", "task_4")
	b.click(gridIDs)
	b.wantView("#show=helped&task=task_0", "task_0", "task_0", "task_4")
	b.back()
	b.wantView("#details&show=helped", "", "task_0", "task_4")
}

func browseLinks(b browser) {
	b.open(browsedRun())
	b.goTo("#show=missed&tag=even&search=twice&task=task_2")
	b.followOwnLink()
	b.wantView("#show=missed&tag=even&search=twice&task=task_2", "task_2", "task_0", "task_2", "task_4")
	b.want("all('#tag, #search').map((e) => e.value)", "even,twice")
	b.press(kb.Escape) // which must not leave the page
	b.wantView("#show=missed&tag=even&search=twice", "", "task_0", "task_2", "task_4")

	b.goTo("#show=hurt&task=task_3")
	b.wantView("#task=task_3", "task_3", "task_0", "task_1", "task_2", "task_3", "task_4")
	b.goTo("#pictures")
	b.wantTexts("dialog[open] h2")

	b.goTo("#task=<b>gone&tag=rare&page=99")
	b.wantTexts("#not-found:not([hidden])", "This page has no tag “rare”. This page has no task “<b>gone”.")
	b.want("all('#not-found').map((e) => e.getBoundingClientRect()).map((r) => r.top >= 0 && r.bottom < innerHeight)", "true")
	b.click("[data-filter=hurt]")
	b.wantTexts("#not-found:not([hidden])")
}

func browseOneArm(b browser) {
	run := pageScored("c w c", "w c w", "w w c")
	run.arms = []string{"none", "low", "high"}
	b.open(run)
	b.click("[data-filter=helped]")
	b.wantTexts(gridIDs, "task_1", "task_2")
	b.do(chromedp.Focus(chromedp.CSS("#arm")))
	b.press(kb.ArrowDown)
	b.wantTexts("#count", "No task matches. Other arms are compared with none; choose one of those.")
	b.press(kb.ArrowDown)
	b.wantView("#show=helped&arm=low", "", "task_1")
	b.wantTexts("#filters small", "3", "1", "1", "0", "2", "2")
	b.press(kb.ArrowDown)
	b.wantTexts(gridIDs, "task_2")
	b.wantTexts("#filters small", "3", "1", "0", "0", "1", "1")
}

// browseNewTasks has a gate that fails on tasks which the baseline lacks.
func browseNewTasks(b browser) {
	b.open(pageRun{
		arms: []string{"high"}, tasks: 11, newTasks: 3, repeats: 3, baseline: true, rules: []string{"accuracy=90"},
		outcome: func(task, _, _ int) runner.Outcome {
			return map[bool]runner.Outcome{true: runner.Correct, false: runner.Wrong}[task < 8]
		},
	})
	b.wantTexts(".whole", "72.7% (24/33) in the whole run of 11 tasks")
	b.want("all('#coverage')[0].textContent.includes('8 of 11 tasks')", "true")
	b.wantTexts("[data-filter=missed] small", "3")
	b.click("#gate-links a")
	b.wantView("#show=missed&arm=high", "", "task_8", "task_9", "task_10")
	b.wantTexts("#grid tbody tr:first-child td", "not run", "✕✕✕0/3 not compared")
	b.want("all('#count')[0].getBoundingClientRect().bottom < innerHeight", "true")
	b.click("#gate-links a") // again, at the same address
	b.want("all('#count')[0].getBoundingClientRect().bottom < innerHeight", "true")
}

// browseAlikeTasks has ids and questions that differ only after a long opening.
func browseAlikeTasks(b browser) {
	id := "evals/finance/" + strings.Repeat("quarterly_", 7) + "case_"
	run := pageScored("c c", "c c", "c c", "c c")
	run.editTask = func(i int, t *tasks.Task) {
		t.ID, t.Question = fmt.Sprint(id, i), []string{"You are a careful clerk at a bank. Read this and sort it. Ticket: ", "Put these words into French, please, with care: "}[i/2]+
			[]string{"lost card", "new address"}[i%2]
	}
	b.do(chromedp.EmulateViewport(360, 740))
	defer b.do(chromedp.EmulateViewport(1280, 800))
	b.open(run)
	b.wantTexts("#grid th small", "… it. Ticket: lost card", "… it. Ticket: new address", "… with care: lost card", "… with care: new address")
	b.wantTexts(gridIDs+" > :last-child", "rly_case_0", "rly_case_1", "rly_case_2", "rly_case_3")
	b.want("all('"+gridIDs+"').every(({children: [start, end]}) => start.clientWidth > 100 && end.getBoundingClientRect().right < 360)", "true")
	b.click(gridIDs)
	b.wantTexts("#task-id", id+"0")
	b.want("all('#task-id').map((e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight + 2)", "true")
}

func browseTurns(b browser) {
	b.open(noticedPageRun(runner.Nudge))
	for _, words := range []string{"wrap+up", "nudge"} {
		b.goTo("#search=" + words)
		b.wantView("#search="+words, "", "task_0")
	}
	b.click(gridIDs)
	b.wantTexts("details[open] .turn > :first-child",
		"Turn 1 50 tokens in, 320 out · 400 allowed · 30 ms", "Turn 2: cut off 390 tokens in, 80 out (80 reasoning) · 80 allowed · 10 ms")
	b.wantTexts(".turn pre.caution", "Wrap up.")
	b.want("CSS.highlights.get('found').size", "2")

	b.open(noticedPageRun(runner.Upfront))
	b.goTo("#search=have+400&task=task_1")
	b.wantView("#search=have+400&task=task_1", "task_1", "task_0", "task_1")
	b.wantTexts("article:last-child pre.caution", "You have 400 tokens.")
	b.wantTexts("article:first-child pre.caution")
}

func browseLongReply(b browser) {
	run := pageScored("c c")
	replies := []string{strings.Repeat("A step.\n", 200) + "Answer: 0", strings.Repeat("😀 word ", 900) + "Answer: 0"}
	run.editAttempt = func(arm int, a *runner.Attempt) { a.Reply = replies[arm] }
	b.open(run)
	b.click(gridIDs)
	b.want("all('.reply').map((e) => e.innerText.endsWith('Answer: 0') && e.scrollHeight <= e.clientHeight && e.clientHeight < 500)", "true,true")
	b.click(".middle")
	b.click(".middle")
	b.wantTexts(".reply", replies...)
}

func browsePrint(b browser) {
	b.open(pageRun{arms: []string{"none", "high"}, tasks: 120, repeats: 1})
	b.goTo("#tag=even")
	b.wantTexts("#count", "1 to 50 of 60 tasks")
	b.eval("addEventListener('beforeprint', () => (window.printed = [all('" + gridIDs + "').length, all('#shown')[0].textContent]))")
	if _, err := chromedp.Call(b.ctx, cdppage.PrintToPDF, cdppage.PrintToPDFParams{}); err != nil {
		b.t.Fatal(err)
	}
	b.want("window.printed", "60,Filtered by: tag even. ")
	b.wantTexts("#count", "1 to 50 of 60 tasks")
}

// browseFrontier measures the labels as they are drawn: none may touch another or a dot, or leave the picture.
func browseFrontier(b browser) {
	const clashes = `((labels, dots, card) => [labels.length, ...labels.filter((e) => {
		const a = e.getBoundingClientRect();
		return a.left < card.left || a.right > card.right || [...labels, ...dots].some((other) => {
			const b = other.getBoundingClientRect();
			return other !== e && a.left < b.right && b.left < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
		});
	}).map((e) => e.textContent)])(all('.point').filter((e) => e.getBoundingClientRect().width > 0), all('.plot circle'), all('#trade')[0].getBoundingClientRect())`
	defer b.do(chromedp.EmulateViewport(1280, 800))
	for _, run := range []pageRun{ninePageRun(), crowdedPageRun(), pageShapes()["names"]} {
		b.open(run)
		for _, width := range []int64{320, 600, 1280} {
			b.do(chromedp.EmulateViewport(width, 800))
			b.want("all('#choice .scroll').filter((e) => innerWidth > 1000 && e.scrollWidth > e.clientWidth).length", "0")
			b.want(fmt.Sprintf("'%d px: ' + %s", width, clashes), fmt.Sprintf("%d px: %d", width, len(run.arms)))
		}
	}
}

func browseFailedCheck(b browser) {
	run := pageScored("c w")
	run.editAttempt = func(_ int, a *runner.Attempt) {
		if a.Outcome == runner.Wrong {
			a.Reason = "the check failed (exit status 1):\nFAIL: test_pages\n    assert <b>1</b> == 2\n"
		}
	}
	b.open(run)
	b.click(gridIDs)
	b.want("all('dialog pre.output').map((e) => e.innerText)", "FAIL: test_pages\n    assert <b>1</b> == 2")
	b.want("all('dialog dd').some((e) => e.textContent === 'the check failed (exit status 1):')", "true")
}
