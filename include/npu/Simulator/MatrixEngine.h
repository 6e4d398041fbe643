//===- MatrixEngine.h - Computes matrix commands --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_SIMULATOR_MATRIXENGINE_H
#define NPU_SIMULATOR_MATRIXENGINE_H

#include "npu/Machine/Commands.h"

#include <cstddef>
#include <memory>

namespace npu {

/// Computes the values of matrix commands with the widest instructions that the
/// host has. The result has the same bits on every host, NaN payloads aside.
class MatrixEngine {
public:
  /// The engine may read, but never write, this far past the end of an operand.
  static constexpr size_t kOverreadBytes = 256;

  MatrixEngine();
  ~MatrixEngine();

  /// Executes `command` on `sram`. It must have passed the `Checker`: no extent
  /// is 0, and its operands are in bounds and overlap only as the machine
  /// allows.
  void execute(const npu_matrix_command &command, std::byte *sram);

  /// Says that something else has written bytes of SRAM from `begin` up to
  /// `end`. The engine keeps rearranged copies of its operands until then.
  void noteWrite(int64_t begin, int64_t end);

private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace;
};

} // namespace npu

#endif // NPU_SIMULATOR_MATRIXENGINE_H
