//===- Trace.cpp - A run as Chrome trace JSON -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Report.h"

#include "SramUse.h"

#include "npu/Machine/Timing.h"
#include "npu/Transforms/TargetFile.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace npu;

/// By `Event::Kind`.
static constexpr StringRef kCategories[] = {
    "load", "store", "matrix", "vector", "issue", "wait", "host"};

/// Perfetto takes process and thread 0 for the kernel's idle task.
static constexpr int kProcess = 1;

namespace {
/// The threads of the trace, from the top down.
enum Track { Groups = 1, Path, Load, Matrix, Vector, Store, Control };

/// The value of a counter from each of some cycles on, in order of time.
using Samples = std::vector<std::pair<int64_t, double>>;

class TraceWriter {
public:
  TraceWriter(const Report &report, const Timeline &timeline,
              llvm::json::OStream &json)
      : report(report), timeline(timeline), json(json) {}

  void writeTrackNames();
  void writeGroups();
  void writeCriticalPath();
  void writeEvent(int64_t id);
  void writeCounter(StringRef name, StringRef unit, const Samples &samples);

private:
  std::string getLayerName(uint32_t layer) const {
    return llvm::json::fixUTF8(
        report.layers[report.getLayerIndex(layer)].info.getName());
  }
  /// Viewers count whole nanoseconds. If they rounded a start and a duration
  /// apart, neighbours could overlap.
  int64_t getNanoseconds(int64_t cycle) const {
    return std::llround(1e3 * cycle / timeline.target.clock_mhz);
  }
  void writeTime(StringRef key, int64_t nanoseconds);
  void writeSlice(StringRef name, StringRef category, Track track, Span span,
                  function_ref<void()> writeMoreArguments);
  void writeArguments(const Event &event);
  void writeDescriptor(const npu_descriptor &descriptor);
  void writeRegion(int64_t address, int64_t elementBytes,
                   ArrayRef<StridedRegion::Level> levels);
  template <typename CommandT>
  void writeCompute(const CommandT &command, LaneShape shape);

  const Report &report;
  const Timeline &timeline;
  llvm::json::OStream &json;
  /// The ids of the commands of each queue so far.
  std::array<std::vector<int64_t>, NPU_NUM_QUEUES> ids;
  int64_t lastIssue = 0;
};
} // namespace

void TraceWriter::writeRegion(int64_t address, int64_t elementBytes,
                              ArrayRef<StridedRegion::Level> levels) {
  json.array([&] {
    json.value(address);
    json.value(elementBytes);
    for (StridedRegion::Level level : levels) {
      json.array([&] {
        json.value(level.extent);
        json.value(level.strideBytes);
      });
    }
  });
}

void TraceWriter::writeDescriptor(const npu_descriptor &descriptor) {
  auto writeSide = [&](StringRef key, int64_t address, const int64_t *strides) {
    SmallVector<StridedRegion::Level> levels;
    for (uint32_t i = 0; i < descriptor.num_levels; ++i)
      levels.push_back({descriptor.extents[i], strides[i]});
    json.attributeBegin(key);
    writeRegion(address, descriptor.element_bytes, levels);
    json.attributeEnd();
  };
  writeSide("dram",
            timeline.bufferAddresses[descriptor.dram_buffer] +
                descriptor.dram_offset,
            descriptor.dram_strides);
  writeSide("sram", descriptor.sram_address, descriptor.sram_strides);
}

template <typename CommandT>
void TraceWriter::writeCompute(const CommandT &command, LaneShape shape) {
  json.attribute("outer", shape.outer);
  json.attribute("inner", shape.inner);
  std::vector<Access> accesses;
  appendAccesses(command, accesses);
  for (bool isWrite : {false, true}) {
    json.attributeArray(isWrite ? "writes" : "reads", [&] {
      for (const Access &access : accesses)
        if (StridedRegion region = access.region.normalize();
            access.isWrite == isWrite)
          writeRegion(region.address, region.elementBytes,
                      ArrayRef(region.levels).take_front(region.numLevels));
    });
  }
}

