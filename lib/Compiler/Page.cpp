//===- Page.cpp - A run as one HTML page ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The page is drawn by the scripts in Page/. This file gives them their data:
// the JSON report, and what the trace shows, in rows of numbers that run.js
// reads back.

#include "npu/Compiler/Report.h"

#include "SramUse.h"

#include "npu/Machine/Arithmetic.h"
#include "npu/Machine/Timing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace npu;

static constexpr char kPage[] =
#include "Page/Page.inc"
    ;
static constexpr StringLiteral kDataMark = "{{data}}";

/// Beyond these, detail is given up, so that a page does not grow with its run.
static constexpr size_t kMaxBarsPerTrack = 50000;
static constexpr int64_t kSramColumns = 1024, kSramRows = 128;
static constexpr size_t kMaxSramTiles = kSramColumns * kSramRows;

namespace {
/// One or more commands, or steps of the critical path, on a track.
struct Bar {
  Span span;
  uint32_t layer;
  /// What adds up when bars are joined.
  SmallVector<int64_t, kNumCauses> sums;
  /// What is taken from the longest instead, as the layer is.
  SmallVector<int64_t, 3> traits = {};
  int64_t count = 1;
};
} // namespace

/// Joins neighbours until the bars are few enough.
static std::vector<Bar> coarsen(std::vector<Bar> bars) {
  if (bars.size() <= kMaxBarsPerTrack)
    return bars;
  // Any two neighbours of the result span more than this.
  int64_t maxCycles = ceilDiv(bars.back().span.end, kMaxBarsPerTrack / 2);
  std::vector<Bar> joined;
  int64_t longest = 0;
  for (const Bar &bar : bars) {
    int64_t cycles = bar.span.end - bar.span.start;
    if (joined.empty() || bar.span.end - joined.back().span.start > maxCycles) {
      joined.push_back(bar);
      longest = cycles;
      continue;
    }
    Bar &last = joined.back();
    last.span.end = bar.span.end;
    ++last.count;
    for (auto [sum, more] : llvm::zip_equal(last.sums, bar.sums))
      sum += more;
    if (cycles > longest) {
      longest = cycles;
      last.layer = bar.layer;
      last.traits = bar.traits;
    }
  }
  return joined;
}

/// Returns what the tiles hold at the points of a grid, as tiles one row high.
static std::vector<SramTile> sample(ArrayRef<SramTile> tiles, int64_t cycles,
                                    int64_t bytes) {
  int64_t width = ceilDiv(cycles, kSramColumns);
  int64_t height = ceilDiv(bytes, kSramRows);
  std::vector<const SramTile *> grid(kMaxSramTiles);
  for (const SramTile &tile : tiles)
    for (int64_t row = ceilDiv(tile.begin, height); row * height < tile.end;
         ++row)
      for (int64_t column = ceilDiv(tile.span.start, width);
           column * width < tile.span.end; ++column)
        grid[row * kSramColumns + column] = &tile;

  std::vector<SramTile> sampled;
  for (auto [index, tile] : llvm::enumerate(grid)) {
    if (!tile)
      continue;
    int64_t address = index / kSramColumns * height;
    int64_t cycle = index % kSramColumns * width;
    SramTile *last = sampled.empty() ? nullptr : &sampled.back();
    if (last && last->begin == address && last->span.end == cycle &&
        last->layer == tile->layer && last->contents == tile->contents)
      last->span.end += width;
    else
      sampled.push_back({address,
                         address + height,
                         {cycle, cycle + width},
                         tile->layer,
                         tile->contents});
  }
  return sampled;
}

static void writeRow(llvm::json::OStream &json, ArrayRef<int64_t> row) {
  for (int64_t number : row)
    json.value(number);
}

static void writeTrack(llvm::json::OStream &json, StringRef name,
                       std::vector<Bar> bars) {
  json.attributeArray(name, [&] {
    int64_t now = 0;
    for (const Bar &bar : coarsen(std::move(bars))) {
      writeRow(json, {bar.span.start - now, bar.span.end - bar.span.start,
                      bar.layer, bar.count});
      writeRow(json, bar.sums);
      writeRow(json, bar.traits);
      now = bar.span.end;
    }
  });
}

