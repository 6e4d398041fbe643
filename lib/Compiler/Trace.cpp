//===- Trace.cpp - A run as Chrome trace JSON -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Report.h"

#include "npu/Machine/Timing.h"
#include "npu/Transforms/TargetFile.h"

#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace npu;

/// By `Event::Kind`. The control processor's three share a track.
static constexpr StringRef kCategories[] = {
    "load", "store", "matrix", "vector", "issue", "wait", "host"};
static constexpr StringRef kTracks[] = {"load queue", "store queue",
                                        "matrix engine", "vector engine",
                                        "control processor"};

namespace {
class TraceWriter {
public:
  TraceWriter(const Timeline &timeline, ArrayRef<LayerInfoAttr> layers,
              llvm::json::OStream &json)
      : timeline(timeline), layers(layers), json(json) {}

  void writeEvent(int64_t id);

private:
  void writeArguments(const Event &event);
  void writeDescriptor(const npu_descriptor &descriptor);
  void writeRegion(int64_t address, int64_t elementBytes,
                   ArrayRef<StridedRegion::Level> levels);
  template <typename CommandT>
  void writeCompute(const CommandT &command, LaneShape shape);

  const Timeline &timeline;
  ArrayRef<LayerInfoAttr> layers;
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

  if (event.kind == Event::Kind::Load || event.kind == Event::Kind::Store) {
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

void TraceWriter::writeEvent(int64_t id) {
  const Event &event = timeline.events[id];
  int kind = int(event.kind);
  double cyclesPerMicrosecond = timeline.target.clock_mhz;
  bool isNamed =
      event.header.layer < layers.size() && event.kind != Event::Kind::Issue;
  json.object([&] {
    json.attribute("name", llvm::json::fixUTF8(
                               isNamed ? layers[event.header.layer].getName()
                                       : kCategories[kind]));
    json.attribute("cat", kCategories[kind]);
    json.attribute("ph", "X");
    json.attribute("pid", 0);
    json.attribute("tid", std::min<int>(kind, NPU_NUM_QUEUES));
    json.attribute("ts", event.span.start / cyclesPerMicrosecond);
    json.attribute("dur",
                   (event.span.end - event.span.start) / cyclesPerMicrosecond);
    json.attributeObject("args", [&] {
      json.attribute("id", id);
      json.attribute("start", event.span.start);
      json.attribute("end", event.span.end);
      writeArguments(event);
    });
  });
  if (kind < NPU_NUM_QUEUES)
    ids[kind].push_back(id);
  else if (event.kind == Event::Kind::Issue)
    lastIssue = id;
}

void npu::writeTrace(const Timeline &timeline, ArrayRef<LayerInfoAttr> layers,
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
      for (auto [track, name] : llvm::enumerate(kTracks))
        json.value(
            llvm::json::Object{{"name", "thread_name"},
                               {"ph", "M"},
                               {"pid", 0},
                               {"tid", int64_t(track)},
                               {"args", llvm::json::Object{{"name", name}}}});
      TraceWriter writer(timeline, layers, json);
      for (size_t id = 0; id < timeline.events.size(); ++id)
        writer.writeEvent(id);
    });
  });
  os << '\n';
}