void TraceWriter::writeArguments(const Event &event) {
  if (int(event.kind) < NPU_NUM_QUEUES)
    json.attribute("issue", lastIssue);
  if (int(event.kind) < NPU_NUM_QUEUES || event.kind == Event::Kind::Wait) {
    json.attributeArray("after", [&] {
      for (auto [queue, count] : llvm::zip_equal(ids, event.header.after))
        if (count)
          json.value(queue[count - 1]);
    });
  }

  if (event.isTransfer()) {
    writeDescriptor(timeline.descriptors[event.command]);
  } else if (event.kind == Event::Kind::Matrix) {
    MatrixWork work = getWork(timeline.matrixCommands[event.command]);
    json.attribute("mode", work.isDot ? "dot" : "window");
    json.attribute("reduction", work.reduction);
    json.attribute("element_bytes", work.elementBytes);
    writeCompute(timeline.matrixCommands[event.command], work.shape);
  } else if (event.kind == Event::Kind::Vector) {
    VectorWork work = getWork(timeline.vectorCommands[event.command]);
    json.attribute("ops", work.ops);
    json.attribute("gather", work.gathers);
    writeCompute(timeline.vectorCommands[event.command], work.shape);
  } else if (event.kind == Event::Kind::Host) {
    const npu_host_command &command = timeline.hostCommands[event.command];
    json.attribute("points", command.points);
    json.attribute("ops", command.ops);
    json.attribute("read_bytes", command.read_bytes);
    json.attribute("write_bytes", command.write_bytes);
  }
}

void TraceWriter::writeTime(StringRef key, int64_t nanoseconds) {
  json.attributeBegin(key);
  json.rawValue([&](raw_ostream &os) {
    os << llvm::formatv("{0}.{1,0+3}", nanoseconds / 1000, nanoseconds % 1000);
  });
  json.attributeEnd();
}

void TraceWriter::writeSlice(StringRef name, StringRef category, Track track,
                             Span span,
                             function_ref<void()> writeMoreArguments) {
  json.object([&] {
    json.attribute("name", name);
    json.attribute("cat", category);
    json.attribute("ph", "X");
    json.attribute("pid", kProcess);
    json.attribute("tid", int(track));
    writeTime("ts", getNanoseconds(span.start));
    writeTime("dur", getNanoseconds(span.end) - getNanoseconds(span.start));
    json.attributeObject("args", [&] {
      json.attribute("start", span.start);
      json.attribute("end", span.end);
      writeMoreArguments();
    });
  });
}

void TraceWriter::writeTrackNames() {
  auto writeMetadata = [&](StringRef name, int thread, StringRef key,
                           llvm::json::Value value) {
    json.value(llvm::json::Object{
        {"name", name},
        {"ph", "M"},
        {"pid", kProcess},
        {"tid", thread},
        {"args", llvm::json::Object{{key, std::move(value)}}}});
  };
  writeMetadata("process_name", Groups, "name",
                "NPU " + llvm::json::fixUTF8(timeline.target.name));
  constexpr std::pair<Track, StringRef> kNames[] = {
      {Groups, "groups"},
      {Path, "critical path"},
      {Load, "load queue"},
      {Matrix, "matrix engine"},
      {Vector, "vector engine"},
      {Store, "store queue"},
      {Control, "control processor"}};
  for (auto [track, name] : kNames) {
    writeMetadata("thread_name", track, "name", name);
    writeMetadata("thread_sort_index", track, "sort_index", int(track));
  }
}

void TraceWriter::writeGroups() {
  for (const GroupReport &group : report.groups) {
    std::string name = getLayerName(group.firstLayer);
    if (group.numLayers > 1)
      name += " to " + getLayerName(group.firstLayer + group.numLayers - 1);
    writeSlice(name, "group", Groups,
               {group.startCycle, group.startCycle + group.cycles}, [&] {
                 json.attribute(
                     "group", report.layers[group.firstLayer].info.getGroup());
               });
  }
}

