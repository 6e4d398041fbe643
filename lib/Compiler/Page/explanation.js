// Says in words where the time of the chosen layer or group goes.

function describePath(row, total) {
  if (!row.pathCycles) return "It is hidden: none of its work is on the critical path.";
  const causes = getCauses(row)
    .sort((a, b) => b.cycles - a.cycles)
    .filter(({ cycles }) => cycles >= row.pathCycles / 200)
    .map(({ cause, label, cycles }) => {
      const what = cause === "waiting" ? `waiting (most for the ${PARTS[row.waiting_for]})` : label;
      return `${formatShare(cycles, row.pathCycles)} ${what}`;
    });
  return (
    `It holds up the run for ${formatCount(row.pathCycles)} cycles ` +
    `(${formatShare(row.pathCycles, total.cycles)} of it): ${causes.join(", ")}.`
  );
}

function describeParts(row) {
  const remarks = {
    matrix: `${formatShare(row.ideal_matrix_cycles, row.matrix_cycles)} full`,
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
    slots.length && `Slots ${slots.join(", ")}`,
    row.parent.members.length > 1 && `One of ${row.parent.members.length} layers in group ${row.group}`,
    row.location,
  ]
    .filter(Boolean)
    .join(". ");
}

function explain(row, { total }) {
  const box = d3.select("#explanation").text("");
  if (!row) {
    box.text(
      total.cycles
        ? "Choose a row, a point or a command to see where its time goes."
        : "This run has no commands, and takes no time.",
    );
    return;
  }
  const first = box.append("p");
  first.append("strong").text(row.name);
  first.append("span").text(` ${describePath(row, total)}`);
  box.append("p").text(describeParts(row));
  box.append("p").attr("class", "quiet").text(describePlan(row));
}
