// The view of one task.

const REPEATS_AT_ONCE = 10;
const MOST_HIGHLIGHTS = 500;

const hasMatch = (...texts) => query() !== "" && haystack(texts).includes(query());

// withEnds shows the start and the end of a long text, and offers its middle. A reply ends in its answer.
function withEnds(text) {
  const head = /^(?:.{0,80}\n?){6}/u.exec(text)[0];
  const tail = text.slice(-640).split("\n").slice(-8).join("\n").replace(/^[\udc00-\udfff]/, "");
  const middle = text.slice(head.length, -tail.length || undefined);
  if ((middle.length < 400 && middle.split("\n").length < 8) || hasMatch(text)) return text;
  const more = el("button", "middle", `Show the ${count([...middle].length, "character")} in between`);
  const box = el("span", "", head, more, tail);
  more.onclick = () => {
    box.replaceChildren(text);
    box.tabIndex = -1;
    box.focus({ preventScroll: true });
  };
  return box;
}

const quote = (className, text) => el("pre", className, withEnds(text));

function facts(...pairs) {
  return el("dl", "", pairs.filter(([, value]) => value).map(([term, value]) => [
    el("dt", "", term), el("dd", "", typeof value === "string" ? withEnds(value) : value),
  ]));
}

const noticeView = (arm, text, when) => [el("p", "quiet", `The ${noticeName(arm)}, ${when}:`), quote("caution", text)];

// A call with no name is a message that an agent sent to the model.
const callView = ({ name, arguments: sent, result: answer }) => [
  name || sent ? el("p", "call", withEnds(`${name} ${sent}`)) : el("p", "quiet", "The agent wrote:"), quote("", answer || "(no result)"),
];

// unbroken lets a line of facts break between them, and not between a number and its unit.
const unbroken = (line = "") => line.split(/(?<= ·) /).map((fact, i) => [i > 0 && " ", el("span", "", fact)]);

// turnView marks the turn that ended an attempt with no answer.
function turnView(turn, attempt, arm) {
  const { words, kind } = look(attempt.outcome);
  const ends = turn.last && kind === "unsubmitted";
  return [
    turn.side?.map((said) => el("p", "quiet", `A request outside the conversation: ${said}`)),
    isMade(turn, attempt) && el("div", ends ? "turn unsubmitted" : "turn",
      el("p", "", el("b", "", `Turn ${turn.number}${ends ? `: ${words}` : ""}`), " ", el("small", "facts", unbroken(turn.facts))),
      turn.failed?.map((error) => el("p", "quiet", `A try failed: ${error}`)),
      turn.text && quote("", turn.text),
      turn.calls?.map(callView),
      turn.notice && noticeView(arm, turn.notice, "added to that result")),
  ];
}

// isMade is false for a turn that an agent never came to, after a request outside the conversation.
const isMade = (turn, attempt) => turn.number <= attempt.turns.find((t) => t.last)?.number;

const answers = (list, kind) => list?.length && list.map((answer) => [el("span", `answer ${kind}`, withEnds(answer)), " "]);

function fileView({ name, image }) {
  const src = data.images?.[image];
  return el("figure", "", src && Object.assign(el("img"), { src, alt: "" }), el("figcaption", "", name));
}

