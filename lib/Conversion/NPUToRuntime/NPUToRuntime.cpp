//===- NPUToRuntime.cpp - Turns a program into a table --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AssertionSet.h"
#include "HostChecks.h"
#include "HostState.h"
#include "Kernels.h"

#include "npu/Conversion/Entry.h"
#include "npu/Conversion/HostCode.h"
#include "npu/Conversion/Passes.h"
#include "npu/Dialect/Encoding.h"
#include "npu/Transforms/CommandTable.h"
#include "npu/Transforms/Decisions.h"
#include "npu/Transforms/StandIns.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/AsmState.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_CONVERTNPUTORUNTIMEPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

static constexpr size_t kGlobalAlignBytes = 64;

static AsmResourceBlob allocateBlob(size_t sizeBytes) {
  AsmResourceBlob blob = HeapAsmResourceBlob::allocate(
      std::max<size_t>(sizeBytes, 1), kGlobalAlignBytes);
  llvm::fill(blob.getMutableData(), 0);
  return blob;
}

/// A resource is neither hashed nor copied, as a dense attribute would be.
static LLVM::GlobalOp createGlobal(ImplicitLocOpBuilder &b, const Twine &name,
                                   AsmResourceBlob blob) {
  int64_t sizeBytes = blob.getData().size();
  auto value = DenseResourceElementsAttr::get(
      RankedTensorType::get(sizeBytes, b.getI8Type()), name.str(),
      std::move(blob));
  return LLVM::GlobalOp::create(
      b, LLVM::LLVMArrayType::get(b.getI8Type(), sizeBytes),
      /*isConstant=*/true, LLVM::Linkage::Internal, name.str(), value,
      kGlobalAlignBytes);
}

static FailureOr<AsmResourceBlob> packConstants(const MemoryMap &memory) {
  AsmResourceBlob blob = allocateBlob(memory.bufferBytes[NPU_BUFFER_CONSTANTS]);
  std::vector<char> storage;
  for (auto [constant, offset] : memory.constants) {
    FailureOr<ArrayRef<char>> bytes = getBytes(constant.getValue(), storage);
    if (failed(bytes))
      return emitError(constant.getLoc(),
                       "the constant's resource does not hold its bytes");
    llvm::copy(*bytes, blob.getMutableData().begin() + offset);
  }
  return blob;
}

/// Returns the address of a new array on the stack that holds `pointers`.
static Value createArray(ImplicitLocOpBuilder &b, ValueRange pointers) {
  Type pointer = LLVM::LLVMPointerType::get(b.getContext());
  Value array = LLVM::AllocaOp::create(
      b, pointer, pointer,
      LLVM::ConstantOp::create(b, b.getI64IntegerAttr(pointers.size())));
  for (auto [index, value] : llvm::enumerate(pointers))
    LLVM::StoreOp::create(
        b, value,
        LLVM::GEPOp::create(b, pointer, pointer, array,
                            ArrayRef<LLVM::GEPArg>{int32_t(index)}));
  return array;
}

static Value createArray(ImplicitLocOpBuilder &b,
                         ArrayRef<func::FuncOp> functions) {
  SmallVector<Value> pointers;
  for (func::FuncOp function : functions) {
    Value reference = func::ConstantOp::create(b, function.getFunctionType(),
                                               function.getName());
    pointers.push_back(
        UnrealizedConversionCastOp::create(
            b, LLVM::LLVMPointerType::get(b.getContext()), reference)
            .getResult(0));
  }
  return createArray(b, ValueRange(pointers));
}

/// The elements of a `tensor.empty` would otherwise be whatever `malloc` left.
static void zeroEmptyTensors(func::FuncOp function) {
  function.walk([](tensor::EmptyOp empty) {
    ImplicitLocOpBuilder b(empty.getLoc(), empty.getContext());
    b.setInsertionPointAfter(empty);
    Type element = empty.getType().getElementType();
    if (!element.isSignlessIntOrIndexOrFloat())
      return;
    Value zero = arith::ConstantOp::create(b, b.getZeroAttr(element));
    auto fill = linalg::FillOp::create(b, zero, empty.getResult());
    empty.getResult().replaceAllUsesExcept(fill.getResult(0), fill);
  });
}

