//===- Kernels.cpp - Compiles vector bodies -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A kernel is written with vectors from the start, so LLVM needs to optimise
// nothing. The lanes past the end of a row compute on whatever follows it and
// are not stored, so a read of a table is clamped here, and a division by
// `npu-guard-ops`. An assertion ignores those lanes.

#include "Kernels.h"
#include "../Freeze.h"
#include "AssertionSet.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Runtime/Driver.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace npu;

static constexpr int64_t kWidth = NPU_KERNEL_OVERREAD_BYTES / sizeof(int64_t);

namespace {
enum class Step : char { None = 'b', Contiguous = 'c', Strided = 's' };
} // namespace

static Step getStep(const npu_vector_operand &operand) {
  return !operand.strides[0]                           ? Step::None
         : operand.strides[0] == operand.element_bytes ? Step::Contiguous
                                                       : Step::Strided;
}

/// Returns true for a vector that every row shares, as scales of channels are.
static bool isSharedByRows(const npu_vector_operand &operand,
                           const npu_vector_command &command) {
  return operand.role == NPU_ROLE_INPUT && command.num_loops > 1 &&
         operand.strides[0] && !operand.strides[1];
}

/// Returns what a kernel is specialised for: the role of each operand of
/// `command`, and how it moves along the lanes.
static std::string getVariant(const npu_vector_command &command) {
  std::string variant;
  for (const npu_vector_operand &operand :
       ArrayRef(command.operands, command.num_operands))
    variant += {char('0' + operand.role), char(getStep(operand)),
                isSharedByRows(operand, command) ? 's' : 'r'};
  return variant;
}

namespace {
class KernelBuilder {
public:
  KernelBuilder(ImplicitLocOpBuilder &builder, Block &body,
                const npu_vector_command &command, AssertionSet &assertions);

  /// Makes the kernel take `value` for `constant`, an op of the body.
  void setParameter(arith::ConstantOp constant, Value value) {
    mapping.map(constant.getResult(), splat(value));
  }
  /// Returns the address of the first assertion that failed, or null.
  Value build(Value operandArray, Value rows, Value lanes);

private:
  struct Operand {
    npu_vector_role role;
    Step step;
    bool isShared;
    Value address;
    Value laneStride;
    Value rowStride;
    /// The address of the first lane at the current point.
    Value current;
  };

  void buildLoops(Value rows, Value lanes);
  void enterLoop(Value extent, bool isAlongLanes);
  void loadInputs(bool onlyShared);
  void buildPoint();
  void vectorize(Operation &op);
  void check(cf::AssertOp op);
  Value readTable(memref::LoadOp op);
  Value load(const Operand &operand, Type type);
  void store(const Operand &operand, Value value);

  VectorType getVector(Type element) const {
    return VectorType::get(width, element);
  }
  /// An integer of the element's size, or the element's type if that is a
  /// float.
  Type getStorage(Type element) const {
    return isa<FloatType>(element)
               ? element
               : b.getIntegerType(8 * getElementBytes(element));
  }
  Value convert(Value value, Type element);
  Value constant(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 64);
  }
  Value splat(Value scalar) {
    return vector::BroadcastOp::create(b, getVector(scalar.getType()), scalar);
  }
  Value splat(Attribute value, Type element) {
    return arith::ConstantOp::create(
        b, DenseElementsAttr::get(getVector(element), value));
  }
  Value multiplyAdd(Value lhs, Value rhs, Value addend) {
    return arith::AddIOp::create(b, arith::MulIOp::create(b, lhs, rhs), addend);
  }
  Value getLaneAddresses(const Operand &operand) {
    return multiplyAdd(iota, splat(operand.laneStride), splat(operand.current));
  }
  Value toPointer(Value address);
  Value gather(Value addresses, Type element);

  ImplicitLocOpBuilder &b;
  Block &body;
  AssertionSet &assertions;
  /// Where the result of the kernel is kept, if the body has an assertion.
  Value failedSlot;
  SmallVector<Operand> operands;
  int64_t width = kWidth;
  Value iota;
  /// The lanes from here to the end of the row, and a mask of them.
  Value remaining, mask;
  IRMapping mapping;
};
} // namespace

