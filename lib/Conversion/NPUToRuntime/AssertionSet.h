//===- AssertionSet.h - The assertions of a program, as data --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_NPUTORUNTIME_ASSERTIONSET_H
#define NPU_LIB_CONVERSION_NPUTORUNTIME_ASSERTIONSET_H

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace npu {

/// Makes an `npu_assertion` of each `cf.assert` of a program, and the code that
/// reports its failure.
class AssertionSet {
public:
  /// The constants go before `program`, and their locations are appended to
  /// `sources`.
  AssertionSet(mlir::func::FuncOp program,
               llvm::SmallVectorImpl<mlir::Location> &sources)
      : program(program), sources(sources) {}

  /// Builds code that stores the address of the constant for `op` at `slot`,
  /// unless `holds` is true or `slot` has an earlier failure.
  void createCheck(mlir::ImplicitLocOpBuilder &b, mlir::cf::AssertOp op,
                   mlir::Value holds, mlir::Value slot);

private:
  mlir::LLVM::GlobalOp createConstant(mlir::cf::AssertOp op);

  mlir::func::FuncOp program;
  llvm::SmallVectorImpl<mlir::Location> &sources;
  llvm::DenseMap<std::pair<mlir::Location, mlir::StringAttr>,
                 mlir::LLVM::GlobalOp>
      constants;
};

} // namespace npu

#endif // NPU_LIB_CONVERSION_NPUTORUNTIME_ASSERTIONSET_H
