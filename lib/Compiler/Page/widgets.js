// Small parts that several views use. Here and everywhere, text is set as text, never as HTML:
// names come from the model.

function appendSwatch(parent, { label, color }) {
  const item = parent.append("span");
  item.append("span").attr("class", "swatch").style("background", color);
  item.append("span").text(label);
}

/** Appends a bar of `{ cycles, color, label }` pieces, in which `fullCycles` is the whole width. */
function appendStack(parent, pieces, fullCycles) {
  parent
    .append("div")
    .attr("class", "stack")
    .selectAll("div")
    .data(pieces)
    .join("div")
    .style("width", (piece) => `${(100 * piece.cycles) / (fullCycles || 1)}%`)
    .style("background", (piece) => piece.color)
    .attr("title", (piece) => `${piece.label}: ${formatCount(piece.cycles)} cycles`);
}

/** The causes on which a row spends cycles of the critical path. */
function getCauses(row) {
  return Object.entries(row.critical_cycles)
    .map(([cause, cycles]) => ({ ...CAUSES[cause], cause, cycles }))
    .filter((piece) => piece.cycles);
}

/** Shows the lines that `describe(event)` returns beside the pointer, while it is over `element`. */
function addTooltip(element, describe) {
  const tooltip = document.getElementById("tooltip");
  element.addEventListener("pointerleave", () => (tooltip.hidden = true));
  element.addEventListener("pointermove", (event) => {
    const lines = describe(event);
    tooltip.hidden = !lines;
    if (!lines) return;
    d3.select(tooltip).selectAll("div").data(lines).join("div").text(String);
    const place = (at, size, room) => `${Math.max(at + size + 30 < room ? at + 14 : at - 14 - size, 0)}px`;
    tooltip.style.left = tooltip.style.top = 0;
    const { width, height } = tooltip.getBoundingClientRect();
    tooltip.style.left = place(event.clientX, width, innerWidth);
    tooltip.style.top = place(event.clientY, height, innerHeight);
  });
}

/** Calls `change(value)` when one of the radio buttons with this name is picked. */
function onPick(name, change) {
  for (const input of document.getElementsByName(name)) {
    input.checked = input.defaultChecked;
    input.addEventListener("change", () => change(input.value));
  }
}
