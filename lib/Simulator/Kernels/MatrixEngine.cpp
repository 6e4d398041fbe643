//===- MatrixEngine.cpp - Computes matrix commands ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/MatrixEngine.h"

#include "Routine.h"
#include "StagedCopies.h"

#include <type_traits>
#include <unordered_map>

using namespace npu;
using namespace npu::kernels;

/// A network's routines take a few megabytes. Past this, all are made anew.
constexpr size_t kMaxRoutineBytes = 64 << 20;

namespace {
/// A command without what its routine does not depend on.
struct Shape {
  explicit Shape(const npu_matrix_command &source) : command(source) {
    command.header = {};
    command.input.address = command.filter.address = command.init.address =
        command.output.address = 0;
  }

  bool operator==(const Shape &other) const {
    static_assert(std::has_unique_object_representations_v<npu_matrix_command>);
    return std::memcmp(&command, &other.command, sizeof(command)) == 0;
  }

  /// Takes the fields in which the commands of a network mostly differ.
  struct Hash {
    size_t operator()(const Shape &shape) const {
      size_t hash = uint32_t(shape.command.input_zero_point);
      auto mix = [&](int32_t value) { hash = 33 * hash + uint32_t(value); };
      for (unsigned loop = 0; loop < NPU_NUM_LOOPS; ++loop)
        mix(shape.command.extents[loop]);
      for (const npu_axis &axis : shape.command.axes)
        for (int32_t value : {axis.input_extent, axis.pad, axis.ring_start})
          mix(value);
      return hash;
    }
  };

  npu_matrix_command command;
};
} // namespace

/// Most commands differ from an earlier one only in their addresses, and
/// working one out takes about as long as computing it.
struct MatrixEngine::Workspace {
  const Routine &getRoutine(const npu_matrix_command &command);

  std::unordered_map<Shape, Routine, Shape::Hash> routines;
  size_t routineBytes = 0;
  StagedCopies stagedCopies;
  Buffer sums, scratch;
};

const Routine &
MatrixEngine::Workspace::getRoutine(const npu_matrix_command &command) {
  if (routineBytes > kMaxRoutineBytes)
    *this = {};
  auto [entry, isNew] = routines.try_emplace(Shape(command), command);
  if (isNew)
    routineBytes += entry->second.getMemorySize();
  return entry->second;
}

MatrixEngine::MatrixEngine() : workspace(std::make_unique<Workspace>()) {}

MatrixEngine::~MatrixEngine() = default;

void MatrixEngine::execute(const npu_matrix_command &command, std::byte *sram) {
  const Routine &routine = workspace->getRoutine(command);
  auto read = [&](const Staged &staged,
                  const npu_matrix_operand &operand) -> const std::byte * {
    int64_t address = operand.type == NPU_TYPE_NONE ? 0 : operand.address;
    return staged.copies.empty()
               ? sram + address
               : workspace->stagedCopies.get(staged.copies, sram, address,
                                             workspace->scratch);
  };
  std::byte *output = sram + command.output.address;
  for (const Routine::Part &part : routine.parts) {
    const CopyList &finish = part.output.copies;
    std::byte *sums = finish.empty()
                          ? output
                          : workspace->sums.reserve(finish.getSource().end);
    part.reduce(read(part.input, command.input),
                read(part.filter, command.filter),
                read(part.init, command.init), sums);
    if (!finish.empty())
      finish.run(output, sums, workspace->scratch);
  }
  noteWrite(command.output.address + routine.written.begin,
            command.output.address + routine.written.end);
}

void MatrixEngine::noteWrite(int64_t begin, int64_t end) {
  workspace->stagedCopies.invalidate({begin, end});
}
