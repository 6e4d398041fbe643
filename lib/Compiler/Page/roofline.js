// MACs a cycle against MACs a byte of DRAM traffic.

/** Rates differ by type and mode, so each row has a peak of its own. */
function locate(row, bandwidth) {
  // A layer's share of the run can be shorter than work that it began under its neighbour.
  const cycles = Math.max(row.cycles, row.matrix_cycles, row.dma_cycles);
  const peak = row.macs / row.ideal_matrix_cycles;
  const intensity = row.macs / row.bytes;
  return { row, peak, intensity, rate: row.macs / cycles, roof: Math.min(peak, intensity * bandwidth) };
}

function createRoofline({ target, total, layers }, choose) {
  const svg = d3.select("#roofline");
  const frame = { left: 52, right: 432, top: 6, bottom: 254 };
  const bandwidth = target.dram_bytes_per_cycle;
  const place = (rows) => rows.filter((row) => row.macs).map((row) => locate(row, bandwidth));
  const addText = (text, x, y, anchor) =>
    svg.append("text").attr("x", x).attr("y", y).attr("text-anchor", anchor).text(text);

  function drawAxes(x, y) {
    const addAxis = (axis, shift, gridLength) =>
      svg.append("g").attr("transform", `translate(${shift})`).call(axis.tickSize(-gridLength));
    const getTicks = (scale) => {
      const [least, most] = scale.domain();
      const pattern = most / least > 300 ? /^1e/ : /^[125]e/;
      return scale.ticks(20).filter((tick) => pattern.test(tick.toExponential(0)));
    };
    const format = (axis) => axis.tickValues(getTicks(axis.scale())).tickFormat(formatRate);
    addAxis(format(d3.axisBottom(x)), [0, frame.bottom], frame.bottom - frame.top);
    addAxis(format(d3.axisLeft(y)), [frame.left, 0], frame.right - frame.left);
    addText("MACs a byte of DRAM traffic", (frame.left + frame.right) / 2, frame.bottom + 31, "middle");
    addText("MACs a cycle", -(frame.top + frame.bottom) / 2, 11, "middle").attr("transform", "rotate(-90)");
  }

  function drawRoofs(peaks, x, y) {
    const foot = Math.max(x.domain()[0], y.domain()[0] / bandwidth);
    for (const peak of peaks) {
      const corners = [[foot, foot * bandwidth], [peak / bandwidth, peak], [x.domain()[1], peak]];
      const line = d3.line()(corners.map(([intensity, rate]) => [x(intensity), y(rate)]));
      svg.append("path").attr("class", "roof").attr("d", line);
      addText(`peak ${d3.format(",.5~r")(peak)}`, x(peak / bandwidth) - 8, y(peak) - 3, "end");
    }
    const slope = `The slope is DRAM's ${formatCount(bandwidth)} bytes a cycle.`;
    addText(slope, frame.right - 6, frame.bottom - 22, "end");
  }

  function drawPoints(points, x, y) {
    const radius = d3.scaleSqrt([0, d3.max(points, ({ row }) => row.cycles) || 1], [2, 10]);
    const getX = (point) => x(point.intensity);
    svg
      .append("g")
      .selectAll("line")
      .data(points)
      .join("line")
      .attr("class", "stem")
      .attr("x1", getX)
      .attr("x2", getX)
      .attr("y1", (point) => y(point.rate))
      .attr("y2", (point) => y(point.roof));
    svg
      .selectAll("circle")
      .data(points.sort((a, b) => b.row.cycles - a.row.cycles))
      .join("circle")
      .attr("cx", getX)
      .attr("cy", (point) => y(point.rate))
      .attr("r", ({ row }) => radius(row.cycles))
      .attr("fill", ({ row }) => getBound(row).color);
  }

  function drawTotal({ intensity, rate }, x, y) {
    const at = [x(intensity), y(rate)];
    const star = d3.symbol().type(d3.symbolStar).size(60);
    const addStar = (place) => svg.append("path").attr("d", star).attr("transform", `translate(${place})`);
    addStar(at).attr("pointer-events", "none");
    addStar([frame.right - 74, frame.bottom - 12]);
    addText("whole run", frame.right - 62, frame.bottom - 8, "start");
  }

  const getPoint = ({ target: element }) => element.matches("circle") && d3.select(element).datum();
  svg.node().addEventListener("click", (event) => getPoint(event) && choose(getPoint(event).row));
  addTooltip(svg.node(), (event) => {
    if (!getPoint(event)) return null;
    const { row, rate, roof, intensity } = getPoint(event);
    return [
      row.name,
      `${formatRate(rate)} MACs a cycle, ${formatShare(rate, roof)} of its roof`,
      row.bytes ? `${formatRate(intensity)} MACs a byte` : "No DRAM traffic",
      `Bound by: ${getBound(row).label}`,
    ];
  });

  return {
    setRows(rows) {
      svg.text("");
      if (!total.macs) {
        addText("Nothing runs on the matrix engine.", 220, 140, "middle");
        return;
      }
      const points = place(rows);
      const [whole] = place([total]);
      const all = [...points, whole];
      const rates = place(layers).map(({ peak }) => Number(peak.toPrecision(6)));
      // A hand-written layer can mix rates, and so have a peak that no command has.
      const peaks = [...new Set(rates)].sort(d3.descending).slice(0, 6);
      const ridges = peaks.map((peak) => peak / bandwidth);
      const intensities = all.map((point) => point.intensity).filter(Number.isFinite);
      const [least, most] = d3.extent([...intensities, ...ridges]);
      const lowest = d3.min([...all.map((point) => point.rate), ...peaks]);
      // A row without traffic lands on the right edge.
      const x = d3.scaleLog([least / 4, most * 3], [frame.left, frame.right]).clamp(true);
      const y = d3.scaleLog([lowest / 4, peaks[0] * 2.5], [frame.bottom, frame.top]);
      drawAxes(x, y);
      drawRoofs(peaks, x, y);
      drawPoints(points, x, y);
      drawTotal(whole, x, y);
    },
    setChosen(row) {
      svg.selectAll("circle").classed("chosen", (point) => point.row === row);
      svg.select("circle.chosen").raise();
    },
  };
}
