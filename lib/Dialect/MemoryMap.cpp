//===- MemoryMap.cpp - Where the buffers of a function are ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/MemoryMap.h"

#include "npu/Machine/Access.h"
#include "npu/Machine/Arithmetic.h"
#include "npu/Runtime/Driver.h"

using namespace mlir;
using namespace npu;

static bool isDenseInDram(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.hasStaticShape() && buffer.getLayout().isIdentity() &&
         !buffer.getMemorySpace() &&
         isSupportedElementType(buffer.getElementType());
}

FailureOr<DenseMap<Value, unsigned>>
npu::findResultBuffers(FunctionOpInterface function) {
  DenseMap<Value, unsigned> results;
  Operation *terminator = function.front().getTerminator();
  for (auto [index, result] : llvm::enumerate(terminator->getOperands())) {
    Value root = getPosition(result).root;
    if (!isDenseInDram(result.getType()) || !root.getDefiningOp<AllocOp>() ||
        getSpanBytes(cast<MemRefType>(root.getType())) !=
            getSpanBytes(cast<MemRefType>(result.getType())) ||
        !results.try_emplace(root, index).second)
      return terminator->emitError() << "result " << index
                                     << " must be a dense buffer in DRAM that "
                                        "the function allocates for it alone";
  }
  return results;
}

LogicalResult npu::checkDramBytes(Location loc, uint64_t bytes) {
  if (bytes <= kMaxDramBytes)
    return success();
  return emitError(loc) << "the program needs " << bytes
                        << " bytes of DRAM, but the limit is " << kMaxDramBytes
                        << "; use a smaller batch or input";
}

FailureOr<MemoryMap> MemoryMap::build(FunctionOpInterface function) {
  FailureOr<DenseMap<Value, unsigned>> results = findResultBuffers(function);
  if (failed(results))
    return failure();

  MemoryMap map;
  map.bufferBytes.resize(NPU_BUFFER_FIRST_ARGUMENT +
                         function.getNumArguments() + function.getNumResults());
  auto addWhole = [&](Value buffer, int64_t index) {
    map.roots[buffer] = {index, 0};
    map.bufferBytes[index] = getSpanBytes(cast<MemRefType>(buffer.getType()));
  };
  for (BlockArgument argument : function.getArguments()) {
    if (!isDenseInDram(argument.getType()))
      return function.emitError() << "argument " << argument.getArgNumber()
                                  << " must be a dense buffer in DRAM, but is "
                                  << argument.getType();
    addWhole(argument, NPU_BUFFER_FIRST_ARGUMENT + argument.getArgNumber());
  }

  int64_t alignBytes = getTarget(function).getDramAlignBytes();
  for (Operation &op : function.front()) {
    if (auto constant = dyn_cast<ConstantOp>(op)) {
      int64_t offset =
          roundUp(map.bufferBytes[NPU_BUFFER_CONSTANTS], alignBytes);
      map.roots[constant] = {NPU_BUFFER_CONSTANTS, offset};
      map.constants.emplace_back(constant, offset);
      map.bufferBytes[NPU_BUFFER_CONSTANTS] =
          offset + getSpanBytes(constant.getType());
    }
    auto alloc = dyn_cast<AllocOp>(op);
    if (!alloc)
      continue;
    if (auto result = results->find(alloc); result != results->end()) {
      addWhole(alloc, NPU_BUFFER_FIRST_ARGUMENT + function.getNumArguments() +
                          result->second);
      continue;
    }
    if (!alloc.getAddress())
      return alloc.emitError(
          "the buffer has no address; run 'npu-allocate' first");
    int64_t address = *alloc.getAddress();
    bool inSram = isInSram(alloc.getType());
    map.roots[alloc] = {inSram ? Access::kSram : int64_t{NPU_BUFFER_SCRATCH},
                        address};
    if (!inSram)
      map.bufferBytes[NPU_BUFFER_SCRATCH] =
          std::max(map.bufferBytes[NPU_BUFFER_SCRATCH],
                   address + getSpanBytes(alloc.getType()));
  }

  if (failed(checkDramBytes(function.getLoc(), llvm::sum_of(map.bufferBytes))))
    return failure();
  return map;
}

Address MemoryMap::lookup(Value buffer) const {
  BufferPosition position = getPosition(buffer);
  Address address = roots.at(position.root);
  address.offsetBytes += position.offsetBytes;
  return address;
}
