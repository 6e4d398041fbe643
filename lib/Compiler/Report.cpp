//===- Report.cpp - What a run cost, layer by layer -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Report.h"

#include "npu/Transforms/TargetFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace npu;
using llvm::formatv;

StringRef LayerReport::getBound() const {
  std::pair<int64_t, StringRef> parts[] = {{counters.matrixCycles, "matrix"},
                                           {counters.vectorCycles, "vector"},
                                           {counters.dmaCycles, "dma"},
                                           {counters.issueCycles, "control"},
                                           {counters.hostCycles, "host"}};
  return llvm::max_element(parts, llvm::less_first())->second;
}

static int64_t getWork(const Counters &counters) {
  return std::max({counters.matrixCycles, counters.vectorCycles,
                   counters.dmaCycles, counters.hostCycles});
}

Report::Report(const Timeline &timeline, ArrayRef<LayerInfoAttr> infos,
               Location loc)
    : target(timeline.target), total{LayerInfoAttr(), timeline.count()},
      sramPeakBytes(timeline.sramPeakBytes) {
  total.cycles = total.counters.endCycle;
  std::vector<Counters> counters = timeline.countByLayer(infos.size());
  for (auto [info, own] : llvm::zip(infos, counters)) {
    layers.push_back({info, own});
    predictedCycles += info.getPredictedCycles();
  }
  if (getWork(counters.back())) {
    StringRef engine = counters.back().matrixCycles   ? "matrix"
                       : counters.back().vectorCycles ? "vector"
                                                      : "dma";
    layers.push_back(
        {LayerInfoAttr::get(loc.getContext(), "commands", loc, engine, "", "",
                            PlanAttr(),
                            infos.empty() ? 0 : infos.back().getGroup() + 1, 0),
         counters.back()});
  }

  // A group lasts from the end of the one before to its own end. Its layers
  // share that time by their work.
  int64_t now = 0;
  for (MutableArrayRef<LayerReport> rest = layers; !rest.empty();) {
    auto group = rest.take_while([&](const LayerReport &layer) {
      return layer.info.getGroup() == rest.front().info.getGroup();
    });
    rest = rest.drop_front(group.size());
    int64_t end = rest.empty() ? total.cycles : now, work = 0;
    for (const LayerReport &layer : group) {
      end = std::max(end, layer.counters.endCycle);
      work += getWork(layer.counters);
    }
    for (LayerReport &layer : group) {
      int64_t own = getWork(layer.counters);
      layer.cycles = own == work ? end - now
                                 : std::llround(double(end - now) * own / work);
      now += layer.cycles;
      work -= own;
    }
  }
}

std::string npu::formatLocation(Location loc) {
  auto file = loc->findInstanceOf<FileLineColLoc>();
  return file && file.getLine()
             ? formatv("{0}:{1}:{2}", file.getFilename().getValue(),
                       file.getLine(), file.getColumn())
                   .str()
             : "";
}

static void writeFigures(llvm::json::OStream &json, const LayerReport &part) {
  const Counters &counters = part.counters;
  json.attribute("cycles", part.cycles);
  json.attribute("macs", counters.macs);
  json.attribute("dram_read_bytes", counters.dramReadBytes);
  json.attribute("dram_write_bytes", counters.dramWriteBytes);
  json.attribute("descriptors", counters.descriptors);
  json.attribute("chains", counters.chains);
  json.attribute("matrix_cycles", counters.matrixCycles);
  json.attribute("vector_cycles", counters.vectorCycles);
  json.attribute("dma_cycles", counters.dmaCycles);
  json.attribute("control_cycles", counters.issueCycles);
  json.attribute("host_cycles", counters.hostCycles);
  json.attribute("mac_utilization", part.getUtilization());
  json.attribute("reuse_factor", part.getReuse());
  json.attribute("bound", part.getBound());
}

static void writeLayer(llvm::json::OStream &json, const LayerReport &layer) {
  LayerInfoAttr info = layer.info;
  auto writeText = [&](StringRef key, StringRef text) {
    json.attribute(key, text.empty() ? llvm::json::Value(nullptr)
                                     : llvm::json::fixUTF8(text));
  };
  writeText("name", info.getName());
  writeText("location", formatLocation(info.getLocation()));
  writeText("engine", info.getEngine());
  writeText("host_reason", info.getReason());
  json.attribute("group", info.getGroup());
  writeText("layout", info.getLayout());
  LayerPlan plan = info.getPlan() ? info.getPlan().getPlan() : LayerPlan();
  json.attributeObject("tiles", [&] {
    for (const TiledLoop &loop : plan.loops)
      json.attribute(StringRef(&loop.letter, 1), loop.size);
  });
  json.attributeArray("buffers", [&] {
    for (const Staging &staging : plan.stagings)
      json.value(staging.slots);
  });
  json.attribute("predicted_cycles", info.getPredictedCycles());
  writeFigures(json, layer);
}

