//===- Graph.cpp - A program as the planner sees it -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Planner/Graph.h"

#include <numeric>

using namespace npu;

int64_t GraphTensor::getSizeBytes() const {
  return std::accumulate(shape.begin(), shape.end(), elementBytes,
                         std::multiplies<>());
}

int Graph::getLastUse(int index) const {
  const GraphTensor &tensor = tensors[index];
  return std::max(tensor.writers.empty() ? 0 : tensor.writers.back(),
                  tensor.readers.empty() ? 0 : tensor.readers.back());
}