KernelBuilder::KernelBuilder(ImplicitLocOpBuilder &builder, Block &body,
                             const npu_vector_command &command,
                             AssertionSet &assertions)
    : b(builder), body(body), assertions(assertions) {
  for (const npu_vector_operand &operand :
       ArrayRef(command.operands, command.num_operands)) {
    operands.push_back({npu_vector_role(operand.role),
                        getStep(operand),
                        isSharedByRows(operand, command),
                        {},
                        {},
                        {},
                        {}});
    // Lanes that reduce into one element take their turns.
    if (operand.role == NPU_ROLE_ACCUMULATOR && getStep(operand) == Step::None)
      width = 1;
  }
}

Value KernelBuilder::toPointer(Value address) {
  Type pointer = LLVM::LLVMPointerType::get(b.getContext());
  return LLVM::IntToPtrOp::create(
      b, isa<VectorType>(address.getType()) ? getVector(pointer) : pointer,
      address);
}

Value KernelBuilder::convert(Value value, Type element) {
  Type from = cast<VectorType>(value.getType()).getElementType();
  VectorType to = getVector(element);
  if (from == element)
    return value;
  if (from.isIndex() || element.isIndex())
    return arith::IndexCastOp::create(b, to, value);
  if (!from.isSignlessInteger() || !element.isSignlessInteger())
    return UnrealizedConversionCastOp::create(b, to, value).getResult(0);
  if (from.getIntOrFloatBitWidth() > element.getIntOrFloatBitWidth())
    return arith::TruncIOp::create(b, to, value);
  return arith::ExtUIOp::create(b, to, value);
}

Value KernelBuilder::gather(Value addresses, Type element) {
  VectorType type = getVector(getStorage(element));
  Value zeros = arith::ConstantOp::create(b, b.getZeroAttr(type));
  return convert(LLVM::masked_gather::create(b, type, toPointer(addresses),
                                             mask, zeros, /*alignment=*/1),
                 element);
}

Value KernelBuilder::load(const Operand &operand, Type type) {
  if (operand.role == NPU_ROLE_INDEX)
    return convert(getLaneAddresses(operand), type);
  if (operand.step == Step::Strided)
    return gather(getLaneAddresses(operand), type);
  Type storage = getStorage(type);
  bool isBroadcast = operand.step == Step::None;
  Value value =
      LLVM::LoadOp::create(b, isBroadcast ? storage : getVector(storage),
                           toPointer(operand.current), /*alignment=*/1);
  return convert(isBroadcast ? splat(value) : value, type);
}

