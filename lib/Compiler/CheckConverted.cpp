//===- CheckConverted.cpp - Options against converted programs ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CheckConverted.h"

#include "Jit.h"

#include "npu/Compiler/Session.h"
#include "npu/Conversion/Entry.h"
#include "npu/Runtime/Runtime.h"
#include "npu/Transforms/Decisions.h"
#include "npu/Transforms/Transforms.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace npu;

/// Removes a `T` from the front of `bytes`, if there is one.
template <typename T>
static std::optional<T> consume(ArrayRef<char> &bytes) {
  if (bytes.size() < sizeof(T))
    return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data(), sizeof(T));
  bytes = bytes.drop_front(sizeof(T));
  return value;
}

/// `bytes` are those that follow `table`.
static int64_t findLongestChain(const npu_table &table, ArrayRef<char> bytes) {
  auto skip = [&](size_t count) {
    bytes = bytes.drop_front(std::min(count, bytes.size()));
  };
  size_t longest = 0;
  skip(table.num_buffers * sizeof(int64_t));
  while (std::optional<npu_record> record = consume<npu_record>(bytes)) {
    if (record->kind == NPU_RECORD_CHAIN)
      longest =
          std::max(longest, record->payload_bytes / sizeof(npu_descriptor));
    skip(record->payload_bytes);
  }
  return longest;
}

static LogicalResult checkTable(LLVM::LLVMFuncOp entry, int64_t maxChain) {
  auto module = entry->getParentOfType<ModuleOp>();
  ArrayRef<char> bytes =
      getResourceBytes(
          module.lookupSymbol((getProgramName(entry) + kTableSuffix).str()))
          .value_or(ArrayRef<char>());
  // A table that is missing, or from another version, is refused when it runs.
  std::optional<npu_table> table = consume<npu_table>(bytes);
  if (!table || table->abi_version != NPU_ABI_VERSION)
    return success();
  if (NPUDialect::TargetAttrHelper(entry.getContext()).isAttrPresent(module) &&
      failed(checkSameTarget(entry, {table->target, ""}, getTarget(module))))
    return failure();
  return checkChainLength(entry.getLoc(), findLongestChain(*table, bytes),
                          maxChain);
}

static LogicalResult checkShapes(LLVM::LLVMFuncOp entry,
                                 ArrayRef<std::string> shapes) {
  auto fixed =
      llvm::map_to_vector(getSignature(entry).getInputs(), [](Type type) {
        auto shaped = dyn_cast<ShapedType>(type);
        return formatShape(shaped ? shaped.getShape() : ArrayRef<int64_t>());
      });
  if (shapes.empty() || llvm::equal(shapes, fixed))
    return success();
  return emitError(entry.getLoc())
         << "@" << getProgramName(entry)
         << " is already compiled for arguments of the shapes ["
         << llvm::join(fixed, ", ") << "], but those given are ["
         << llvm::join(shapes, ", ")
         << "]; give these, or start from the source";
}

static LogicalResult checkSchedule(LLVM::LLVMFuncOp original,
                                   const PipelineOptions &options) {
  // The rows of the report may be there only as text. A copy gets them back, so
  // that the module stays as it is.
  OwningOpRef<ModuleOp> module = ModuleOp::create(original.getLoc());
  LLVM::LLVMFuncOp entry = original.cloneWithoutRegions();
  module->push_back(entry);

  MLIRContext *context = entry.getContext();
  FailureOr<PlanOptions> plan =
      parsePlanOptions(context, options.tile, options.buffers, options.fuse);
  return failure(failed(plan) || failed(restoreDescription(entry)) ||
                 (!options.hostFallback && failed(checkNoHostOps(entry))) ||
                 failed(checkLayout(entry, options.layout)) ||
                 failed(adoptPlanOptions(entry, *plan)) ||
                 (plan->isSerial() && failed(adoptSerialOrder(entry))));
}

namespace {
struct CheckConverted : PassWrapper<CheckConverted, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CheckConverted)

  explicit CheckConverted(const PipelineOptions &given) {
    options.copyOptionValuesFrom(given);
  }
  CheckConverted(const CheckConverted &other) : PassWrapper(other) {
    options.copyOptionValuesFrom(other.options);
  }

  StringRef getArgument() const override { return "npu-check-converted"; }
  StringRef getDescription() const override {
    return "Checks that converted programs were compiled for the target";
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<NPUDialect>();
  }

  void runOnOperation() override {
    for (LLVM::LLVMFuncOp entry : getEntries(getOperation())) {
      if (!options.entry.empty() && getProgramName(entry) != options.entry)
        continue;
      if (failed(checkShapes(entry, *options.inputShapes)) ||
          failed(checkTable(entry, options.maxChain)) ||
          failed(checkSchedule(entry, options)))
        return signalPassFailure();
    }
  }

  PipelineOptions options;
};
} // namespace

std::unique_ptr<Pass>
npu::createCheckConvertedPass(const PipelineOptions &options) {
  return std::make_unique<CheckConverted>(options);
}