void Report::writeJson(raw_ostream &os) const {
  llvm::json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    writeFigures(json, total);
    json.attribute("predicted_cycles", predictedCycles);
    json.attribute("sram_peak_bytes", sramPeakBytes);
    json.attribute("compile_seconds", compileSeconds);
    json.attribute("run_seconds", runSeconds);
    json.attributeBegin("target");
    writeTarget(json, target);
    json.attributeEnd();
    json.attributeArray("layers", [&] {
      for (const LayerReport &layer : layers)
        json.object([&] { writeLayer(json, layer); });
    });
  });
  os << '\n';
}

/// Returns `text` without what a terminal would act on.
static std::string sanitize(StringRef text) {
  std::string result = llvm::json::fixUTF8(text);
  std::replace_if(
      result.begin(), result.end(),
      [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return result;
}

/// TFLite names a tensor after every op that was fused into it, joined by
/// semicolons. The table shows the end of the first.
static std::string abbreviate(StringRef name) {
  constexpr size_t kMaxWidth = 48;
  if (name.size() > kMaxWidth)
    name = name.split(';').first;
  return name.size() > kMaxWidth ? "..." + name.take_back(kMaxWidth - 3).str()
                                 : name.str();
}

static std::vector<std::string> getCells(const LayerReport &layer) {
  LayerInfoAttr info = layer.info;
  SmallVector<std::string> tiles, buffers;
  if (PlanAttr plan = info.getPlan()) {
    for (const TiledLoop &loop : plan.getLoops())
      tiles.push_back(loop.letter + ("=" + std::to_string(loop.size)));
    for (const Staging &staging : plan.getStagings())
      if (staging.slots)
        buffers.push_back(std::to_string(staging.slots));
  }
  const Counters &counters = layer.counters;
  return {sanitize(abbreviate(info.getName())),
          sanitize(info.getEngine()),
          sanitize(info.getLayout()),
          llvm::join(tiles, ","),
          llvm::join(buffers, ","),
          layer.getBound().str(),
          std::to_string(info.getGroup()),
          formatv("{0:N}", layer.cycles),
          formatv("{0:N}", counters.dramReadBytes + counters.dramWriteBytes),
          formatv("{0:N}", counters.descriptors),
          formatv("{0:P1}", layer.getUtilization()),
          formatv("{0:F1}", layer.getReuse())};
}

void Report::writeTable(raw_ostream &os) const {
  constexpr size_t kNumTextColumns = 6;
  std::vector<std::vector<std::string>> rows = {
      {"layer", "engine", "layout", "tile", "slots", "bound", "group", "cycles",
       "DRAM bytes", "descriptors", "MAC use", "reuse"}};
  llvm::append_range(rows, llvm::map_range(layers, getCells));
  std::vector<size_t> widths(rows.front().size());
  for (const std::vector<std::string> &row : rows)
    for (auto [width, cell] : llvm::zip_equal(widths, row))
      width = std::max(width, cell.size());
  for (const std::vector<std::string> &row : rows) {
    for (auto [column, cell, width] : llvm::enumerate(row, widths))
      os << (column ? "  " : "")
         << (column < kNumTextColumns ? llvm::left_justify(cell, width)
                                      : llvm::right_justify(cell, width));
    os << '\n';
  }

  const Counters &counters = total.counters;
  os << formatv("\ntarget       {0}\n", sanitize(target.name))
     << formatv(
            "cycles       {0:N} ({1:F3} ms at {2} MHz; {3:N} on the host)\n",
            total.cycles, total.cycles / (1e3 * target.clock_mhz),
            target.clock_mhz, counters.hostCycles)
     << formatv("MACs         {0:N} ({1:P1} utilisation)\n", counters.macs,
                total.getUtilization())
     << formatv("DRAM bytes   {0:N} ({1:N} read, {2:N} written)\n",
                counters.dramReadBytes + counters.dramWriteBytes,
                counters.dramReadBytes, counters.dramWriteBytes)
     << formatv("descriptors  {0:N} in {1:N} chains\n", counters.descriptors,
                counters.chains)
     << formatv("SRAM bytes   {0:N} of {1:N}\n", sramPeakBytes,
                target.getUsableSramBytes())
     << formatv("seconds      {0:F3} to compile, {1:F3} to run\n",
                compileSeconds, runSeconds);
}
