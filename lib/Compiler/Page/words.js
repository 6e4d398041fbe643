// The words, colours and number formats that all views share.

const CAUSES = {
  compute: {
    label: "compute",
    color: "#2f74c0",
    meaning: "The matrix or the vector engine does useful work. Only a wider engine is faster.",
  },
  idle_lanes: {
    label: "idle lanes",
    color: "#9cc7ee",
    meaning:
      "An engine is busy but not full: rows shorter than the lanes, sums shorter than a step, " +
      "gathers, and the set-up of each command.",
  },
  dram: {
    label: "DRAM",
    color: "#e58a1f",
    meaning: "The DMA engine moves data, or pays for set-up, short runs and partial bursts.",
  },
  control: {
    label: "control processor",
    color: "#8e5bb5",
    meaning: "The control processor submits descriptors and launches commands.",
  },
  host: {
    label: "host",
    color: "#2e9a6b",
    meaning: "The control processor runs an op that neither engine can.",
  },
  waiting: {
    label: "waiting",
    color: "#d1495b",
    meaning: "The part that limits the group stands idle until another has finished.",
  },
};

/** What stands for a cause where there is none. */
const HIDDEN = {
  label: "hidden",
  color: "#b9bfc9",
  meaning:
    "None of it is on the critical path: the chain of commands, each held up by the one before, " +
    "that lasts as long as the run.",
};

const PARTS = {
  matrix: "matrix engine",
  vector: "vector engine",
  dma: "DMA engine",
  control: "control processor",
  host: "host",
};

const getBound = (row) => CAUSES[row.bound] ?? HIDDEN;
const getLayerColor = (layer) => d3.schemeTableau10[layer.index % 10];

const formatCount = d3.format(",.0f");
const formatRate = d3.format(",.3~r");

function formatShare(part, whole) {
  const share = whole ? part / whole : 0;
  return share > 0 && share < 0.005 ? "<1%" : d3.format(".0%")(share);
}

function formatBytes(bytes) {
  if (bytes < 2 ** 10) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${formatRate(bytes / 2 ** 10)} KiB` : `${formatRate(bytes / 2 ** 20)} MiB`;
}

/** Says what decides how full a matrix or vector command keeps its engine. */
function describeShape({ kind, inner, depth }, target) {
  const work = kind === "matrix" ? "products" : "operations";
  return `rows of ${formatCount(inner)} on ${target.lanes} lanes, ${formatCount(depth)} ${work} each`;
}

/** TFLite names a tensor after every op that was fused into it. The end of the first says most. */
function shorten(name) {
  const width = 30;
  if (name.length <= width) return name;
  const letters = [...name.split(";")[0]];
  return letters.length > width ? `…${letters.slice(1 - width).join("")}` : letters.join("");
}