LogicalResult npu::convertNPUToRuntime(func::FuncOp function, bool dryRun) {
  auto module = function->getParentOfType<ModuleOp>();
  std::string name = function.getName().str();
  ImplicitLocOpBuilder b(function.getLoc(), function);

  BodyCache bodies;
  SetVector<Operation *> scalarKernels;
  KernelSet kernelSet;
  FailureOr<CommandTable> table = CommandTable::build(
      function, [&](VectorOpInterface op, const npu_vector_command &command) {
        Block &body = bodies.getBody(op);
        if (op.getKernelAttr())
          scalarKernels.insert(body.getParentOp());
        return kernelSet.add(op.getLoc(), body, command);
      });
  if (failed(table) || (dryRun && failed(table->dryRun(function))))
    return failure();
  bool hasStandIns = llvm::any_of(table->memory.constants, [](auto placed) {
    return isStandIn(placed.first.getValue());
  });
  FailureOr<AsmResourceBlob> constants =
      hasStandIns ? allocateBlob(0) : ::packConstants(table->memory);
  if (failed(constants))
    return failure();

  AssertionSet assertions(function, table->sources);
  SmallVector<func::FuncOp> kernels =
      kernelSet.create(b, name + ".kernel", assertions);
  SmallVector<func::FuncOp> hostFunctions;
  for (HostOp op : table->hostOps) {
    if (failed(checkHostBody(op)))
      return failure();
    auto locate = [&](ValueRange buffers) {
      return llvm::map_to_vector(
          buffers, [&](Value buffer) { return table->memory.lookup(buffer); });
    };
    hostFunctions.push_back(createHostFunction(
        b, op.getLoc(), name + ".host" + std::to_string(hostFunctions.size()),
        *op.getBody(), locate(op.getInputs()), locate(op.getOutputs())));
    hostFunctions.back().setPrivate();
    addHostState(hostFunctions.back(), assertions);
    zeroEmptyTensors(hostFunctions.back());
  }

  AsmResourceBlob words = allocateBlob(table->words.size() * sizeof(uint64_t));
  std::memcpy(words.getMutableData().data(), table->words.data(),
              words.getData().size());
  LLVM::GlobalOp tableGlobal =
      createGlobal(b, name + kTableSuffix, std::move(words));
  LLVM::GlobalOp constantsGlobal =
      createGlobal(b, name + kConstantsSuffix, std::move(*constants));
  if (hasStandIns)
    constantsGlobal.setValueAttr(
        createStandIn(RankedTensorType::get(1, b.getI8Type())));

  Type pointer = LLVM::LLVMPointerType::get(b.getContext()),
       status = b.getI32Type();
  FailureOr<LLVM::LLVMFuncOp> run = LLVM::lookupOrCreateFn(
      b, module, "npu_run", SmallVector<Type>(5, pointer), status);
  if (failed(run))
    return failure();
  // The driver takes the place of the constants among the buffers.
  auto entry = LLVM::LLVMFuncOp::create(
      b, (name + kEntrySuffix).str(),
      LLVM::LLVMFunctionType::get(
          status,
          SmallVector<Type>(table->memory.bufferBytes.size(), pointer)));
  b.setInsertionPointToStart(entry.addEntryBlock(b));
  SmallVector<Value> buffers(entry.getArguments());
  Value driver = std::exchange(buffers[NPU_BUFFER_CONSTANTS],
                               LLVM::AddressOfOp::create(b, constantsGlobal));
  SmallVector<Value> arguments = {
      driver, LLVM::AddressOfOp::create(b, tableGlobal),
      createArray(b, ValueRange(buffers)), createArray(b, ArrayRef(kernels)),
      createArray(b, ArrayRef(hostFunctions))};
  LLVM::ReturnOp::create(b,
                         LLVM::CallOp::create(b, *run, arguments).getResult());

  MLIRContext *context = b.getContext();
  NPUDialect::SignatureAttrHelper signature(context);
  NPUDialect::LayersAttrHelper layers(context);
  signature.setAttr(entry, signature.isAttrPresent(function)
                               ? signature.getAttr(function)
                               : function.getFunctionTypeAttr());
  layers.setAttr(entry, layers.isAttrPresent(function)
                            ? layers.getAttr(function)
                            : b.getArrayAttr({}));
  NPUDialect::SourcesAttrHelper(context).setAttr(
      entry, b.getArrayAttr(llvm::map_to_vector(
                 table->sources,
                 [](Location loc) -> Attribute { return LocationAttr(loc); })));
  copyOptions(function, entry);

  function.erase();
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  for (Operation *kernel : scalarKernels)
    if (users.useEmpty(kernel))
      kernel->erase();
  return success();
}

namespace {
struct ConvertNPUToRuntime
    : npu::impl::ConvertNPUToRuntimePassBase<ConvertNPUToRuntime> {
  using ConvertNPUToRuntimePassBase::ConvertNPUToRuntimePassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    ConvertNPUToRuntimePassBase::getDependentDialects(registry);
    registry.insert<linalg::LinalgDialect>();
  }

  void runOnOperation() override {
    for (func::FuncOp function : llvm::filter_to_vector(
             getOperation().getOps<func::FuncOp>(), isProgram))
      if (failed(convertNPUToRuntime(function, dryRun)))
        return signalPassFailure();
  }
};
} // namespace
