// Reads the data that Page.cpp writes.

/** In the order of `Event::Kind`. */
const EVENT_KINDS = ["load", "store", "matrix", "vector", "issue", "wait", "host"];

/** Cuts a flat list of numbers into rows, and makes an object of each. */
function readRows(numbers, width, read) {
  return d3.range(0, numbers.length, width).map((at) => read(numbers.slice(at, at + width)));
}

/** `readRest` takes the `numRest` sums and traits of a bar. */
function readBars(numbers, layers, numRest, readRest) {
  let end = 0;
  return readRows(numbers, 4 + numRest, ([gap, cycles, layer, count, ...rest]) => {
    const start = end + gap;
    end = start + cycles;
    return { start, end, layer: layers[layer], count, ...readRest(rest) };
  });
}

function readTracks({ path, ...engines }, layers, numCauses) {
  const tracks = { path: readBars(path, layers, numCauses, (causes) => ({ causes })) };
  const readCommand = ([busy, amount, kind, inner, depth]) => {
    return { busy, amount, kind: EVENT_KINDS[kind], inner, depth };
  };
  for (const [name, numbers] of Object.entries(engines))
    tracks[name] = readBars(numbers, layers, 5, readCommand);
  return tracks;
}

function readTiles(numbers, layers) {
  let start = 0;
  return readRows(numbers, 6, ([gap, cycles, address, bytes, layer, contents]) => {
    start += gap;
    return { start, end: start + cycles, address, bytes, layer: layers[layer], contents };
  });
}

/** Adds what the page derives from the figures of a layer, a group or the run. */
function extend(figures, target) {
  const bytes = figures.dram_read_bytes + figures.dram_write_bytes;
  return {
    ...figures,
    bytes,
    idealDramCycles: bytes / target.dram_bytes_per_cycle,
    pathCycles: d3.sum(Object.values(figures.critical_cycles)),
  };
}

/** A layer or a group is a "row": it has `members`, its layers, and a `parent`, its group. */
function readRun({ title, report, tracks, sram }) {
  const { target } = report;
  const layers = report.layers.map((figures, index) => {
    const layer = { ...extend(figures, target), index, name: figures.name ?? `layer ${index}` };
    return Object.assign(layer, { members: [layer] });
  });
  const groups = report.groups.map((figures, index) => {
    const members = layers.slice(figures.first_layer, figures.first_layer + figures.num_layers);
    const ends = members.length > 1 ? [members[0], members.at(-1)] : members;
    const group = {
      ...extend(figures, target),
      index,
      members,
      name: ends.map((layer) => shorten(layer.name)).join(" to "),
      start: figures.start_cycle,
      end: figures.start_cycle + figures.cycles,
    };
    for (const row of [group, ...members]) row.parent = group;
    return group;
  });

  const causes = Object.keys(report.critical_cycles);
  return {
    title,
    target,
    total: extend(report, target),
    layers,
    groups,
    causes,
    tracks: readTracks(tracks, layers, causes.length),
    sram: { ...sram, tiles: readTiles(sram.tiles, layers) },
  };
}
