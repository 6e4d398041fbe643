//===- Builders.h - Creates commands on whole buffers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_BUILDERS_H
#define NPU_DIALECT_BUILDERS_H

#include "npu/Dialect/NPU.h"

namespace npu {

/// An operand of a command.
struct LetteredBuffer {
  mlir::Value buffer;
  std::string letters;
};

/// Creates a compute command on whole buffers.
template <typename OpT>
OpT createCommand(mlir::OpBuilder &builder, mlir::Location loc,
                  llvm::ArrayRef<LetteredBuffer> inputs,
                  llvm::ArrayRef<LetteredBuffer> outputs,
                  llvm::ArrayRef<Amount> extras = {}) {
  CommandState state;
  for (const LetteredBuffer &operand :
       llvm::concat<const LetteredBuffer>(inputs, outputs))
    state.windows.push_back(Window::of(operand.buffer));
  state.extras.assign(extras);
  auto op = OpT::create(builder, loc, state);
  auto getLetters = [](const LetteredBuffer &operand) {
    return operand.letters;
  };
  op.setDimsAttr(DimsAttr::get(builder.getContext(),
                               llvm::map_to_vector(inputs, getLetters),
                               llvm::map_to_vector(outputs, getLetters)));
  return op;
}

/// Creates a map that writes `from` to `to`, rounding or truncating if their
/// types differ. If `from` has no buffer, it writes `splat`.
void createMove(mlir::OpBuilder &builder, mlir::Location loc,
                const LetteredBuffer &from, const LetteredBuffer &to,
                mlir::TypedAttr splat = {});

/// Rounds or truncates `value` to `type`, unless it has that type.
mlir::Value createNarrowing(mlir::OpBuilder &builder, mlir::Location loc,
                            mlir::Value value, mlir::Type type);

} // namespace npu

#endif // NPU_DIALECT_BUILDERS_H
