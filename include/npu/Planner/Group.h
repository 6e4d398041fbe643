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

/// A layer of a group, and its plan.
struct Member {
  const Layer *layer;
  const LayerPlan *plan;
};

/// The buffer of a tensor that never leaves its group.
struct Ring {
  /// `members` must have passed `findProblem`.
  Ring(const std::vector<Member> &members, size_t numShared, int tensor);

  int64_t getSizeBytes(const Target &target) const;

  /// The member that writes it, and as which of its operands.
  size_t writer = 0;
  const LayerOperand *operand = nullptr;
  std::vector<int64_t> shape;
  int wrapDim = 0;
};

/// The rows [begin, end) at step 0; each later step is `step` rows further on.
struct Stripe {
  int64_t begin;
  int64_t end;
  int64_t step;
};

/// Returns the rows of `dim` that the `outputs` of its loop need.
Stripe getNeededRows(const Layer &layer, const OperandDim &dim,
                     const Stripe &outputs);

/// Returns the dimension of `operand` that `loop` indexes, or -1.
int findDim(const LayerOperand &operand, int loop);

/// Says why `members` cannot run for `steps` of their shared loops, with the
/// tensors `rings` in rings, if they cannot.
std::optional<std::string> findProblem(const std::vector<Member> &members,
                                       const std::vector<int64_t> &steps,
                                       const std::vector<int> &rings);

} // namespace npu

#endif // NPU_PLANNER_GROUP_H
