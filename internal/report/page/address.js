// The address holds the view, as in #show=hurt&arm=high&task=ID, so that it can be passed on, and so that Back and
// Forward work. A filter and an opened task each add a step to the history. Typing on, turning a page and moving to
// the next task do not. A step's state says what made it.

const parts = [...document.querySelectorAll("main > section")].map((section) => section.id);

function writeAddress(how, madeBy = history.state?.madeBy, part = "") {
  const { page, task, ...filters } = view;
  const set = Object.entries({ ...filters, page: page > 0 && !task && page + 1, task: task?.id }).filter(([, value]) => value);
  const hash = [part, new URLSearchParams(set).toString()].filter(Boolean).join("&");
  try {
    history[how]({ madeBy }, "", location.href.split("#")[0] + (hash && `#${hash}`));
  } catch {
    // A sandboxed preview has no address to change.
  }
}

function say(notFound) {
  $("not-found").textContent = notFound;
  $("not-found").hidden = !notFound;
}

function filterBy(key, value) {
  if (view[key] === value) return;
  view[key] = value;
  say("");
  applyFilters();
  showPage(0);
  writeAddress(key === "search" && history.state?.madeBy === key ? "replaceState" : "pushState", key);
}

function openTask(task, repeat) {
  if (!task) return;
  const wasOpen = view.task;
  view.task = task;
  say("");
  drawTask(task, repeat);
  if (wasOpen) writeAddress("replaceState");
  else writeAddress("pushState", "task");
}

const openNext = (by) => openTask(matches[matches.indexOf(view.task) + by]);

// hideTask leaves the focus on the task's row.
function hideTask() {
  const match = matches.indexOf(view.task);
  view.task = undefined;
  $("task").close();
  if (match >= 0) focusRow(match);
}

let goingBack = false; // which takes a moment, in which a second click must not go back again

// closeTask takes back the step that opened the task. One that a link opened has no such step.
function closeTask() {
  if (!view.task || goingBack) return;
  if (history.state?.madeBy === "task") {
    goingBack = true;
    history.back();
  } else {
    hideTask();
    writeAddress("replaceState");
  }
}

// readAddress shows what the address asks for, and says what of that the page lacks.
function readAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const lacking = [];
  const read = (key, noun, exists) => {
    const value = asked.get(key) ?? "";
    if (!value || exists(value)) return value;
    lacking.push(`This page has no ${noun} “${value}”.`);
    return "";
  };
  view.show = read("show", "filter", (value) => [...$("filters").children].some((button) => button.dataset.filter === value));
  view.arm = read("arm", "arm", (value) => data.arms.some((arm) => arm.key === value));
  view.tag = read("tag", "tag", (value) => data.rows?.some((row) => row.tags?.includes(value)));
  view.search = asked.get("search") ?? "";
  const named = (id) => tasks.find((t) => t.id === id || t.text?.id === id);
  const task = named(read("task", "task", named));
  applyFilters();
  if (task && !matches.includes(task)) {
    Object.assign(view, NO_FILTER);
    applyFilters();
  }
  showPage(task ? pageOf(matches.indexOf(task)) : (parseInt(asked.get("page"), 10) || 1) - 1);
  say(lacking.join(" "));
  goingBack = false;
  if (task) drawTask((view.task = task));
  else if (view.task) hideTask();
  if (!history.state) scrollToPart(asked); // else the browser returns to where the reader was
}

function scrollToPart(asked) {
  const part = parts.find((id) => asked.has(id)) ?? (Object.keys(view).some((key) => asked.has(key)) && "tasks");
  if (part) $(part).scrollIntoView();
  if (part && $("not-found").hidden) writeAddress("replaceState", "link", asked.has(part) ? part : "");
}

// goToPart follows a link in the header, and keeps the filters.
function goToPart(event) {
  event.preventDefault();
  const part = event.currentTarget.hash.slice(1);
  view.task = undefined;
  $("task").close();
  writeAddress("pushState", "link", part);
  $(part).tabIndex = -1;
  $(part).focus({ preventScroll: true });
  $(part).scrollIntoView();
}

