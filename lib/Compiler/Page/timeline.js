// Stacks the lanes on one axis of time, and zooms them together.

function createTimeline(run, choose) {
  const margin = { left: 136, right: 8, top: 22, bottom: 8 };
  const box = document.getElementById("timeline");
  const canvas = box.querySelector("canvas");
  const svg = d3.select(box).select("svg");
  const timeAxis = svg.append("g").attr("transform", `translate(0, ${margin.top - 2})`);
  const cycles = Math.max(run.total.cycles, 1);
  const whole = d3.scaleLinear().domain([0, cycles]);
  let x = whole;
  let chosen = null;
  let isDue = false;

  const addLabel = (text, left, top, anchor) =>
    svg.append("text").attr("x", left).attr("y", top).attr("text-anchor", anchor).text(text);
  addLabel("cycle", margin.left - 44, margin.top - 11, "end");
  const lanes = [...createTracks(run), createSramLane(run, redraw)];
  let height = margin.top;
  for (const lane of lanes) {
    lane.top = height;
    height += lane.height;
    if (lane.drawAxis) {
      lane.drawAxis(svg.append("g").attr("transform", `translate(${margin.left}, ${lane.top})`));
      addLabel(lane.label, 16, lane.top + lane.height / 2, "start");
    } else {
      addLabel(lane.label, margin.left - 8, lane.top + 13, "end");
    }
  }
  box.style.height = `${height + margin.bottom}px`;
  const isJoined = Object.values(run.tracks).some((bars) => bars.some((bar) => bar.count > 1));
  d3.select("#coarse").property("hidden", !isJoined && !run.sram.is_sampled);

  function getView() {
    const members = new Set(chosen?.members);
    const getAlpha = (layer) => (!chosen || members.has(layer) ? 1 : 0.3);
    return { context: canvas.getContext("2d"), x, getAlpha };
  }

  function draw() {
    isDue = false;
    canvas.width = box.clientWidth * devicePixelRatio;
    canvas.height = box.clientHeight * devicePixelRatio;
    const view = getView();
    view.context.font = "11px system-ui, sans-serif";
    for (const lane of lanes) {
      view.context.resetTransform();
      view.context.scale(devicePixelRatio, devicePixelRatio);
      view.context.translate(0, lane.top);
      view.context.globalAlpha = 1;
      lane.draw(view);
    }
    const fits = (cycle) => Number.isInteger(cycle) && x(cycle) < box.clientWidth - 30;
    const ticks = x.ticks(box.clientWidth / 130).filter(fits);
    timeAxis.call(d3.axisTop(x).tickValues(ticks).tickFormat(formatCount));
  }

  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  const zoom = d3.zoom().scaleExtent([1, Math.max(cycles / 20, 1)]);
  zoom.on("zoom", () => {
    x = d3.zoomTransform(svg.node()).rescaleX(whole);
    redraw();
  });
  svg.call(zoom);

  function showSpan(start, end) {
    const scale = Math.min(cycles / Math.max(end - start, 1), zoom.scaleExtent()[1]);
    svg.call(zoom.scaleTo, scale).call(zoom.translateTo, whole((start + end) / 2), 0);
  }

  function resize() {
    const [start, end] = x.domain();
    const right = Math.max(box.clientWidth - margin.right, margin.left + 1);
    const extent = [[margin.left, 0], [right, 0]];
    whole.range([margin.left, right]);
    zoom.extent(extent).translateExtent(extent);
    showSpan(start, end);
  }
  resize();
  new ResizeObserver(resize).observe(box);

  function find({ clientX, clientY }) {
    const { left, top } = box.getBoundingClientRect();
    const y = clientY - top;
    const lane = lanes.find((lane) => lane.top <= y && y < lane.top + lane.height);
    if (clientX - left < margin.left) return null;
    return lane?.find(getView(), x.invert(clientX - left), y - lane.top);
  }
  addTooltip(svg.node(), (event) => find(event)?.lines);
  svg.node().addEventListener("click", (event) => choose(find(event)?.row ?? null));
  d3.select("#zoom-in").on("click", () => svg.call(zoom.scaleBy, 2));
  d3.select("#zoom-out").on("click", () => svg.call(zoom.scaleBy, 0.5));
  d3.select("#zoom-all").on("click", () => {
    choose(null);
    showSpan(0, cycles);
  });

  return {
    setChosen(row) {
      chosen = row;
      redraw();
    },
    /** Shows a group, with a little of its neighbours. */
    zoomTo({ start, end }) {
      const padding = Math.max((end - start) / 8, 100);
      showSpan(start - padding, end + padding);
    },
  };
}
