// The grid of tasks.

const TAGS_OFFERED = 500;
const ID_END = 10; // characters that stay when an id does not fit

// Drawing the cells is what takes time, so wide rows make shorter pages, and paper has a limit too.
const mostAttempts = (data.rows ?? []).reduce((most, row) => Math.max(most, row.attempts), 1);
const ROWS_A_PAGE = mostAttempts > 30 ? 20 : 50;
const ROWS_ON_PAPER = mostAttempts > 30 ? 500 : 2000;

const NO_FILTER = { show: "", arm: "", tag: "", search: "" };

// view is all that the address holds. task is the one that is open.
const view = { ...NO_FILTER, page: 0, task: undefined };
let matches = [];

const query = () => view.search.trim().toLowerCase();

function attemptCells(inArm) {
  const said = [];
  const cells = (inArm.outcomes ?? []).map((outcome, i) => {
    const { words, kind, sign } = look(outcome);
    const uncounted = inArm.uncounted?.includes(i + 1);
    const cell = el("span", `cell ${kind}${uncounted ? " uncounted" : ""}`, sign);
    said.push(words + (uncounted ? " (not compared)" : ""));
    cell.title = `round ${i + 1}: ${said[i]}`;
    cell.dataset.repeat = i + 1;
    return cell;
  });
  if (said.every((words) => words.startsWith("not run")) && !inArm.correct && !inArm.others) return el("small", "", said.at(-1) ?? "not run");
  const group = el("span", cells.length > 5 ? "cells many" : "cells", cells);
  group.setAttribute("role", "img");
  group.setAttribute("aria-label", said.join(", "));
  return el("div", "attempts", group, el("small", "", result(inArm)));
}

// applyFilters finds the tasks that the view keeps, and sets the controls to it.
function applyFilters() {
  const arm = data.arms.findIndex((a) => a.key === view.arm);
  const text = query();
  const found = readableFirst.filter((t) => (!view.tag || t.row.tags?.includes(view.tag)) && (!text || mentions(t, text)));
  for (const button of $("filters").children) {
    const filter = button.dataset.filter;
    const kept = filter ? found.filter((t) => (t.row.arms[arm] ?? t.row).filters?.includes(filter)) : found;
    button.lastChild.textContent = number(kept.length);
    button.setAttribute("aria-pressed", filter === view.show);
    if (filter === view.show) matches = kept;
  }
  if (![...$("tag").options].some((option) => option.value === view.tag)) $("tag").add(new Option(view.tag, view.tag));
  for (const key of ["arm", "tag", "search"]) if ($(key).value !== view[key]) $(key).value = view[key];
}

function drawRows(first, most) {
  const shown = matches.slice(first, first + most);
  const all = matches.length;
  $("grid").tBodies[0].replaceChildren(...shown.map(gridRow));
  $("count").textContent =
    all === 0 ? `No task matches.${whyNone()}`
    : all > most ? `${number(first + 1)} to ${number(first + shown.length)} of ${count(all, "task")}`
    : all < tasks.length ? `${number(all)} of ${count(tasks.length, "task")}`
    : count(all, "task");
}

function whyNone() {
  const arm = data.arms.find((a) => a.key === view.arm);
  return arm && !arm.compared && ["helped", "hurt"].includes(view.show) ? ` Other arms are compared with ${arm.name}; choose one of those.` : "";
}

function showPage(page) {
  const last = Math.max(0, Math.ceil(matches.length / ROWS_A_PAGE) - 1);
  view.page = Math.max(0, Math.min(page, last));
  drawRows(view.page * ROWS_A_PAGE, ROWS_A_PAGE);
  $("page-back").hidden = $("page-on").hidden = last === 0;
  $("page-back").disabled = view.page === 0;
  $("page-on").disabled = view.page === last;
}

// showOnPaper draws the rows of all pages, and says in words what the controls would show.
function showOnPaper() {
  drawRows(0, ROWS_ON_PAPER);
  const limits = [
    view.show && $("filters").querySelector("[aria-pressed=true]").firstChild.data,
    view.show && view.arm && `arm ${view.arm}`, view.tag && `tag ${view.tag}`, query() && `search “${view.search}”`,
  ].filter(Boolean);
  $("shown").textContent = (limits.length ? `Filtered by: ${limits.join(", ")}. ` : "") +
    (matches.length > ROWS_ON_PAPER ? `These are the first ${number(ROWS_ON_PAPER)} of ${count(matches.length, "task")}. The CSV report has them all.` : "");
}

function gridRow(task) {
  const letters = [...task.id];
  const cut = letters.length > 2 * ID_END ? -ID_END : letters.length;
  const button = el("button", "", el("span", "", letters.slice(0, cut).join("")), el("span", "", letters.slice(cut).join("")));
  button.title = button.ariaLabel = task.id;
  const head = el("th", "", button, el("small", "", preview(task)));
  head.scope = "row";
  const tr = el("tr", "", head, task.row.arms.map((inArm) => el("td", "", attemptCells(inArm))));
  tr.onclick = (event) => openTask(task, Number(event.target.dataset.repeat));
  return tr;
}

const pageOf = (match) => Math.floor(match / ROWS_A_PAGE);

function focusRow(match) {
  if (pageOf(match) !== view.page) {
    showPage(pageOf(match));
    writeAddress("replaceState");
  }
  $("grid").tBodies[0].rows[match % ROWS_A_PAGE].querySelector("button").focus();
}

function offerArms() {
  for (const arm of data.arms) $("arm").add(new Option(arm.name, arm.key));
  $("arm").hidden = data.arms.length < 2;
}

function offerTags() {
  const sizes = new Map();
  for (const task of tasks) for (const tag of task.row.tags ?? []) sizes.set(tag, (sizes.get(tag) ?? 0) + 1);
  const tags = [...sizes].sort((a, b) => b[1] - a[1]);
  for (const [tag, size] of tags.slice(0, TAGS_OFFERED)) $("tag").add(new Option(`${tag} (${number(size)})`, tag));
  if (tags.length > TAGS_OFFERED) {
    $("tag").add(Object.assign(new Option(`Search for the other ${number(tags.length - TAGS_OFFERED)}`), { disabled: true }));
  }
  $("tag").hidden = tags.length === 0;
}

function drawHead() {
  $("grid").tHead.append(el("tr", "", el("th", "", "Task"), data.arms.map((arm) => el("th", "", armName(arm)))));
  const repeats = (data.rows ?? []).reduce((most, row) => Math.max(most, row.arms[0].outcomes?.length ?? 0), 0);
  $("grid").style.setProperty("--arms", data.arms.length);
  $("grid").style.setProperty("--column", repeats > 3 ? "7.4rem" : "5.5rem");
}

function drawLegend() {
  const entry = (className, sign, words) => el("span", "", el("span", `cell ${className}`, sign), words);
  const cells = (data.rows ?? []).flatMap((row) => row.arms);
  const seen = new Set(cells.flatMap((inArm) => inArm.outcomes ?? []));
  const looks = data.outcomes.map((_, outcome) => look(outcome)).filter((_, outcome) => seen.has(outcome));
  $("legend").append(...[...new Set(looks.map((l) => l.sign))].map((sign) => {
    const same = looks.filter((l) => l.sign === sign);
    return entry(same[0].kind, sign, same.map((l) => l.words).join(" or "));
  }));
  if (cells.some((inArm) => inArm.uncounted)) $("legend").append(entry("neutral uncounted", "", "not compared"));
}

