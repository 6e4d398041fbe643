// Makes the views, and keeps them on the same layer or group.

const run = readRun(JSON.parse(document.getElementById("data").textContent));
const table = createTable(chooseAndZoom);
const roofline = createRoofline(run, chooseAndZoom);
const timeline = createTimeline(run, choose);

function choose(row) {
  for (const view of [table, roofline, timeline]) view.setChosen(row);
  explain(row, run);
}

function chooseAndZoom(row) {
  choose(row);
  timeline.zoomTo(row.parent);
}

function showLevel(level) {
  for (const view of [table, roofline]) view.setRows(run[level]);
  choose(null);
}

showTotals(run);
onPick("level", showLevel);
showLevel("layers");
