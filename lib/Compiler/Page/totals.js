// The head of the page: the totals, and the run against its roofline.

function showTotals({ title, target, total }) {
  document.title = `${title} on ${target.name}`;
  d3.select("#title").text(title);
  d3.select("#target").text(
    `on ${target.name}: ${formatBytes(target.sram_bytes)} of SRAM, ${target.lanes} lanes, ` +
      `${formatCount(target.dram_bytes_per_cycle)} DRAM bytes a cycle, ${target.clock_mhz} MHz`,
  );

  const roofline = Math.max(total.ideal_matrix_cycles, total.idealDramCycles);
  const milliseconds = total.cycles / target.clock_mhz / 1e3;
  const figures = [
    [total.cycles_are_lower_bound ? "Time, at least" : "Time", `${formatRate(milliseconds)} ms`],
    ["Of the roofline's speed", formatShare(roofline, total.cycles)],
    ["DRAM traffic", formatBytes(total.bytes)],
    ["MAC use", formatShare(total.mac_utilization, 1)],
  ];
  const items = d3.select("#figures").selectAll("div").data(figures).join("div");
  items.append("dt").text(([name]) => name);
  items.append("dd").text(([, value]) => value);

  const limits = d3.select("#limits");
  const addBar = (label, cycles, pieces = [{ label, cycles, color: HIDDEN.color }]) => {
    limits.append("span").text(label);
    appendStack(limits, pieces, total.cycles);
    limits.append("span").attr("class", "number").text(`${formatCount(cycles)} cycles`);
  };
  addBar("Roofline: its MACs at full rate", total.ideal_matrix_cycles);
  addBar("Roofline: its bytes at full bandwidth", total.idealDramCycles);
  addBar("This run, along its critical path", total.cycles, getCauses(total));
  const legend = limits.append("div").attr("class", "legend");
  for (const { label, color, cycles } of getCauses(total))
    appendSwatch(legend, { label: `${label} ${formatShare(cycles, total.cycles)}`, color });

  const glossary = d3.select("#glossary");
  for (const cause of [...Object.values(CAUSES), HIDDEN]) {
    appendSwatch(glossary.append("dt"), cause);
    glossary.append("dd").text(cause.meaning);
  }
}
