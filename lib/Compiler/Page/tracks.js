// The lanes of the timeline that have a bar for each group or command.
//
// A lane has a `label`, a `height`, `draw(view)` and `find(view, cycle, y)`, which returns the
// `row` at a place and the `lines` of its tooltip. The view has the canvas's `context`, moved to
// the lane's top, the scale `x`, and `getAlpha(layer)`, which fades what is not chosen.

const TRACK_HEIGHT = 22;
const BAR_HEIGHT = 18;
/** Narrower bars are averaged over each column of pixels. */
const MIN_BAR_PIXELS = 3;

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

function drawBars({ context, x, getAlpha }, bars, getColor, getLabel) {
  const fill = (bar, left, width, share) => {
    const height = Math.max(BAR_HEIGHT * Math.min(share, 1), 1);
    context.globalAlpha = getAlpha(bar.layer);
    context.fillStyle = getColor(bar);
    context.fillRect(left, BAR_HEIGHT - height, width, height);
  };
  const columns = [];
  for (const bar of getVisible(bars, x)) {
    const [left, right] = clip(bar, x);
    const share = bar.busy / (bar.end - bar.start);
    if (right - left >= MIN_BAR_PIXELS) {
      fill(bar, left, right - left - 0.7, share);
      if (share === 1) drawLabel(context, getLabel(bar), left, right);
      continue;
    }
    for (let pixel = Math.floor(left); pixel < right && left < right; ++pixel) {
      const busy = (Math.min(right, pixel + 1) - Math.max(left, pixel)) * share;
      const column = (columns[pixel] ??= { busy: 0, most: 0, bar });
      column.busy += busy;
      if (busy > column.most) Object.assign(column, { most: busy, bar });
    }
  }
  columns.forEach(({ bar, busy }, pixel) => fill(bar, pixel, 1, busy));
}

const describeSpan = ({ start, end }) =>
  `Cycles ${formatCount(start)} to ${formatCount(end)} (${formatCount(end - start)})`;

function describeCommand({ kind, amount, busy }) {
  if (kind === "issue") return "Submit or launch";
  if (kind === "matrix" || kind === "vector") return `The engine is ${formatShare(amount, busy)} full`;
  return `${formatBytes(amount)} at ${formatRate(amount / busy)} bytes a cycle`;
}

function createTrack(label, bars, getColor, getLabel, describe) {
  return {
    label,
    height: TRACK_HEIGHT,
    draw: (view) => drawBars(view, bars, getColor, getLabel),
    find({ x }, cycle) {
      const bar = findBar(bars, x, cycle);
      if (!bar) return null;
      const joined = bar.count > 1 ? [`${formatCount(bar.count)} commands, most of this layer`] : [];
      return { row: bar.layer, lines: [bar.layer.name, describe(bar), describeSpan(bar), ...joined] };
    },
  };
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

function createTracks({ groups, tracks }) {
  const getCause = (bar) => CAUSES[bar.kind];
  const createEngine = (label, bars) =>
    createTrack(
      label,
      bars,
      (bar) => getLayerColor(bar.layer),
      (bar) => shorten(bar.layer.name),
      describeCommand,
    );
  return [
    createGroupTrack(groups),
    createTrack(
      "critical path, by cause",
      tracks.path,
      (bar) => getCause(bar).color,
      (bar) => getCause(bar).label,
      (bar) => `Mostly ${getCause(bar).label}`,
    ),
    createEngine("DMA loads", tracks.load),
    createEngine(PARTS.matrix, tracks.matrix),
    createEngine(PARTS.vector, tracks.vector),
    createEngine("DMA stores", tracks.store),
    createEngine(PARTS.control, tracks.control),
  ];
}
