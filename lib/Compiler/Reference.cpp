//===- Reference.cpp - Compares tensors with the reference ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reference.h"

#include "npu/Reference/Reference.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace npu;

static llvm::Error compareWithArray(const Tensor &actual,
                                    const reference::Array &array) {
  RankedTensorType type = actual.getType().clone(array.getShape());
  if (type != actual.getType())
    return llvm::createStringError(llvm::formatv(
        "it is a {0}, but should be a {1}", actual.getType(), type));
  Tensor expected(type);
  array.toBytes(expected.getBytes());
  return compare(actual, expected, array.isAfterHalf ? 1e-2 : 1e-4);
}

FailureOr<std::optional<Difference>>
npu::compareWithReference(func::FuncOp function, ArrayRef<Tensor> arguments,
                          ArrayRef<Tensor> results) {
  reference::Arrays inputs;
  for (auto [value, tensor] :
       llvm::zip_equal(function.getArguments(), arguments))
    inputs.push_back(reference::Array::fromBytes(getElementTypeOrSelf(value),
                                                 tensor.getType().getShape(),
                                                 tensor.getBytes()));
  FailureOr<reference::Arrays> expected =
      reference::run(function, std::move(inputs));
  if (failed(expected))
    return failure();
  for (const auto &[index, tensor, array] : llvm::enumerate(results, *expected))
    if (llvm::Error error = compareWithArray(tensor, array))
      return std::optional(Difference{index, llvm::toString(std::move(error))});
  return std::optional<Difference>();
}
