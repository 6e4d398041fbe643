// The lane of the timeline that shows SRAM as address against time. tracks.js says what a lane is.

/** In the order of `SramTile::Contents`. */
const CONTENTS = [
  { label: "weights and constants", color: "#b8a27c" },
  { label: "loaded arguments and activations", color: "#e9c23c" },
  { label: "matrix results", color: "#47588f" },
  { label: "vector results", color: "#55b3a5" },
];

function createSramLane({ sram, total }, redraw) {
  const height = 230;
  // A program that uses a corner of a large SRAM would be too thin to see.
  const top = Math.min(sram.usable_bytes, 1.25 * total.sram_peak_bytes || Infinity);
  const y = d3.scaleLinear([0, top], [height, 4]);
  // A seam between tiles shows the slots of a buffer. Between samples it would mean nothing.
  const trim = (size) => (size > 3 && !sram.is_sampled ? size - 0.7 : size);
  const snap = sram.is_sampled ? Math.round : Number;
  let isByLayer = false;

  const legend = d3.select("#sram-legend");
  for (const contents of CONTENTS) appendSwatch(legend, contents);
  onPick("fill", (value) => {
    isByLayer = value === "layer";
    legend.property("hidden", isByLayer);
    redraw();
  });

  return {
    label: "SRAM",
    height,
    drawAxis(parent) {
      const step = 2 ** Math.max(Math.ceil(Math.log2(top / 8)), 0);
      parent.call(d3.axisLeft(y).tickValues(d3.range(0, top + 1, step)).tickFormat(formatBytes));
    },
    draw({ context, x, getAlpha }) {
      const [start, end] = x.domain();
      for (const tile of sram.tiles) {
        if (tile.start >= end) break;
        if (tile.end <= start) continue;
        const [left, right] = clip(tile, x);
        const upper = snap(y(tile.address + tile.bytes));
        const [wide, high] = [right - left, snap(y(tile.address)) - upper];
        context.globalAlpha = getAlpha(tile.layer);
        context.fillStyle = isByLayer ? getLayerColor(tile.layer) : CONTENTS[tile.contents].color;
        context.fillRect(left, upper, trim(wide), trim(high));
      }
    },
    find(_, cycle, pixel) {
      const address = y.invert(pixel);
      const live = sram.tiles.filter((tile) => tile.start <= cycle && cycle < tile.end);
      const sum = (tiles) => formatBytes(d3.sum(tiles, (tile) => tile.bytes));
      const about = sram.is_sampled ? "About " : "";
      const usable = formatBytes(sram.usable_bytes);
      const inUse = `${about}${sum(live)} of ${usable} in use at cycle ${formatCount(cycle)}`;
      const tile = live.find((tile) => tile.address <= address && address < tile.address + tile.bytes);
      if (!tile) return { row: null, lines: [inUse] };
      const name = `${tile.layer.name}: ${CONTENTS[tile.contents].label}`;
      if (sram.is_sampled) return { row: tile.layer, lines: [name, inUse] };
      const buffer = live.filter(({ layer, contents }) => layer === tile.layer && contents === tile.contents);
      const place = `${formatBytes(tile.bytes)} at address ${formatCount(tile.address)}`;
      return {
        row: tile.layer,
        lines: [name, `${place}; ${sum(buffer)} in all its slots`, describeSpan(tile), inUse],
      };
    },
  };
}
