//===- Work.h - The ops that the machine charges for ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_WORK_H
#define NPU_DIALECT_WORK_H

// The machine charges for a body by counting its ops:
//
// - Constants, casts, loop indices, assertions, and comparisons that only feed
//   assertions count 0. A division, a root or a transcendental counts 4, and
//   any other op 1.
// - An op on whole tensors counts that much for each element that it moves.
// - A loop counts its body, and at least 1, for every trip. A linalg op,
//   `tensor.generate` and `tensor.pad` are loops too.
// - A scalar op counts in the innermost loop that changes one of its operands,
//   as if it had been hoisted there. If no loop around it does, it is free.
// - The scalar ops of a branch always count, as those before a select do. Its
//   loops and its ops on tensors count only when it is taken.

#include "mlir/IR/Block.h"

namespace npu {

/// Returns the count for one run of `body`, the body of a vector command.
int64_t countOps(mlir::Block &body);

/// The work of some ops on the host. Counts saturate.
struct HostWork {
  /// The most that one host op may have.
  static constexpr uint64_t kMaxPoints = uint64_t{1} << 40, kMaxOps = 1 << 20;

  /// A block that runs as often as data decides, and what each run counts.
  struct Metered {
    mlir::Block *block;
    uint64_t ops;
  };

  /// Emits an error about `op`, whose work this is, if it has too much.
  mlir::LogicalResult checkLimits(mlir::Operation *op) const;

  /// What is known before the run is the product of these two. If all of it is
  /// in one loop, they are its trips and the count of its body.
  uint64_t points = 0;
  uint64_t ops = 1;
  /// The rest, which has to be counted during the run.
  llvm::SmallVector<Metered> metered;
};

HostWork getHostWork(llvm::iterator_range<mlir::Block::iterator> ops);

} // namespace npu

#endif // NPU_DIALECT_WORK_H
