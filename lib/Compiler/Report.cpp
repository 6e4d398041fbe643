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

Part Figures::getBusiest() const {
  CyclesByPart busy{{counters.matrixCycles, counters.vectorCycles,
                     counters.dmaCycles, counters.issueCycles,
                     counters.hostCycles}};
  return busy.findLargest().value_or(Part::Matrix);
}

Figures &Figures::operator+=(const Figures &other) {
  for (int64_t Counters::*sum :
       {&Counters::macs, &Counters::dramReadBytes, &Counters::dramWriteBytes,
        &Counters::loadedElements, &Counters::descriptors, &Counters::chains,
        &Counters::dmaCycles, &Counters::matrixCycles, &Counters::vectorCycles,
        &Counters::issueCycles, &Counters::hostCycles})
    counters.*sum += other.counters.*sum;
  counters.idealMatrixCycles += other.counters.idealMatrixCycles;
  counters.endCycle = std::max(counters.endCycle, other.counters.endCycle);
  cycles += other.cycles;
  critical += other.critical;
  waitingFor += other.waitingFor;
  return *this;
}

static int64_t getWork(const Counters &counters) {
  return std::max({counters.matrixCycles, counters.vectorCycles,
                   counters.dmaCycles, counters.hostCycles});
}

static std::vector<LayerReport> countLayers(const Timeline &timeline,
                                            ArrayRef<LayerInfoAttr> infos,
                                            Location loc) {
  std::vector<LayerReport> layers;
  auto add = [&](LayerInfoAttr info, const Counters &counters) {
    layers.emplace_back().info = info;
    layers.back().counters = counters;
  };
  std::vector<Counters> counters = timeline.countByLayer(infos.size());
  for (auto [info, own] : llvm::zip(infos, counters))
    add(info, own);
  if (const Counters &rest = counters.back(); getWork(rest)) {
    StringRef engine = rest.matrixCycles   ? "matrix"
                       : rest.vectorCycles ? "vector"
                                           : "dma";
    add(LayerInfoAttr::get(loc.getContext(), "commands", loc, engine, "", "",
                           PlanAttr(),
                           infos.empty() ? 0 : infos.back().getGroup() + 1, 0),
        rest);
  }
  return layers;
}

/// Divides the time from `now` to `end` among the layers of a group by their
/// work.
static void shareCycles(MutableArrayRef<LayerReport> group, int64_t now,
                        int64_t end) {
  int64_t work = 0;
  for (const LayerReport &layer : group)
    work += getWork(layer.counters);
  for (LayerReport &layer : group) {
    int64_t own = getWork(layer.counters);
    layer.cycles =
        own == work ? end - now : std::llround(double(end - now) * own / work);
    now += layer.cycles;
    work -= own;
  }
}

Report::Report(const Timeline &timeline, ArrayRef<LayerInfoAttr> infos,
               Location loc)
    : target(timeline.target), layers(countLayers(timeline, infos, loc)),
      sramPeakBytes(timeline.sramPeakBytes),
      isLowerBound(timeline.isLowerBound) {
  std::vector<uint32_t> groupIndices;
  for (auto [index, layer] : llvm::enumerate(layers)) {
    if (!index || layer.info.getGroup() != layers[index - 1].info.getGroup())
      groups.emplace_back().firstLayer = index;
    ++groups.back().numLayers;
    groupIndices.push_back(groups.size() - 1);
    predictedCycles += layer.info.getPredictedCycles();
  }

  criticalPath = findCriticalPath(timeline, groupIndices);
  for (const PathStep &step : criticalPath) {
    layers[step.layer].critical += step.causes;
    layers[step.layer].waitingFor[step.part] += step.causes[Cause::Waiting];
  }

  for (GroupReport &group : groups) {
    auto members =
        MutableArrayRef(layers).slice(group.firstLayer, group.numLayers);
    int64_t end = group.startCycle = total.cycles;
    for (const LayerReport &layer : members)
      end = std::max(end, layer.counters.endCycle);
    shareCycles(members, group.startCycle, end);
    for (const LayerReport &layer : members)
      group += layer;
    total += group;
  }
}

template <typename EnumT, size_t Size>
static llvm::json::Value nameLargest(const CyclesBy<EnumT, Size> &cycles) {
  std::optional<EnumT> largest = cycles.findLargest();
  return largest ? llvm::json::Value(getName(*largest)) : nullptr;
}

static void writeFigures(llvm::json::OStream &json, const Figures &part) {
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
  json.attribute("ideal_matrix_cycles", counters.idealMatrixCycles);
  json.attribute("busiest", getName(part.getBusiest()));
  json.attribute("bound", nameLargest(part.critical));
  json.attribute("waiting_for", nameLargest(part.waitingFor));
  json.attributeObject("critical_cycles", [&] {
    for (auto [cause, cycles] : llvm::enumerate(part.critical.cycles))
      json.attribute(getName(Cause(cause)), cycles);
  });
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

static void writeGroup(llvm::json::OStream &json, const GroupReport &group,
                       int64_t number) {
  json.attribute("group", number);
  json.attribute("first_layer", group.firstLayer);
  json.attribute("num_layers", group.numLayers);
  json.attribute("start_cycle", group.startCycle);
  writeFigures(json, group);
}

void Report::writeJson(raw_ostream &os) const {
  llvm::json::OStream json(os, /*IndentSize=*/2);
  json.object([&] {
    writeFigures(json, total);
    json.attribute("cycles_are_lower_bound", isLowerBound);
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
    json.attributeArray("groups", [&] {
      for (const GroupReport &group : groups)
        json.object([&] {
          writeGroup(json, group, layers[group.firstLayer].info.getGroup());
        });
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
  std::optional<Cause> bound = layer.critical.findLargest();
  return {sanitize(abbreviate(info.getName())),
          sanitize(info.getEngine()),
          sanitize(info.getLayout()),
          llvm::join(tiles, ","),
          llvm::join(buffers, ","),
          bound ? getName(*bound).str() : "",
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
    for (const auto &[column, cell, width] : llvm::enumerate(row, widths))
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
     << (isLowerBound ? "             a lower bound: only a run on data counts "
                        "the trips of some host loops\n"
                      : "")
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
