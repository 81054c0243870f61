"use strict";
// The run's tasks, from gridData in html_grid.go. The page joins this file and the other scripts into one.
// Text enters the document only as text nodes; the page's policy refuses markup.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const number = (n) => n.toLocaleString("en-US");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

// el makes an element. Empty children are skipped, so that `x && el(...)` works.
function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const tasks = (data.ids ?? []).map((id, i) => ({ id, row: data.rows[data.rowOf[i]] }));
for (const text of data.tasks ?? []) Object.assign(tasks[text.task], { text, blocks: [] });
for (const block of data.blocks ?? []) tasks[block.task].blocks.push(block);
const readable = tasks.filter((t) => t.text);
const readableFirst = readable.concat(tasks.filter((t) => !t.text));

function look(outcome) {
  const words = data.outcomes[outcome];
  const [kind, sign] = {
    correct: ["correct", "✓"], wrong: ["wrong", "✕"], ungraded: ["neutral", "?"], "not run": ["neutral", "·"], "not run: arm dropped": ["neutral", "–"],
  }[words] ?? ["unsubmitted", "!"];
  return { words, kind, sign };
}

const armName = (arm) => el("span", `name ${arm.colour}`, arm.name);

// result is an arm's count of correct answers to a task, and whether it helped or hurt.
function result({ correct, others, flag }) {
  return [
    correct && el("span", "", correct),
    flag && [" ", el("span", `flag ${/^(hurt|did worse)/.test(flag) ? "bad" : "good"}`, flag)],
    others && [correct && ", ", el("span", "", `${others} not compared`)],
  ].filter(Boolean);
}

// Search

const haystack = (...texts) => texts.flat(Infinity).join("\n").toLowerCase();

const noticeName = (arm) => `${arm.mode ?? ""} notice`.trim();

function turnTexts({ text, calls, notice, failed, side }, arm) {
  return [text, calls?.map((call) => [call.name, call.arguments, call.result]), notice && [noticeName(arm), notice], failed, side];
}

function attemptTexts(a, i) {
  const arm = data.arms[i];
  return [
    a.extracted, a.reason, a.reasoning, a.reply, a.calls, a.turns?.map((turn) => turnTexts(turn, arm)),
    a.facts?.includes("nudged") ? "nudged" : "",
  ];
}

// mentions prepares each text once: tasks share rows, and most of a large run's have no replies.
function mentions(task, query) {
  const { id, row, text, blocks } = task;
  row.haystack ??= haystack(row.tags, data.arms.map((arm, i) => (arm.notice && row.arms[i].outcomes ? [noticeName(arm), arm.notice] : "")));
  task.haystack ??= !text ? id.toLowerCase() : haystack(
    text.id ?? id, text.question, text.truth, text.rubric, text.files?.map((file) => file.name),
    text.history?.map((message) => message.content), blocks.map((block) => block.attempts.map(attemptTexts)));
  return row.haystack.includes(query) || task.haystack.includes(query);
}

// Previews

const SHARED_OPENING = 32; // characters, which is about what a phone shows

// findPreviews sets where each task's preview starts: after any long opening that it shares with other tasks,
// since rows that showed only that would look alike.
function findPreviews() {
  for (const task of readable) {
    const { question, files = [], history = [] } = task.text;
    task.asked = [question, ...files.map((file) => file.name), ...history.map((message) => message.content)].join(" · ");
    task.previewFrom = 0;
  }
  const groups = [[readable, 0]];
  for (const [group, from] of groups) {
    const byOpening = new Map();
    for (const task of group) {
      const opening = task.asked.slice(from, from + SHARED_OPENING);
      if (!byOpening.get(opening)?.push(task)) byOpening.set(opening, [task]);
    }
    for (const alike of byOpening.values()) {
      const first = alike[0].asked;
      if (alike.every((task) => task.asked === first)) continue;
      let end = from + SHARED_OPENING;
      while (alike.every((task) => task.asked[end] === first[end])) end++;
      // A word or two before the difference make it readable.
      const lead = first.slice(end - 14, end);
      const start = end - 14 + (/\s/.test(lead) ? lead.search(/\s/) + 1 : 8);
      for (const task of alike) task.previewFrom = start;
      groups.push([alike, end]);
    }
  }
}

function preview({ asked = "", previewFrom = 0 }) {
  const text = asked.slice(previewFrom, previewFrom + 200).replace(/^[\udc00-\udfff]/, "").replace(/\s+/g, " ");
  return previewFrom > 0 ? `… ${text}` : text;
}

