// The controls, the keys and the first view.

const compared = data.arms.some((arm) => arm.compared);
for (const button of $("filters").children) {
  button.append(el("small"));
  button.hidden = !compared && ["helped", "hurt"].includes(button.dataset.filter);
  button.onclick = () => filterBy("show", button.dataset.filter);
}
$("leads").hidden = !compared;
for (const key of ["arm", "tag"]) $(key).onchange = () => filterBy(key, $(key).value);
$("search").oninput = () => filterBy("search", $("search").value);
$("page-back").onclick = () => focusRow((view.page - 1) * ROWS_A_PAGE);
$("page-on").onclick = () => focusRow((view.page + 1) * ROWS_A_PAGE);
$("task-back").onclick = () => openNext(-1);
$("task-on").onclick = () => openNext(1);
$("task-close").onclick = closeTask;
$("task").onmousedown = (event) => event.target === $("task") && closeTask(); // the backdrop
$("task").onclose = () => $("task").open || closeTask(); // as by a phone's gesture; the event comes late
for (const link of document.querySelectorAll(".top a")) link.onclick = goToPart;
for (const link of document.querySelectorAll("#gate-links a")) link.onclick = () => $("tasks").scrollIntoView();

document.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const row = event.target.closest("#grid tbody tr");
  const across = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const down = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (view.task) {
    if (event.key === "Escape") closeTask();
    else if (across && !event.shiftKey) openNext(across);
    else return;
  } else if (row && down) {
    const match = view.page * ROWS_A_PAGE + row.sectionRowIndex + down;
    if (matches[match]) focusRow(match);
  } else if (event.key === "/" && event.target !== $("search")) {
    $("search").focus();
  } else {
    return;
  }
  event.preventDefault();
};
window.onpopstate = readAddress;
window.onbeforeprint = showOnPaper;
window.onafterprint = () => showPage(view.page);

findPreviews();
drawHead();
offerArms();
offerTags();
drawLegend();
for (const part of document.querySelectorAll("#browser, #gate-links")) part.hidden = false;
readAddress();
