//===- PackConstants.cpp - Lays constants out as they are loaded ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Descriptors.h"

#include "npu/Machine/Arithmetic.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/StandIns.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_PACKCONSTANTSPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

namespace {
struct Load {
  CommandOpInterface op;
  RootedTransfer rooted;
};
} // namespace

/// Returns true if `transfer` reads consecutive bytes of DRAM in order.
static bool isPacked(const Transfer &transfer) {
  int64_t bytes = transfer.elementBytes;
  for (const Transfer::Level &level :
       ArrayRef(transfer.levels).take_front(transfer.numLevels)) {
    if (level.extent > 1 && level.dramStride != bytes)
      return false;
    bytes *= level.extent;
  }
  return true;
}

/// Appends what levels [0, level] of `transfer` read from `source` on.
static void gather(const Transfer &transfer, int level, const char *source,
                   std::vector<char> &packed) {
  auto [extent, stride, sramStride] = transfer.levels[level];
  if (level == 0)
    packed.insert(packed.end(), source,
                  source + extent * transfer.elementBytes);
  for (int64_t i = 0; level && i < extent; ++i)
    gather(transfer, level - 1, source + i * stride, packed);
}

static void pack(npu::ConstantOp constant, MutableArrayRef<Load> loads,
                 const Target &target) {
  std::vector<char> storage;
  // The tiles of a stand-in get their places, but have no bytes to gather.
  bool hasBytes = !isStandIn(constant.getValue());
  FailureOr<ArrayRef<char>> bytes =
      hasBytes ? getBytes(constant.getValue(), storage) : ArrayRef<char>();
  int64_t elementBytes = getElementBytes(constant.getType().getElementType());
  if (failed(bytes) ||
      llvm::all_of(
          loads,
          [](const Load &load) { return isPacked(load.rooted.transfer); }) ||
      llvm::any_of(loads, [&](const Load &load) {
        return load.rooted.transfer.numLevels > NPU_MAX_DMA_LEVELS;
      }))
    return;

  // Tiles that overlap, or that are cut in several ways, are stored again.
  int64_t limitBytes = std::min<int64_t>(
      4 * getDenseBytes(constant.getValue().getShapedType()) + 65536,
      kMaxBufferBytes);
  int64_t alignBytes = std::lcm(
      std::lcm(target.dram_burst_bytes, target.dma_align_bytes), int64_t{8});
  std::vector<char> packed;
  int64_t packedBytes = 0;
  std::map<std::vector<int64_t>, int64_t> tileOffsets;
  for (Load &load : loads) {
    Transfer &transfer = load.rooted.transfer;
    MutableArrayRef<Transfer::Level> levels(transfer.levels.data(),
                                            transfer.numLevels);
    std::vector<int64_t> tile = {transfer.dramOffset, transfer.elementBytes};
    for (const Transfer::Level &level : levels)
      tile.insert(tile.end(), {level.extent, level.dramStride});
    auto [entry, isNew] =
        tileOffsets.try_emplace(tile, roundUp(packedBytes, alignBytes));
    if (isNew) {
      packedBytes = entry->second + transfer.getSizeBytes();
      if (packedBytes > limitBytes)
        return;
    }
    if (isNew && hasBytes) {
      packed.resize(entry->second);
      gather(transfer, transfer.numLevels - 1,
             bytes->data() + transfer.dramOffset, packed);
    }
    transfer.dramOffset = entry->second;
    int64_t strideBytes = transfer.elementBytes;
    for (Transfer::Level &level : levels)
      level.dramStride = std::exchange(strideBytes, strideBytes * level.extent);
    transfer.simplify();
  }

  OpBuilder builder(constant);
  packedBytes = roundUp(packedBytes, elementBytes);
  packed.resize(hasBytes ? packedBytes : 0);
  Type elementType = constant.getType().getElementType();
  if (hasSpareBits(elementType))
    elementType = builder.getIntegerType(8 * elementBytes);
  auto type = RankedTensorType::get(packedBytes / elementBytes, elementType);
  Value replacement = npu::ConstantOp::create(
      builder, constant.getLoc(),
      hasBytes ? ElementsAttr(DenseElementsAttr::getFromRawBuffer(type, packed))
               : ElementsAttr(createStandIn(type)));
  for (Load &load : loads) {
    builder.setInsertionPoint(load.op);
    load.rooted.dram = replacement;
    load.op->replaceAllUsesWith(
        createDescriptor(builder, load.op, load.op.getState(), load.rooted,
                         load.rooted.transfer.asDescriptor()));
    load.op->erase();
  }
}

LogicalResult npu::packConstants(func::FuncOp function) {
  if (failed(verifyFlat(function, /*allowCopies=*/true)))
    return failure();
  // A second run would pack the pieces that later passes cut the loads into.
  NPUDialect::PackedAttrHelper packed(function.getContext());
  if (packed.isAttrPresent(function))
    return success();
  packed.setAttr(function, UnitAttr::get(function.getContext()));

  llvm::MapVector<Operation *, SmallVector<Load, 0>> loads;
  for (auto op : function.getOps<CommandOpInterface>()) {
    if (op.getQueue() != NPU_QUEUE_LOAD ||
        !getPosition(op.getBuffers().front())
             .root.getDefiningOp<npu::ConstantOp>())
      continue;
    RootedTransfer rooted(op);
    rooted.transfer.simplify();
    loads[rooted.dram.getDefiningOp()].push_back({op, rooted});
  }
  Target target = getTarget(function);
  for (auto &[constant, ownLoads] : loads)
    pack(cast<npu::ConstantOp>(constant), ownLoads, target);

  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(function.front())))
    if (isa<npu::ConstantOp, ViewOp>(op) && op.use_empty())
      op.erase();
  return success();
}

namespace {
struct PackConstants : npu::impl::PackConstantsPassBase<PackConstants> {
  void runOnOperation() override {
    if (isProgram(getOperation()) && failed(packConstants(getOperation())))
      signalPassFailure();
  }
};
} // namespace