/// Its sums are its cycles, and its bytes or ideal cycles. Its traits are its
/// kind, and the `inner` and the `reduction` or `ops` that the trace has.
static Bar makeBar(const Report &report, const Timeline &timeline,
                   size_t index) {
  const Event &event = timeline.events[index];
  int64_t amount = 0, inner = 0, depth = 0;
  if (event.kind == Event::Kind::Matrix) {
    MatrixWork work = getWork(timeline.matrixCommands[event.command]);
    inner = work.shape.inner;
    depth = work.reduction;
  } else if (event.kind == Event::Kind::Vector) {
    VectorWork work = getWork(timeline.vectorCommands[event.command]);
    inner = work.shape.inner;
    depth = work.ops;
  }
  if (inner) {
    amount = std::llround(getIdealCycles(timeline, event));
  } else {
    Counters counters = timeline.countEvent(index);
    amount = counters.dramReadBytes + counters.dramWriteBytes;
  }
  return {event.span,
          report.getLayerIndex(event.header.layer),
          {event.span.end - event.span.start, amount},
          {int(event.kind), inner, depth}};
}

static void writeTracks(llvm::json::OStream &json, const Report &report,
                        const Timeline &timeline) {
  std::vector<Bar> path;
  path.reserve(report.criticalPath.size());
  for (const PathStep &step : report.criticalPath)
    path.push_back({step.span, step.layer,
                    llvm::to_vector<kNumCauses>(step.causes.cycles)});
  writeTrack(json, "path", std::move(path));

  constexpr StringRef kNames[] = {"load", "store", "matrix", "vector",
                                  "control"};
  std::array<std::vector<Bar>, std::size(kNames)> tracks;
  for (auto [index, event] : llvm::enumerate(timeline.events))
    if (event.kind != Event::Kind::Wait && event.span.start < event.span.end)
      tracks[std::min<int>(int(event.kind), NPU_NUM_QUEUES)].push_back(
          makeBar(report, timeline, index));
  for (auto [name, bars] : llvm::zip_equal(kNames, tracks))
    writeTrack(json, name, std::move(bars));
}

static void writeSram(llvm::json::OStream &json, const Report &report,
                      const Timeline &timeline) {
  std::vector<SramTile> tiles = findSramTiles(timeline);
  bool isSampled = tiles.size() > kMaxSramTiles;
  if (isSampled)
    tiles = sample(tiles, report.total.cycles, report.sramPeakBytes);
  llvm::sort(tiles, [](const SramTile &lhs, const SramTile &rhs) {
    return std::tie(lhs.span.start, lhs.begin) <
           std::tie(rhs.span.start, rhs.begin);
  });
  json.attribute("usable_bytes", report.target.getUsableSramBytes());
  json.attribute("is_sampled", isSampled);
  json.attributeArray("tiles", [&] {
    int64_t now = 0;
    for (const SramTile &tile : tiles) {
      writeRow(json, {tile.span.start - now, tile.span.end - tile.span.start,
                      tile.begin, tile.end - tile.begin,
                      report.getLayerIndex(tile.layer), int(tile.contents)});
      now = tile.span.start;
    }
  });
}

llvm::Error npu::checkPageSupport() {
  if (*kPage)
    return llvm::Error::success();
  return llvm::createStringError(
      "HTML reports need D3, which this build lacks; install it (node-d3 on "
      "Debian) or set NPU_D3, and build again; or ask for a .json report");
}

void npu::writePage(const Report &report, const Timeline &timeline,
                    StringRef title, raw_ostream &os) {
  std::string data;
  llvm::raw_string_ostream dataStream(data);
  llvm::json::OStream json(dataStream);
  json.object([&] {
    json.attribute("title", llvm::json::fixUTF8(title));
    json.attributeBegin("report");
    report.writeJson(json.rawValueBegin());
    json.rawValueEnd();
    json.attributeEnd();
    json.attributeObject("tracks",
                         [&] { writeTracks(json, report, timeline); });
    json.attributeObject("sram", [&] { writeSram(json, report, timeline); });
  });

  // The data is the text of a script element, which only a `<` can end.
  auto [before, after] = StringRef(kPage).split(kDataMark);
  os << before;
  llvm::interleave(llvm::split(data, '<'), os, "\\u003c");
  os << after;
}
