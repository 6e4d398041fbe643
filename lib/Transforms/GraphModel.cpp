//===- GraphModel.cpp - Describes a function's layers to the planner ------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphModel.h"

using namespace mlir;
using namespace npu;

/// Returns true if only the commands of layers use `buffer`.
static bool isOnlyInLayers(Value buffer) {
  return llvm::all_of(buffer.getUsers(), [](Operation *user) {
    return isa<ViewOp>(user) ? isOnlyInLayers(user->getResult(0))
                             : isa<LayerOp>(user->getParentOp());
  });
}

FailureOr<GraphModel> GraphModel::build(func::FuncOp function) {
  GraphModel model;
  TensorNumbers numbers;
  BodyCache bodies;
  bool followsBarrier = false;
  for (Operation &op : function.getOps()) {
    SmallVector<LayerOp> layers;
    if (auto group = dyn_cast<GroupOp>(op))
      llvm::append_range(layers, group.getOps<LayerOp>());
    else if (auto layer = dyn_cast<LayerOp>(op))
      layers.push_back(layer);
    else
      followsBarrier |= !isa<AllocOp, npu::ConstantOp, ViewOp>(op);
    for (LayerOp layer : layers) {
      FailureOr<LayerModel> built = LayerModel::build(layer, numbers, bodies);
      if (failed(built))
        return failure();
      model.graph.layers.push_back(built->layer);
      model.graph.followsBarrier.push_back(
          std::exchange(followsBarrier, false));
      model.layers.push_back(std::move(*built));
    }
  }

  DenseMap<Type, int> types;
  for (Value root : llvm::make_first_range(numbers)) {
    auto type = cast<MemRefType>(root.getType());
    auto alloc = root.getDefiningOp<AllocOp>();
    bool isFree = alloc && !alloc.getAddress() && !isInSram(type) &&
                  type.getLayout().isIdentity() && isOnlyInLayers(root);
    model.graph.tensors.push_back(
        {type.getShape().vec(), getElementBytes(type.getElementType()),
         types.try_emplace(type, types.size()).first->second, isFree});
    model.roots.push_back(root);
    if (isInSram(type))
      model.sramBytes += llvm::alignTo(getSpanBytes(type),
                                       getTarget(function).getSramAlignBytes());
  }
  std::vector<int64_t> writtenBytes(model.roots.size());
  std::vector<bool> isWrittenWhole(model.roots.size());
  // Each part of a concatenation may be read before the next is written.
  std::vector<SmallVector<Value>> reads(model.roots.size());
  std::vector<bool> isReadEarly(model.roots.size());
  for (auto [index, layer] : llvm::enumerate(model.layers)) {
    for (auto kind : {LayerOperand::Kind::Input, LayerOperand::Kind::Output}) {
      for (auto [operand, buffer] :
           llvm::zip_equal(layer.layer.operands, layer.buffers)) {
        if (operand.kind != kind)
          continue;
        int number = operand.tensor;
        GraphTensor &tensor = model.graph.tensors[number];
        bool isInput = kind == LayerOperand::Kind::Input;
        std::vector<int> &users = isInput ? tensor.readers : tensor.writers;
        if (users.empty() || users.back() != int(index))
          users.push_back(index);
        if (isInput) {
          reads[number].push_back(buffer);
          continue;
        }
        writtenBytes[number] += operand.getSizeBytes();
        if (operand.getSizeBytes() == tensor.getSizeBytes())
          isWrittenWhole[number] = true;
        if (llvm::any_of(reads[number], [written = buffer](Value read) {
              return mayOverlap(read, written);
            }))
          isReadEarly[number] = true;
      }
    }
  }
  // The planner takes each element to be final before it is first read. A
  // tensor with parts that nothing writes stays in DRAM, where reading those is
  // no fault.
  for (auto [index, tensor] : llvm::enumerate(model.graph.tensors)) {
    tensor.isFree &=
        !isReadEarly[index] && !tensor.writers.empty() &&
        (isWrittenWhole[index] || writtenBytes[index] == tensor.getSizeBytes());
    // Nor could it tell which groups would keep such a tensor's meaning.
    if (isReadEarly[index])
      model.graph.followsBarrier.assign(model.graph.layers.size(), true);
  }
  return model;
}

bool GraphModel::hasPlans() const {
  return llvm::any_of(
      layers, [](const LayerModel &model) { return model.op.getPlanAttr(); });
}
