//===- Group.h - Layers that run step by step together --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_GROUP_H
#define NPU_PLANNER_GROUP_H

// The layers of a group share their outermost loops. Along the innermost of
// these, each layer computes each row once, and what the next still needs stays
// in a ring. Along the others, a layer computes again the halo that it shares
// with the step before.

#include "npu/Planner/CostModel.h"

namespace npu {

constexpr size_t kMaxSharedLoops = 3;

/// The rows [begin, end) at step 0; each later step is `step` rows further on.
struct Stripe {
  int64_t getSize() const { return end - begin; }

  int64_t begin = 0;
  int64_t end = 0;
  int64_t step = 0;
};

/// What one shared loop does to a loop of a layer, or a dimension of a tensor.
struct Cut {
  int index = kNoLoop;
  Stripe rows;
};

/// A layer of a group, and its cut for each shared loop.
struct Member {
  explicit Member(const Layer &layer) : layer(&layer) {}
  /// `plan` must have passed `findProblem`, and share at most
  /// `kMaxSharedLoops`.
  Member(const Layer &layer, const LayerPlan &plan);

  /// Returns the dimension of `operand` that a shared loop cuts, or -1, and the
  /// rows of it that the layer touches.
  Cut getRows(const LayerOperand &operand, size_t level) const;

  const Layer *layer;
  std::array<Cut, kMaxSharedLoops> cuts;
};

struct Group {
  size_t getInnermost() const { return numShared - 1; }

  /// Returns true if `writer` may write the rows of its `output` over those of
  /// `tensor`, which earlier members read.
  bool mayOverwrite(size_t writer, const LayerOperand &output,
                    int tensor) const;

  /// Returns true if the members that read `tensor` step through it alike, so
  /// that one ring can serve them all.
  bool readsAlike(int tensor) const;

  std::vector<Member> members;
  size_t numShared = 0;
};

/// The rows of a tensor that a group still needs. Either a member writes them,
/// or the group loads them for all of its members.
struct Ring {
  Ring(const Group &group, int tensor);

  int64_t getSizeBytes(const Target &target) const;
  /// Estimates what a loaded ring takes over `steps` of the shared loops.
  StagingCost getLoadCost(const std::vector<int64_t> &steps,
                          const Target &target) const;

  /// The operand that writes it, or else the first that reads it.
  const LayerOperand *operand = nullptr;
  /// For each shared loop, the rows that arrive in one step.
  std::array<Cut, kMaxSharedLoops> cuts;
  /// The part of the tensor that is in use, and of that, what the ring holds.
  Extents extents{};
  Extents shape{};
  int wrapDim = 0;
};

/// Says why `group` cannot run for `steps` of its shared loops with `plans` for
/// its members and the tensors `rings` in rings, if it cannot.
std::optional<std::string> findProblem(const Group &group,
                                       const std::vector<LayerPlan> &plans,
                                       const std::vector<int64_t> &steps,
                                       const std::vector<int> &rings);

} // namespace npu

#endif // NPU_PLANNER_GROUP_H
