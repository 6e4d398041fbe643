//===- npu-print-reference.cpp - Prints what the reference computes -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Runs each public function of a file, none of which may have arguments, and
// prints its name and then a line for each result. It links nothing of the
// compiler, so it also shows that the reference needs none of it.

#include "npu/Reference/Reference.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/SourceMgr.h"

#include <bit>
#include <cmath>

using namespace mlir;
using namespace npu::reference;

static void printElement(Type type, Cell cell) {
  double real = std::bit_cast<double>(cell);
  if (!isa<FloatType>(type) && (type.isUnsignedInteger() || type.isInteger(1)))
    llvm::outs() << (cell & llvm::maxUIntN(type.getIntOrFloatBitWidth()));
  else if (!isa<FloatType>(type))
    llvm::outs() << cell;
  else if (std::isnan(real))
    llvm::outs() << "nan";
  else
    llvm::outs() << llvm::format("%.6g", real);
}

static void print(const Array &array) {
  llvm::outs() << RankedTensorType::get(array.getShape(),
                                        array.getElementType())
               << " [";
  llvm::interleaveComma(array.getCells(), llvm::outs(), [&](Cell cell) {
    printElement(array.getElementType(), cell);
  });
  llvm::outs() << "]\n";
}

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: npu-print-reference FILE\n";
    return EXIT_FAILURE;
  }
  DialectRegistry registry;
  registry
      .insert<affine::AffineDialect, arith::ArithDialect,
              bufferization::BufferizationDialect, cf::ControlFlowDialect,
              func::FuncDialect, index::IndexDialect, linalg::LinalgDialect,
              math::MathDialect, ml_program::MLProgramDialect, scf::SCFDialect,
              tensor::TensorDialect, tosa::TosaDialect, ub::UBDialect>();
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler printer(sources, &context);
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(argv[1], sources, &context);
  if (!module)
    return EXIT_FAILURE;

  int status = EXIT_SUCCESS;
  for (func::FuncOp function : module->getOps<func::FuncOp>()) {
    if (!function.isPublic())
      continue;
    llvm::outs() << "@" << function.getName() << "\n";
    if (FailureOr<Arrays> results = run(function, {}); succeeded(results))
      llvm::for_each(*results, print);
    else
      status = EXIT_FAILURE;
  }
  return status;
}
