//===- Encoding.h - Flat ops as the machine's commands --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_ENCODING_H
#define NPU_DIALECT_ENCODING_H

// Each function here takes an op whose amounts are all constants, and leaves
// the header of the command zero.

#include "npu/Dialect/MemoryMap.h"
#include "npu/Machine/Transfer.h"

namespace npu {

/// Fails with an error unless `function` is a list of commands with constant
/// amounts. With `allowCopies` they need not all be descriptors yet.
mlir::LogicalResult verifyFlat(mlir::FunctionOpInterface function,
                               bool allowCopies = false);

/// A copy or a descriptor, with offsets from the start of its two root buffers.
struct RootedTransfer {
  explicit RootedTransfer(CommandOpInterface op);

  Transfer transfer;
  mlir::Value dram;
  mlir::Value sram;
  bool isLoad;
};

npu_descriptor encode(DmaOpInterface op, const MemoryMap &memory);
npu_matrix_command encode(MatrixOpInterface op, const MemoryMap &memory);
/// Leaves the kernel, and what follows from the body, zero too.
npu_vector_command encode(VectorOpInterface op, const MemoryMap &memory);
npu_host_command encode(HostOp op);

/// Returns the command with all of its operands at address 0.
npu_matrix_command encodeShape(MatrixOpInterface op);

/// Finds the bodies of vector commands, and analyses each once.
class BodyCache {
public:
  mlir::Block &getBody(VectorOpInterface op);
  int64_t getOps(VectorOpInterface op);
  /// Returns true for a reduction whose body may not be reordered.
  bool isSerial(VectorOpInterface op);

private:
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Block *, int64_t> ops;
  /// By the body and the number of its inputs.
  llvm::DenseMap<std::pair<mlir::Block *, unsigned>, bool> serial;
};

/// Calls `visit` with the encoding of `op`, whichever kind of command it is.
template <typename Visitor>
void visitEncoded(CommandOpInterface op, const MemoryMap &memory,
                  BodyCache &bodies, Visitor &&visit) {
  if (auto dma = llvm::dyn_cast<DmaOpInterface>(*op))
    return visit(encode(dma, memory));
  if (auto matrix = llvm::dyn_cast<MatrixOpInterface>(*op))
    return visit(encode(matrix, memory));
  auto vector = llvm::cast<VectorOpInterface>(*op);
  npu_vector_command command = encode(vector, memory);
  command.ops = bodies.getOps(vector);
  command.is_serial = bodies.isSerial(vector);
  visit(command);
}

} // namespace npu

#endif // NPU_DIALECT_ENCODING_H
