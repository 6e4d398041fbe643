//===- CommandGraph.h - The commands of a flat program --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_COMMANDGRAPH_H
#define NPU_LIB_TRANSFORMS_COMMANDGRAPH_H

#include "npu/Dialect/Encoding.h"
#include "npu/Machine/Access.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

struct CommandNode {
  CommandOpInterface op;
  npu_queue queue;
  int64_t cycles;
  /// Earlier commands of the same stretch that it must follow.
  llvm::SmallVector<uint32_t, 4> predecessors = {};
};

/// The commands between two host ops, which nothing may cross.
struct Stretch {
  std::vector<CommandNode> nodes;
  /// The host op or the return that ends it.
  mlir::Operation *end = nullptr;
};

enum class Order {
  /// A command follows those that touch its bytes, if either writes them.
  Conflicts,
  /// A command follows those whose tokens it names.
  Tokens
};

/// Calls `visit`, which may rewrite the commands, on each stretch. Fails with
/// an error unless `function` is flat and allocated.
mlir::LogicalResult
forEachStretch(mlir::func::FuncOp function, Order order,
               llvm::function_ref<void(const Stretch &)> visit);

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_COMMANDGRAPH_H
