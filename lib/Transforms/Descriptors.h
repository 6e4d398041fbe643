//===- Descriptors.h - Writes transfers back as ops -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_DESCRIPTORS_H
#define NPU_LIB_TRANSFORMS_DESCRIPTORS_H

#include "npu/Dialect/Encoding.h"

namespace npu {

/// Creates the descriptor op for `descriptor`, whose offsets are from the start
/// of the roots of `transfer`. The op takes the dependencies and the asynchrony
/// of `state`, and the location and the layer of `original`.
inline DmaOpInterface createDescriptor(mlir::OpBuilder &builder,
                                       CommandOpInterface original,
                                       CommandState state,
                                       const RootedTransfer &transfer,
                                       const npu_descriptor &descriptor) {
  int64_t elementBytes = descriptor.element_bytes;
  auto appendPair = [&](int64_t dramBytes, int64_t sramBytes) {
    state.extras.push_back((transfer.isLoad ? dramBytes : sramBytes) /
                           elementBytes);
    state.extras.push_back((transfer.isLoad ? sramBytes : dramBytes) /
                           elementBytes);
  };
  // A root of another element type is seen as a list of those of the transfer.
  mlir::Type elementType =
      llvm::cast<mlir::MemRefType>(original.getBuffers().front().getType())
          .getElementType();
  auto getWindow = [&](mlir::Value root) {
    auto type = llvm::cast<mlir::MemRefType>(root.getType());
    if (type.getElementType() != elementType)
      root = createView(builder, original.getLoc(), {root},
                        getStridedType(getSpanBytes(type) / elementBytes, 1,
                                       elementType, type.getMemorySpace()));
    return Window{root, {}};
  };
  state.windows = {getWindow(transfer.isLoad ? transfer.dram : transfer.sram),
                   getWindow(transfer.isLoad ? transfer.sram : transfer.dram)};
  state.hasWindows = false;
  state.extras.clear();
  appendPair(descriptor.dram_offset, descriptor.sram_address);
  state.extras.push_back(descriptor.extents[0]);
  for (uint32_t i = 1; i < descriptor.num_levels; ++i) {
    state.extras.push_back(descriptor.extents[i]);
    appendPair(descriptor.dram_strides[i], descriptor.sram_strides[i]);
  }
  DmaOpInterface op = createDma(builder, original.getLoc(), state);
  op.setLayer(original.getLayer());
  return op;
}

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_DESCRIPTORS_H