void TraceWriter::writeCriticalPath() {
  for (ArrayRef<PathStep> rest = report.criticalPath; !rest.empty();) {
    const PathStep &first = rest.front();
    std::optional<Cause> cause = first.causes.findLargest();
    ArrayRef<PathStep> alike = rest.take_while([&](const PathStep &step) {
      return step.layer == first.layer && step.part == first.part &&
             step.causes.findLargest() == cause;
    });
    rest = rest.drop_front(alike.size());
    writeSlice(getName(*cause), "critical", Path,
               {first.span.start, alike.back().span.end}, [&] {
                 json.attribute("layer", getLayerName(first.layer));
                 json.attribute("part", getName(first.part));
               });
  }
}

void TraceWriter::writeEvent(int64_t id) {
  constexpr Track kQueueTracks[NPU_NUM_QUEUES] = {Load, Store, Matrix, Vector};
  const Event &event = timeline.events[id];
  int kind = int(event.kind);
  std::string name;
  if (event.kind == Event::Kind::Issue)
    name = timeline.events[id + 1].isTransfer() ? "submit" : "launch";
  else if (event.kind == Event::Kind::Wait)
    name = "wait";
  else
    name = getLayerName(event.header.layer);
  writeSlice(name, kCategories[kind],
             kind < NPU_NUM_QUEUES ? kQueueTracks[kind] : Control, event.span,
             [&] {
               json.attribute("id", id);
               writeArguments(event);
             });
  if (kind < NPU_NUM_QUEUES)
    ids[kind].push_back(id);
  else if (event.kind == Event::Kind::Issue)
    lastIssue = id;
}

void TraceWriter::writeCounter(StringRef name, StringRef unit,
                               const Samples &samples) {
  std::optional<double> shown;
  for (auto [index, sample] : llvm::enumerate(samples)) {
    // The last sample of a cycle is the one that holds.
    if ((index + 1 < samples.size() &&
         samples[index + 1].first == sample.first) ||
        shown == sample.second)
      continue;
    shown = sample.second;
    json.object([&, cycle = sample.first] {
      json.attribute("name", name);
      json.attribute("ph", "C");
      json.attribute("pid", kProcess);
      writeTime("ts", getNanoseconds(cycle));
      json.attributeObject("args", [&] { json.attribute(unit, *shown); });
    });
  }
}

static Samples sampleSramBytes(const Timeline &timeline) {
  Samples samples = {{0, 0}};
  for (const SramTile &tile : findSramTiles(timeline)) {
    samples.emplace_back(tile.span.start, tile.end - tile.begin);
    samples.emplace_back(tile.span.end, tile.begin - tile.end);
  }
  llvm::sort(samples);
  double bytes = 0;
  for (double &change : llvm::make_second_range(samples))
    change = bytes += change;
  return samples;
}

/// Each transfer or host op moves its bytes evenly over its time.
static Samples sampleGigabytesPerSecond(const Timeline &timeline,
                                        int64_t Counters::*direction) {
  Samples samples = {{0, 0}};
  for (auto [id, event] : llvm::enumerate(timeline.events)) {
    if (double bytes = timeline.countEvent(id).*direction) {
      samples.emplace_back(event.span.start,
                           bytes * timeline.target.clock_mhz / 1e3 /
                               (event.span.end - event.span.start));
      samples.emplace_back(event.span.end, 0);
    }
  }
  return samples;
}

void npu::writeTrace(const Report &report, const Timeline &timeline,
                     raw_ostream &os) {
  llvm::json::OStream json(os);
  json.object([&] {
    json.attribute("displayTimeUnit", "ns");
    json.attributeObject("otherData", [&] {
      json.attributeBegin("target");
      writeTarget(json, timeline.target);
      json.attributeEnd();
    });
    json.attributeArray("traceEvents", [&] {
      TraceWriter writer(report, timeline, json);
      writer.writeTrackNames();
      writer.writeGroups();
      writer.writeCriticalPath();
      for (size_t id = 0; id < timeline.events.size(); ++id)
        writer.writeEvent(id);
      writer.writeCounter("SRAM in use", "bytes", sampleSramBytes(timeline));
      writer.writeCounter(
          "DRAM read", "GB/s",
          sampleGigabytesPerSecond(timeline, &Counters::dramReadBytes));
      writer.writeCounter(
          "DRAM write", "GB/s",
          sampleGigabytesPerSecond(timeline, &Counters::dramWriteBytes));
    });
  });
  os << '\n';
}
