// The lanes of the timeline that have a bar for each group or command.
//
// A lane has a `label`, a `height`, `draw(view)` and `find(view, cycle, y)`, which returns the
// `row` at a place and the `lines` of its tooltip. The view has the canvas's `context`, moved to
// the lane's top, the scale `x`, and `getAlpha(layer)`, which fades what is not chosen.

const TRACK_HEIGHT = 22;
const BAR_HEIGHT = 18;
/** Narrower commands blend with their neighbours. */
const MIN_BAR_PIXELS = 5;

const findFirstEndingAfter = d3.bisector((bar) => bar.end).right;

function getVisible(bars, x) {
  const [start, end] = x.domain();
  return bars.slice(findFirstEndingAfter(bars, start), findFirstEndingAfter(bars, end) + 1);
}

/** Returns the bar at a cycle, or failing that, one within a pixel of it. */
function findBar(bars, x, cycle) {
  const slack = x.invert(1) - x.invert(0);
  const next = findFirstEndingAfter(bars, cycle);
  return [bars[next], bars[next - 1]].find((bar) => bar?.start - slack <= cycle && cycle < bar.end + slack);
}

/** Returns the left and right pixel of the part of a bar or a tile that shows. */
function clip({ start, end }, x) {
  const [left, right] = x.range();
  return [Math.max(x(start), left), Math.min(x(end), right)];
}

function drawLabel(context, text, left, right) {
  if (right - left < 24 || context.measureText(text).width > right - left - 6) return false;
  context.fillStyle = "black";
  context.fillText(text, left + 3, BAR_HEIGHT - 5);
  return true;
}

/** Calls `visit(pixel, width)` with the part of each column of pixels that lies in a range. */
function forEachColumn(left, right, visit) {
  for (let pixel = Math.floor(left); pixel < right && left < right; ++pixel)
    visit(pixel, Math.min(right, pixel + 1) - Math.max(left, pixel));
}

/** Returns for each column of pixels the sum of `getShares(bar)`, and the layer that has most. */
function averageColumns(bars, x, getShares) {
  const columns = [];
  for (const bar of bars) {
    const shares = getShares(bar);
    forEachColumn(...clip(bar, x), (pixel, width) => {
      const column = (columns[pixel] ??= { shares: shares.map(() => 0), widest: 0 });
      shares.forEach((share, index) => (column.shares[index] += share * width));
      if (width > column.widest) Object.assign(column, { widest: width, layer: bar.layer });
    });
  }
  return columns;
}

/** Stacks the shares of each column from the bottom up, in the colours of `getColor`. */
function drawColumns({ context, getAlpha }, columns, getColor) {
  columns.forEach(({ shares, layer }, pixel) => {
    context.globalAlpha = getAlpha(layer);
    // The least work must still show.
    const scale = Math.max(BAR_HEIGHT, 1 / d3.sum(shares));
    let top = BAR_HEIGHT;
    shares.forEach((share, index) => {
      top -= share * scale;
      context.fillStyle = getColor(layer, index);
      context.fillRect(pixel, top, 1, share * scale);
    });
  });
}

/** Sets the commands that are wide enough apart from their neighbours, and names them. */
function outlineCommands({ context, x, getAlpha }, bars) {
  for (const bar of bars) {
    const [left, right] = clip(bar, x);
    if (right - left < MIN_BAR_PIXELS || bar.count > 1) continue;
    context.clearRect(Math.floor(right), 0, 1, BAR_HEIGHT);
    context.globalAlpha = getAlpha(bar.layer);
    drawLabel(context, shorten(bar.layer.name), left, right);
  }
}

const describeSpan = ({ start, end }) =>
  `Cycles ${formatCount(start)} to ${formatCount(end)} (${formatCount(end - start)})`;

function describeCommand(bar, target) {
  const { kind, amount, busy } = bar;
  if (kind === "issue") return "Submit or launch";
  if (bar.inner) return `${formatShare(amount, busy)} full: ${describeShape(bar, target)}`;
  const what = kind === "host" ? "Host op: " : "";
  return `${what}${formatBytes(amount)} at ${formatRate(amount / busy)} bytes a cycle`;
}

function createTrack(label, bars, draw, describe) {
  return {
    label,
    height: TRACK_HEIGHT,
    draw: (view) => draw(view, getVisible(bars, view.x)),
    find({ x }, cycle) {
      const bar = findBar(bars, x, cycle);
      if (!bar) return null;
      const joined = bar.count > 1 ? [`${formatCount(bar.count)} commands, the longest of this layer`] : [];
      return { row: bar.layer, lines: [bar.layer.name, describe(bar), describeSpan(bar), ...joined] };
    },
  };
}

function createEngineTrack(label, bars, target) {
  function draw(view, visible) {
    const getShares = (bar) => [bar.busy / (bar.end - bar.start)];
    drawColumns(view, averageColumns(visible, view.x, getShares), getLayerColor);
    outlineCommands(view, visible);
  }
  return createTrack(label, bars, draw, (bar) => describeCommand(bar, target));
}

function createPathTrack(bars, causes) {
  const getShares = (bar) => bar.causes.map((cycles) => cycles / (bar.end - bar.start));
  const getCause = (index) => CAUSES[causes[index]];
  const draw = (view, visible) =>
    drawColumns(view, averageColumns(visible, view.x, getShares), (_, index) => getCause(index).color);
  const describe = (bar) =>
    getShares(bar)
      .flatMap((share, index) => (share ? [`${formatShare(share, 1)} ${getCause(index).label}`] : []))
      .join(", ");
  return createTrack("critical path, by cause", bars, draw, describe);
}

function createGroupTrack(groups) {
  return {
    label: "groups",
    height: TRACK_HEIGHT,
    draw({ context, x }) {
      for (const group of getVisible(groups, x)) {
        const [left, right] = clip(group, x);
        context.fillStyle = group.index % 2 ? "#cfd5de" : "#e6eaef";
        context.fillRect(left, 0, Math.max(right - left, 0), BAR_HEIGHT);
        [`${group.group}: ${group.name}`, `${group.group}`].some((text) =>
          drawLabel(context, text, left, right),
        );
      }
    },
    find({ x }, cycle) {
      const group = findBar(groups, x, cycle);
      return group && { row: group, lines: [`Group ${group.group}: ${group.name}`, describeSpan(group)] };
    },
  };
}

function createTracks({ groups, tracks, causes, target }) {
  return [
    createGroupTrack(groups),
    createPathTrack(tracks.path, causes),
    createEngineTrack("DMA loads", tracks.load, target),
    createEngineTrack(PARTS.matrix, tracks.matrix, target),
    createEngineTrack(PARTS.vector, tracks.vector, target),
    createEngineTrack("DMA stores", tracks.store, target),
    createEngineTrack(PARTS.control, tracks.control, target),
  ];
}