function attemptCard(attempt, arm, truth) {
  const { words, kind, sign } = look(attempt.outcome);
  const { turns, reasoning, reply, calls } = attempt;
  const [, reason, output] = /^([^\n]*)\n?(.*)$/s.exec(attempt.reason?.trim() ?? ""); // a check's output follows the first line
  const folded = (summary, open, body) => Object.assign(el("details", "", el("summary", "", summary), body), { open });
  return el("article", "card",
    el("header", "", armName(arm), el("span", `label ${kind}`, `${sign} ${words}${attempt.uncounted ? ", not compared" : ""}`)),
    facts(
      ["extracted", attempt.extracted && answers([attempt.extracted], kind)],
      ["truth", kind === "wrong" && answers(truth, "neutral")],
      ["wrong in", attempt.wrong],
      ["reason", reason]),
    output && quote("output", output),
    attempt.facts && arm.notice && noticeView(arm, arm.notice, "in the system message"),
    turns && folded(count(turns.filter((turn) => isMade(turn, attempt)).length, "turn"), kind === "unsubmitted" || hasMatch(turns.map((turn) => turnTexts(turn, arm))),
      turns.map((turn) => turnView(turn, attempt, arm))),
    reasoning && folded("Reasoning", hasMatch(reasoning) || (!reply && !calls), quote("", reasoning)),
    reply ? quote("reply", reply) : attempt.facts && !calls && el("p", "quiet", "No reply text."),
    calls && [el("p", "quiet", `${count(calls.length, "tool call")}, never run:`), calls.map((call) => quote("call", call))],
    el("p", "quiet", attempt.facts));
}

// repeats lays out a task's blocks from one on, and offers the rest.
function repeats(task, from, atLeast = 0) {
  const { text, blocks = [] } = task;
  const to = Math.max(from + REPEATS_AT_ONCE, atLeast);
  const nodes = blocks.slice(from, to).map((block) => {
    const section = el("section", "", el("h3", "", `Round ${block.repeat}`),
      el("div", "sides", block.attempts.map((attempt, arm) => attemptCard(attempt, data.arms[arm], text.truth))));
    section.id = `repeat-${block.repeat}`;
    section.tabIndex = -1;
    return section;
  });
  if (to < blocks.length) {
    const more = el("button", "", `Show more (${count(blocks.length - to, "round")} left)`);
    more.onclick = () => {
      const next = repeats(task, to);
      more.replaceWith(...next);
      next[0].focus();
      highlight();
    };
    nodes.push(more);
  }
  return nodes;
}

// highlight colours what the search found.
function highlight() {
  const ranges = [];
  const pattern = new RegExp(view.search.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  const walker = document.createTreeWalker($("task-body"), NodeFilter.SHOW_TEXT);
  while (query() && walker.nextNode()) {
    const node = walker.currentNode;
    for (const { index, 0: text } of node.data.matchAll(pattern)) {
      if (ranges.length === MOST_HIGHLIGHTS) break;
      ranges.push(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + text.length }));
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges));
}

function drawTask(task, repeat) {
  const { id, row, text, blocks = [] } = task;
  $("task-id").textContent = text?.id ?? id;
  const about = el("section", "card", facts(
    ...(text?.history ?? []).map((message) => [message.role, message.content]),
    ["question", text?.question],
    ["files", text?.files && el("div", "files", text.files.map(fileView))],
    ["tools", text?.tools],
    ["truth", answers(text?.truth, "neutral")],
    ["rubric", text && (text.rubric ?? data.rubric)],
    ["grader", text?.grading],
    ["tags", row.tags?.join(", ")],
    ["correct", row.arms.map(result).map((words, i) => [i > 0 && "; ", `${data.arms[i].name} `, words.length ? words : "no result"])]));
  const held = blocks.reduce((n, block) => n + block.attempts.filter((a) => a.facts).length, 0);
  if (held < row.attempts) {
    about.append(el("p", "quiet", `This page holds the replies of ${held ? number(held) : "none"} of this task's ${count(row.attempts, "attempt")}. ` +
      "The CSV report has them all."));
  }
  $("task-body").replaceChildren(about, ...repeats(task, 0, blocks.findIndex((block) => block.repeat === repeat) + 1));
  $("task-back").disabled = task === matches[0];
  $("task-on").disabled = task === matches.at(-1);
  const opening = !$("task").open;
  if (opening) $("task").showModal();
  if (opening || document.activeElement.disabled || !$("task").contains(document.activeElement)) $("task-body").focus();
  $("task-body").scrollTop = repeat > 1 ? ($(`repeat-${repeat}`)?.offsetTop ?? 0) - 12 : 0;
  highlight();
}

