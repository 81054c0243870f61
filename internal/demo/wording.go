package demo

// A wording holds the model's sentences in one language. None has a number in
// it, which a grader could take for the answer.
type wording struct {
	prefix string

	thoughts, steps, findings []string // reasoning: on a question, before a tool call, before answering from results

	quick, considered, found, hurried []string // what leads up to an answer

	givingUp, notFound, unknown, noCall string

	essay string // opens a reply in prose

	workDone, workLeft string // end the work for an agent
}

func (w *wording) leads(thought bool) []string {
	if thought {
		return w.considered
	}
	return w.quick
}

var english = &wording{
	prefix: "Answer:",
	thoughts: []string{
		"Let me set out what is given, work through it in order, and then check the result.",
		"A quick guess could be off here, so I will take it a step at a time.",
		"First, what exactly is being asked? Then the working, and a check against the wording.",
	},
	steps: []string{
		"I need to see that before I can go on.",
		"The answer is not in hand yet, so on to the next call.",
		"Let me follow that up.",
	},
	findings: []string{
		"Time to see what the results say.",
		"Let me match the question against what came back.",
	},
	quick: []string{
		"This follows directly from the question.",
		"Going by the details given, this is the result.",
		"At a glance, here is what I get.",
		"I worked this out in my head.",
		"Reading the question as it stands, I arrive at the following.",
	},
	considered: []string{
		"I went through it step by step and checked the result against the question.",
		"I set out what is given and worked through each part in turn.",
		"Working it through again by another route gave the same result.",
		"After going over the details carefully, this is where I end up.",
		"I checked each step before settling on this.",
	},
	found: []string{
		"The last result has what was asked for.",
		"I took this from what the tools returned.",
		"The output states it directly.",
	},
	hurried: []string{
		"I am short of tokens, so this is my best guess.",
		"I did not get to the end, but here is what seems likeliest.",
	},
	givingUp: "I cannot work this out reliably.",
	notFound: "What the tools returned does not say.",
	unknown:  "none of these",
	noCall:   "I can reply to this without a tool.",
	essay:    "This is a simulated reply.",
	workDone: "I made the change. This is a simulated reply.",
	workLeft: "I could not finish the work. This is a simulated reply.",
}

var chinese = &wording{
	prefix: "答案：",
	thoughts: []string{
		"先把已知条件列出来，按顺序推算，最后再核对结果。",
		"直接猜容易出错，还是逐步来算。",
		"先弄清题目问的是什么，再推算并对照题意检查。",
	},
	steps:    []string{"要先看到这项内容才能继续。", "还没有找到答案，接着查。"},
	findings: []string{"现在看看返回的结果。", "把问题和返回的内容对照起来看。"},
	quick: []string{
		"根据题意可以直接得出结果。",
		"按题目给出的信息，结果如下。",
		"粗略看来，结果是这样的。",
		"我心算了这道题。",
	},
	considered: []string{
		"我逐步推算，并对照题目核对了结果。",
		"列出已知条件后，我依次处理了每个部分。",
		"换个方法重新推算，结果相同。",
		"仔细检查各个细节之后，结论如下。",
	},
	found:    []string{"最后返回的结果里有所需的信息。", "这是从工具返回的内容中找到的。"},
	hurried:  []string{"剩余的额度不多了，只能给出最可能的结果。", "还没有查完，先给出我的猜测。"},
	givingUp: "我无法可靠地得出结果。",
	notFound: "工具返回的内容里没有这项信息。",
	unknown:  "以上都不是",
	noCall:   "这个问题不需要调用工具。",
	essay:    "这是模拟的回复。",
	workDone: "修改已完成。这是模拟的回复。",
	workLeft: "我没能完成这项工作。这是模拟的回复。",
}