void KernelBuilder::store(const Operand &operand, Value value) {
  value = convert(
      value, getStorage(cast<VectorType>(value.getType()).getElementType()));
  if (operand.step == Step::Strided) {
    LLVM::masked_scatter::create(b, value, toPointer(getLaneAddresses(operand)),
                                 mask, /*alignment=*/1);
    return;
  }
  Value pointer = toPointer(operand.current);
  Value isFull = arith::CmpIOp::create(b, arith::CmpIPredicate::sge, remaining,
                                       constant(width));
  auto branch = scf::IfOp::create(b, isFull, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  LLVM::StoreOp::create(b, value, pointer, /*alignment=*/1);
  b.setInsertionPointToStart(branch.elseBlock());
  LLVM::MaskedStoreOp::create(b, value, pointer, mask, /*alignment=*/1);
}

Value KernelBuilder::readTable(memref::LoadOp op) {
  MemRefType type = op.getMemRefType();
  Value index = splat(constant(0));
  for (auto [position, size] :
       llvm::zip_equal(op.getIndices(), type.getShape())) {
    Value clamped = arith::MinUIOp::create(
        b, freeze(b, convert(mapping.lookup(position), b.getI64Type())),
        splat(constant(size - 1)));
    index = multiplyAdd(index, splat(constant(size)), clamped);
  }
  Value elementBytes = splat(constant(getElementBytes(type.getElementType())));
  return gather(
      multiplyAdd(index, elementBytes, splat(mapping.lookup(op.getMemRef()))),
      type.getElementType());
}

void KernelBuilder::check(cf::AssertOp op) {
  Value holds =
      arith::SelectOp::create(b, mask, mapping.lookup(op.getArg()),
                              splat(b.getBoolAttr(true), b.getI1Type()));
  assertions.createCheck(
      b, op, LLVM::vector_reduce_and::create(b, b.getI1Type(), holds),
      failedSlot);
}

void KernelBuilder::vectorize(Operation &op) {
  if (auto assertion = dyn_cast<cf::AssertOp>(op))
    return check(assertion);
  if (auto scalar = dyn_cast<arith::ConstantOp>(op))
    return mapping.map(scalar.getResult(),
                       splat(scalar.getValue(), scalar.getType()));
  if (auto read = dyn_cast<memref::LoadOp>(op))
    return mapping.map(read.getResult(), readTable(read));

  Operation *copy = b.clone(op, mapping);
  for (Value result : copy->getResults())
    result.setType(getVector(result.getType()));
}

/// Starts a loop, and moves the builder into it.
void KernelBuilder::enterLoop(Value extent, bool isAlongLanes) {
  Value zero = constant(0), step = constant(isAlongLanes ? width : 1);
  auto loop = scf::ForOp::create(b, zero, extent, step);
  b.setInsertionPointToStart(loop.getBody());
  for (Operand &operand : operands)
    operand.current = multiplyAdd(
        loop.getInductionVar(),
        isAlongLanes ? operand.laneStride : operand.rowStride, operand.current);
  if (!isAlongLanes)
    return;
  remaining = arith::SubIOp::create(b, extent, loop.getInductionVar());
  Value bounded = arith::TruncIOp::create(b, b.getI32Type(), remaining);
  mask = arith::CmpIOp::create(b, arith::CmpIPredicate::slt,
                               convert(iota, b.getI32Type()), splat(bounded));
}

/// Maps the arguments of the body that have no value yet, or only those that
/// the rows share.
void KernelBuilder::loadInputs(bool onlyShared) {
  unsigned next = 0;
  for (const Operand &operand : operands) {
    if (operand.role == NPU_ROLE_OUTPUT)
      continue;
    BlockArgument argument = body.getArgument(next++);
    if (!mapping.contains(argument) && (operand.isShared || !onlyShared))
      mapping.map(argument, operand.role == NPU_ROLE_TABLE
                                ? operand.address
                                : load(operand, argument.getType()));
  }
}

void KernelBuilder::buildPoint() {
  loadInputs(/*onlyShared=*/false);
  for (Operation &op : body.without_terminator())
    if (!op.getNumResults() || !mapping.contains(op.getResult(0)))
      vectorize(op);
  unsigned next = 0;
  for (const Operand &operand : operands)
    if (operand.role == NPU_ROLE_OUTPUT || operand.role == NPU_ROLE_ACCUMULATOR)
      store(operand, mapping.lookup(body.back().getOperand(next++)));
}

void KernelBuilder::buildLoops(Value rows, Value lanes) {
  OpBuilder::InsertionGuard guard(b);
  // With the rows innermost, what depends only on the vectors that they share
  // is computed once. Lanes that reduce into one element must keep their order.
  if (width > 1 && llvm::any_of(operands, std::mem_fn(&Operand::isShared))) {
    enterLoop(lanes, /*isAlongLanes=*/true);
    loadInputs(/*onlyShared=*/true);
    enterLoop(rows, /*isAlongLanes=*/false);
  } else {
    enterLoop(rows, /*isAlongLanes=*/false);
    enterLoop(lanes, /*isAlongLanes=*/true);
  }
  buildPoint();
}

Value KernelBuilder::build(Value operandArray, Value rows, Value lanes) {
  int32_t field = 0;
  auto loadField = [&]() -> Value {
    Value pointer =
        LLVM::GEPOp::create(b, operandArray.getType(), b.getI64Type(),
                            operandArray, ArrayRef<LLVM::GEPArg>{field++});
    return LLVM::LoadOp::create(b, b.getI64Type(), pointer);
  };
  for (Operand &operand : operands) {
    operand.current = operand.address = loadField();
    operand.laneStride = loadField();
    operand.rowStride = loadField();
  }
  iota = arith::ConstantOp::create(
      b, DenseElementsAttr::get(
             getVector(b.getI64Type()),
             ArrayRef(llvm::to_vector(llvm::seq<int64_t>(width)))));

  Type pointer = operandArray.getType();
  Value null = LLVM::ZeroOp::create(b, pointer);
  if (!body.getOps<cf::AssertOp>().empty()) {
    failedSlot = LLVM::AllocaOp::create(b, pointer, pointer, constant(1));
    LLVM::StoreOp::create(b, null, failedSlot);
  }
  buildLoops(rows, lanes);
  return failedSlot ? LLVM::LoadOp::create(b, pointer, failedSlot) : null;
}

//===----------------------------------------------------------------------===//
// KernelSet
//===----------------------------------------------------------------------===//

static SmallVector<arith::ConstantOp> getIndexConstants(Block &body) {
  return llvm::filter_to_vector(
      body.getOps<arith::ConstantOp>(),
      [](arith::ConstantOp op) { return op.getType().isIndex(); });
}

/// Returns what tells `body` from others, but for the values of its constant
/// indices. Names, types and attributes are uniqued, so their addresses serve.
static std::vector<uintptr_t> getStructure(Block &body) {
  std::vector<uintptr_t> structure;
  DenseMap<Value, uintptr_t> positions;
  auto add = [&](auto uniqued) {
    structure.push_back(
        reinterpret_cast<uintptr_t>(uniqued.getAsOpaquePointer()));
  };
  auto addValues = [&](ValueRange values) {
    for (Value value : values) {
      positions[value] = structure.size();
      add(value.getType());
    }
  };
  addValues(body.getArguments());
  for (Operation &op : body) {
    add(op.getName());
    if (!isa<arith::ConstantIndexOp>(op))
      add(op.getAttrDictionary());
    if (isa<cf::AssertOp>(op))
      add(op.getLoc());
    for (Value operand : op.getOperands())
      structure.push_back(positions.at(operand));
    addValues(op.getResults());
  }
  return structure;
}

uint32_t KernelSet::add(Location loc, Block &body,
                        const npu_vector_command &command) {
  std::string variant = getVariant(command);
  auto [kernel, isNew] = numbers.try_emplace({&body, variant}, numbers.size());
  if (!isNew)
    return kernel->second;
  auto [family, isFirst] =
      familyNumbers.try_emplace({getStructure(body), variant}, families.size());
  if (isFirst)
    families.push_back({loc, command, {}});
  families[family->second].members.push_back({&body, kernel->second});
  return kernel->second;
}

/// Creates an `npu_kernel` whose block is still empty, and that takes
/// `numParameters` indices after its own arguments.
static func::FuncOp createFunction(OpBuilder &builder, Location loc,
                                   const Twine &name,
                                   size_t numParameters = 0) {
  Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
  SmallVector<Type> types = {pointer, builder.getI64Type(),
                             builder.getI64Type()};
  types.append(numParameters, builder.getIndexType());
  auto function = func::FuncOp::create(builder, loc, name.str(),
                                       builder.getFunctionType(types, pointer));
  function.setPrivate();
  function.addEntryBlock();
  return function;
}

void KernelSet::create(OpBuilder &builder, StringRef prefix,
                       const Family &family, AssertionSet &assertions,
                       MutableArrayRef<func::FuncOp> kernels) {
  auto constants =
      llvm::map_to_vector(family.members, [](const Member &member) {
        return getIndexConstants(*member.body);
      });
  SmallVector<size_t> varying = llvm::filter_to_vector(
      llvm::seq(constants.front().size()), [&](size_t position) {
        return llvm::any_of(constants, [&](auto &own) {
          return own[position].getValue() !=
                 constants.front()[position].getValue();
        });
      });

  const Member &first = family.members.front();
  func::FuncOp code = createFunction(builder, family.loc,
                                     prefix + Twine(first.number) +
                                         (varying.empty() ? "" : ".shared"),
                                     varying.size());
  auto b = ImplicitLocOpBuilder::atBlockBegin(family.loc, &code.front());
  KernelBuilder loops(b, *first.body, family.command, assertions);
  for (auto [position, parameter] :
       llvm::zip_equal(varying, code.getArguments().take_back(varying.size())))
    loops.setParameter(constants.front()[position], parameter);
  func::ReturnOp::create(b,
                         loops.build(code.getArgument(0), code.getArgument(1),
                                     code.getArgument(2)));
  code.setNoInline(!varying.empty());

  for (auto [member, own] : llvm::zip_equal(family.members, constants)) {
    func::FuncOp &kernel = kernels[member.number];
    if (varying.empty()) {
      kernel = code;
      continue;
    }
    kernel = createFunction(builder, family.loc, prefix + Twine(member.number));
    b.setInsertionPointToStart(&kernel.front());
    SmallVector<Value> arguments(kernel.getArguments());
    for (size_t position : varying)
      arguments.push_back(b.clone(*own[position])->getResult(0));
    func::ReturnOp::create(
        b, func::CallOp::create(b, code, arguments).getResults());
  }
}

SmallVector<func::FuncOp> KernelSet::create(OpBuilder &builder,
                                            StringRef prefix,
                                            AssertionSet &assertions) const {
  SmallVector<func::FuncOp> kernels(numbers.size());
  for (const Family &family : families)
    create(builder, prefix, family, assertions, kernels);
  return kernels;
}
