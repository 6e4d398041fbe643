//===- Deployment.h - Compiles ahead of time ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_DEPLOYMENT_H
#define NPU_COMPILER_DEPLOYMENT_H

#include "npu/Compiler/ScheduledProgram.h"

namespace npu {

struct DeploymentOptions {
  /// Function `@main` becomes `npu_<name>_main`. What cannot be in an
  /// identifier becomes an underscore.
  std::string name = "model";
  /// By default, the host's.
  std::string triple;
  /// By default, the one that Clang takes for the triple. The host's is
  /// `native`. The results have the same bits with any.
  std::string cpu;
  /// As in `+avx2,+fma`.
  std::string features;
  /// If false, the entry point takes the address of the weights.
  bool embedsWeights = true;
};

/// What a program needs, beside the runtime and a driver, to run a model.
struct Deployment {
  llvm::SmallString<0> object;
  std::string header;
  /// Empty if they are in the object.
  std::vector<char> weights;
  /// Of a run that has checked and timed every command.
  Report report;
  Timeline timeline;
};

/// Equal inputs give equal bytes. If it fails, it has emitted an error.
mlir::FailureOr<Deployment> deploy(ScheduledProgram program,
                                   const DeploymentOptions &options);

} // namespace npu

#endif // NPU_COMPILER_DEPLOYMENT_H
