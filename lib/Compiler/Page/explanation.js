// Says in words where the time of the chosen layer or group goes.

function describePath(row, total) {
  if (!row.pathCycles) return "is hidden: none of its work is on the critical path.";
  const causes = getCauses(row)
    .sort((a, b) => b.cycles - a.cycles)
    .filter(({ cycles }) => cycles >= row.pathCycles / 200)
    .map(({ cause, label, cycles }) => {
      const what = cause === "waiting" ? `waiting (mostly for the ${PARTS[row.waiting_for]})` : label;
      return `${formatShare(cycles, row.pathCycles)} ${what}`;
    });
  return (
    `holds up the run for ${formatCount(row.pathCycles)} cycles ` +
    `(${formatShare(row.pathCycles, total.cycles)} of it): ${causes.join(", ")}.`
  );
}

/** Returns the longest of a layer's commands on a track. */
function findLongest(bars, layer) {
  return bars.filter((bar) => bar.layer === layer).sort((a, b) => b.busy - a.busy)[0];
}

function describeParts(row, { tracks, target }) {
  // The commands of several layers have no one shape.
  const [matrix, vector] = [tracks.matrix, tracks.vector]
    .map((bars) => row.members?.length === 1 && findLongest(bars, row.members[0]))
    .map((bar) => bar && describeShape(bar, target));
  const fullness = `${formatShare(row.ideal_matrix_cycles, row.matrix_cycles)} full`;
  const remarks = {
    matrix: matrix ? `${fullness}: ${matrix}` : fullness,
    vector,
    dma:
      `${formatBytes(row.bytes)} at ` +
      `${formatShare(row.idealDramCycles, row.dma_cycles + row.host_cycles)} of the bandwidth`,
  };
  const parts = Object.entries(PARTS)
    .filter(([part]) => row[`${part}_cycles`])
    .map(([part, name]) => {
      const remark = remarks[part] ? ` (${remarks[part]})` : "";
      return `${name} ${formatCount(row[`${part}_cycles`])}${remark}`;
    });
  return parts.length ? `Busy cycles: ${parts.join("; ")}.` : "It has no commands.";
}

function describePlan(row) {
  if (row === row.parent) {
    const names = row.members.map((layer) => shorten(layer.name));
    return `Group ${row.group}: ${names.join(", ")}.`;
  }
  const tiles = Object.entries(row.tiles).map(([letter, size]) => `${letter}=${size}`);
  const slots = row.buffers.filter(Boolean);
  return [
    row.host_reason && `On the host: ${row.host_reason}`,
    row.layout && `Layout ${row.layout}`,
    tiles.length && `Tiles ${tiles.join(", ")}`,
    slots.length && `Slots of its buffers ${slots.join(", ")}`,
    row.parent.members.length > 1 && `One of ${row.parent.members.length} layers in group ${row.group}`,
    row.location,
  ]
    .filter(Boolean)
    .join(". ");
}

/** Explains `row`, or without one the whole run. */
function explain(row, run) {
  const { total } = run;
  const box = d3.select("#explanation").text("");
  const first = box.append("p");
  first.append("strong").text(row?.name ?? "The run");
  const summary = row ? describePath(row, total) : `takes ${formatCount(total.cycles)} cycles.`;
  first.append("span").text(` ${summary}`);
  box.append("p").text(describeParts(row ?? total, run));
  const hint = "Choose a row, a point or a command to see where its time goes.";
  box.append("p").attr("class", "quiet").text(row ? describePlan(row) : hint);
}
