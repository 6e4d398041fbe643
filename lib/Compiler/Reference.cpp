//===- Reference.cpp - Results by upstream's plain lowering ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Reference.h"

#include "Jit.h"

#include "npu/Conversion/HostCode.h"
#include "npu/Runtime/Runtime.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

/// Returns true if a 16-bit float goes into `value`, or is `value`.
static bool dependsOnHalf(Value value) {
  auto isHalf = [](Type type) {
    return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(type));
  };
  SetVector<Value> values;
  values.insert(value);
  for (size_t i = 0; i < values.size(); ++i) {
    if (isHalf(values[i].getType()))
      return true;
    if (Operation *op = values[i].getDefiningOp())
      op->walk([&](Operation *nested) {
        values.insert_range(nested->getOperands());
      });
  }
  return false;
}

LogicalResult npu::checkAgainstReference(ModuleOp module,
                                         ArrayRef<Tensor> arguments,
                                         ArrayRef<Tensor> results) {
  SmallVector<func::FuncOp> functions =
      llvm::filter_to_vector(module.getOps<func::FuncOp>(), isProgram);
  if (functions.empty() || llvm::any_of(functions.front().getResultTypes(),
                                        llvm::IsaPred<MemRefType>))
    return emitError(
        module.getLoc(),
        "only a function on tensors has a reference to check against");
  func::FuncOp function = functions.front();
  Operation *terminator = function.front().getTerminator();
  Location loc = terminator->getLoc();
  auto tolerances =
      llvm::map_to_vector(terminator->getOperands(), [](Value value) {
        return dependsOnHalf(value) ? 1e-2 : 1e-4;
      });

  std::vector<Tensor> expected;
  for (const Tensor &result : results)
    expected.emplace_back(result.getType());
  SmallVector<void *> buffers;
  SmallVector<Address> addresses;
  for (const Tensor &tensor : llvm::concat<const Tensor>(arguments, expected)) {
    addresses.push_back({int64_t(buffers.size()), 0});
    buffers.push_back(const_cast<char *>(tensor.getBytes().data()));
  }

  MLIRContext *context = module.getContext();
  context->loadDialect<bufferization::BufferizationDialect, LLVM::LLVMDialect,
                       memref::MemRefDialect>();
  OpBuilder builder(function);
  std::string name = (function.getName() + ".reference").str();
  createHostFunction(builder, loc, name, function.front(),
                     ArrayRef(addresses).take_front(arguments.size()),
                     ArrayRef(addresses).take_back(results.size()));
  function.erase();
  auto passes = PassManager::on<ModuleOp>(context);
  addLLVMLowering(passes, /*useLibm=*/true);
  std::unique_ptr<ExecutionEngine> engine =
      succeeded(passes.run(module)) ? compileForHost(module, /*optimize=*/true)
                                    : nullptr;
  if (!engine)
    return failure();
  llvm::Expected<void *> entry = engine->lookup(name);
  if (!entry)
    return emitError(loc) << "cannot link the reference: "
                          << llvm::toString(entry.takeError());
  reinterpret_cast<npu_host_function>(*entry)(buffers.data());

  for (auto [index, result, reference, tolerance] :
       llvm::enumerate(results, expected, tolerances))
    if (llvm::Error error = compare(result, reference, tolerance))
      return emitError(loc)
             << "result " << index << " does not match the reference: "
             << llvm::toString(std::move(error));
  return success();
}
