//===- Ops.cpp - The ops around the commands ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/ScalarBody.h"

#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace npu;
using npu::detail::parseAmount;
using npu::detail::printAmount;
using npu::detail::verifyBufferType;

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

/// Checks a type whose position the op gives, and that so has no offset.
static LogicalResult verifyPlacedType(Operation *op, MemRefType type) {
  if (failed(verifyBufferType(op, type)))
    return failure();
  if (!type.getLayout().isIdentity() && type.getStridesAndOffset().second != 0)
    return op->emitOpError()
           << "needs a type without an offset, but got " << type;
  return success();
}

LogicalResult AllocOp::verify() {
  if (failed(verifyPlacedType(*this, getType())))
    return failure();
  if (getSlots() && (getAddress() || !isInSram(getType())))
    return emitOpError(
        "can have slots only in SRAM, and only without an address");
  if (getAddress().value_or(0) % getElementBytes(getType().getElementType()))
    return emitOpError(
        "needs an address that is a multiple of the element size");
  return success();
}

LogicalResult npu::ConstantOp::verify() {
  return verifyBufferType(*this, getType());
}

LogicalResult ViewOp::verify() {
  MemRefType source = getSource().getType(), result = getType();
  if (failed(verifyBufferType(*this, source)) ||
      failed(verifyPlacedType(*this, result)))
    return failure();
  if (source.getMemorySpace() != result.getMemorySpace())
    return emitOpError("cannot change the memory space");
  if (getOffset() % getElementBytes(result.getElementType()))
    return emitOpError(
        "needs an offset that is a multiple of the element size");
  if (uint64_t end = getOffset() + getSpanBytes(result);
      end > uint64_t(getSpanBytes(source)))
    return emitOpError() << "is out of bounds: it ends at byte " << end
                         << " of a buffer of " << getSpanBytes(source);
  return success();
}

/// Returns null if `ring` is not a type that has slots.
static MemRefType getSlotType(Type ring) {
  auto type = dyn_cast<MemRefType>(ring);
  if (!type || !type.hasStaticShape() || !type.isStrided() || !type.getRank() ||
      !type.getDimSize(0))
    return {};
  return getStridedType(type.getShape().drop_front(),
                        ArrayRef(getStrides(type)).drop_front(),
                        type.getElementType(), type.getMemorySpace());
}

static ParseResult parseRingType(OpAsmParser &parser, Type &ring, Type &slot) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseType(ring))
    return failure();
  slot = getSlotType(ring);
  if (!slot)
    return parser.emitError(loc, "expected a static memref with at least one "
                                 "slot along its first dimension");
  return success();
}

static void printRingType(OpAsmPrinter &printer, Operation *, Type ring, Type) {
  printer << ring;
}

void PingPongOp::build(OpBuilder &builder, OperationState &state, Value ring,
                       Value step) {
  build(builder, state, getSlotType(ring.getType()), ring, step);
}

LogicalResult PingPongOp::verify() {
  if (getType() != getSlotType(getRing().getType()))
    return emitOpError(
        "returns the type of the ring without its first dimension");
  return verifyBufferType(*this, getRing().getType());
}

//===----------------------------------------------------------------------===//
// LayerOp and GroupOp
//===----------------------------------------------------------------------===//

void LayerOp::build(OpBuilder &builder, OperationState &state, StringRef name) {
  build(builder, state, name, PlanAttr(), IntegerAttr());
  state.regions.front()->emplaceBlock();
}

LogicalResult LayerOp::verifyRegions() {
  int numReductions = 0, numMaps = 0;
  for (Operation &op : *getBody()) {
    if (isa<AllocOp>(op))
      continue;
    auto command = dyn_cast<ComputeOpInterface>(op);
    if (!command)
      return op.emitOpError("cannot be in a layer, which holds compute "
                            "commands and their buffers");
    CommandState state = command.getState();
    if (state.isAsync || !state.after.empty() ||
        !command.getIndices().empty() ||
        !llvm::all_of(state.windows,
                      [](const Window &window) { return window.isWhole(); }))
      return op.emitOpError(
          "must block, and take whole buffers and constants, in a layer");
    if (isa<MatrixOpInterface>(op) && !state.extras.front().is(0))
      return op.emitOpError("cannot have a step in a layer");
    ++(isa<MapOp>(op) ? numMaps : numReductions);
  }
  if (numReductions > 1 || numReductions + numMaps == 0)
    return emitOpError(
        "needs a command, and may have only one that is not a map");
  return success();
}

LogicalResult GroupOp::verifyRegions() {
  for (Operation &op : *getBody())
    if (!isa<LayerOp>(op) &&
        !(isa<AllocOp, ViewOp>(op) && isInSram(op.getResult(0).getType())))
      return op.emitOpError(
          "cannot be in a group, which holds layers and their buffers in SRAM");
  if (getOps<LayerOp>().empty() || getSteps().empty() ||
      llvm::any_of(getSteps(), [](int64_t count) {
        return count <= 0 || !llvm::isInt<32>(count);
      }))
    return emitOpError("needs a layer, and a positive 32-bit number of steps "
                       "for at least one loop");
  return success();
}

//===----------------------------------------------------------------------===//
// TileOp
//===----------------------------------------------------------------------===//

void TileOp::build(OpBuilder &builder, OperationState &state,
                   ArrayRef<int64_t> extents, ArrayRef<int64_t> tileSizes) {
  Properties &properties = state.getOrAddProperties<Properties>();
  properties.extents = builder.getDenseI64ArrayAttr(extents);
  properties.tile_sizes = builder.getDenseI64ArrayAttr(tileSizes);
  Block &body = state.addRegion()->emplaceBlock();
  for (size_t i = 0; i < 1 + 2 * extents.size(); ++i)
    body.addArgument(builder.getIndexType(), state.location);
}

int64_t TileOp::getNumSteps() {
  uint64_t steps = 1;
  for (auto [extent, size] : llvm::zip_equal(getExtents(), getTileSizes()))
    steps = llvm::SaturatingMultiply<uint64_t>(steps,
                                               llvm::divideCeil(extent, size));
  return std::min<uint64_t>(steps, std::numeric_limits<int64_t>::max());
}

void TileOp::getAsmBlockArgumentNames(Region &, OpAsmSetValueNameFn setName) {
  for (BlockArgument argument : getBody()->getArguments()) {
    size_t index = argument.getArgNumber();
    setName(argument, index == 0                     ? "step"
                      : index <= getExtents().size() ? "at"
                                                     : "size");
  }
}

ParseResult TileOp::parse(OpAsmParser &parser, OperationState &result) {
  SmallVector<OpAsmParser::Argument> arguments(1);
  Properties &properties = result.getOrAddProperties<Properties>();
  constexpr auto kSquare = OpAsmParser::Delimiter::Square;
  if (parser.parseArgument(arguments.front()) || parser.parseEqual() ||
      parser.parseArgumentList(arguments, kSquare) ||
      parser.parseArgumentList(arguments, kSquare) ||
      parser.parseKeyword("in") ||
      parser.parseCustomAttributeWithFallback(properties.extents) ||
      parser.parseKeyword("by") ||
      parser.parseCustomAttributeWithFallback(properties.tile_sizes) ||
      parser.parseOptionalAttrDictWithKeyword(result.attributes))
    return failure();
  for (OpAsmParser::Argument &argument : arguments)
    argument.type = parser.getBuilder().getIndexType();
  return parser.parseRegion(*result.addRegion(), arguments);
}

void TileOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getStep() << " = [" << getOffsets() << "][" << getSizes()
          << "] in [" << getExtents() << "] by [" << getTileSizes() << ']';
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(),
                                           getAttributeNames());
  printer << ' ';
  printer.printRegion(getRegion(), /*printEntryBlockArgs=*/false);
}

LogicalResult TileOp::verify() {
  size_t rank = getExtents().size();
  if (getTileSizes().size() != rank ||
      getBody()->getNumArguments() != 1 + 2 * rank ||
      !llvm::all_of(getBody()->getArgumentTypes(), llvm::IsaPred<IndexType>))
    return emitOpError()
           << "needs a tile size, an offset and a size for each of its " << rank
           << " extents";
  if (llvm::any_of(getExtents(), [](int64_t extent) { return extent < 0; }) ||
      llvm::any_of(getTileSizes(), [](int64_t size) { return size <= 0; }))
    return emitOpError(
        "needs extents that are not negative, and positive tile sizes");
  return success();
}

//===----------------------------------------------------------------------===//
// HaloOp
//===----------------------------------------------------------------------===//

void HaloOp::build(OpBuilder &builder, OperationState &state, Interval outputs,
                   Interval kernel, const Slide &slide, bool fresh) {
  SmallVector<int64_t> amounts;
  SmallVector<Value> indices;
  splitAmounts({outputs.offset, outputs.size, kernel.offset, kernel.size},
               amounts, indices);
  Type index = builder.getIndexType();
  build(builder, state, index, index, index, indices, amounts, slide.stride,
        slide.dilation, slide.pad, slide.extent, fresh);
}

std::optional<std::array<int64_t, 3>>
HaloOp::evaluate(ArrayRef<int64_t> indices) {
  std::array<int64_t, 4> amounts;
  for (auto [value, amount] : llvm::zip_equal(amounts, getAmounts())) {
    value = ShapedType::isDynamic(amount) ? indices.consume_front() : amount;
    if (!llvm::isUInt<31>(value))
      return std::nullopt;
  }
  Slide slide{int64_t(getStride()), int64_t(getDilation()), int64_t(getPad()),
              int64_t(getExtent())};
  Slide::Rows rows =
      slide.getRows(amounts[0], amounts[1], amounts[2], amounts[3], getFresh());
  return std::array{rows.first, rows.count, rows.padding};
}

LogicalResult HaloOp::fold(FoldAdaptor adaptor,
                           SmallVectorImpl<OpFoldResult> &results) {
  SmallVector<int64_t> indices;
  for (Attribute index : adaptor.getIndices()) {
    auto constant = dyn_cast_if_present<IntegerAttr>(index);
    if (!constant)
      return failure();
    indices.push_back(constant.getInt());
  }
  std::optional<std::array<int64_t, 3>> values = evaluate(indices);
  if (!values)
    return failure();
  for (int64_t value : *values)
    results.push_back(Builder(getContext()).getIndexAttr(value));
  return success();
}

void HaloOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getFirst(), "first");
  setName(getRows(), "rows");
  setName(getPadding(), "pad");
}

ParseResult HaloOp::parse(OpAsmParser &parser, OperationState &result) {
  auto accept = [&](StringRef keyword) {
    return succeeded(parser.parseOptionalKeyword(keyword));
  };
  Interval outputs, kernel{0, 1};
  Slide slide;
  bool fresh = accept("fresh");
  if (parseAmount(parser, outputs.offset) || parser.parseLSquare() ||
      parseAmount(parser, outputs.size) || parser.parseRSquare() ||
      (accept("kernel") && parseAmount(parser, kernel.size)) ||
      (accept("at") && parseAmount(parser, kernel.offset)) ||
      (accept("stride") && parser.parseInteger(slide.stride)) ||
      (accept("dilation") && parser.parseInteger(slide.dilation)) ||
      (accept("pad") && parser.parseInteger(slide.pad)) ||
      parser.parseKeyword("in") || parser.parseInteger(slide.extent) ||
      parser.parseOptionalAttrDict(result.attributes))
    return failure();
  OpBuilder builder(parser.getContext());
  build(builder, result, outputs, kernel, slide, fresh);
  return success();
}

void HaloOp::print(OpAsmPrinter &printer) {
  SmallVector<Amount, 16> amounts = mergeAmounts(getAmounts(), getIndices());
  auto printClause = [&](StringRef keyword, Amount amount, int64_t otherwise) {
    if (amount.is(otherwise))
      return;
    printer << ' ' << keyword << ' ';
    printAmount(printer, amount);
  };
  printer << (getFresh() ? " fresh " : " ");
  printAmount(printer, amounts[0]);
  printer << '[';
  printAmount(printer, amounts[1]);
  printer << ']';
  printClause("kernel", amounts[3], 1);
  printClause("at", amounts[2], 0);
  printClause("stride", getStride(), 1);
  printClause("dilation", getDilation(), 1);
  printClause("pad", getPad(), 0);
  printer << " in " << getExtent();
  printer.printOptionalAttrDict((*this)->getAttrs(), getAttributeNames());
}

LogicalResult HaloOp::verify() {
  if (getAmounts().size() != 4 ||
      size_t(llvm::count(getAmounts(), ShapedType::kDynamic)) !=
          getIndices().size())
    return emitOpError("has amounts that do not match its operands");
  if (!getStride() || !llvm::isUInt<30>(getStride()) || !getDilation() ||
      !llvm::isUInt<30>(getDilation()) || !llvm::isInt<33>(getPad()) ||
      !llvm::isUInt<33>(getExtent()))
    return emitOpError("needs a positive stride and dilation below 2^30, and "
                       "padding and an extent within 2^32");
  return success();
}

//===----------------------------------------------------------------------===//
// Control processor
//===----------------------------------------------------------------------===//

LogicalResult DmaChainOp::verifyRegions() {
  for (Operation &op : getBody()->without_terminator())
    if (!isa<DmaOpInterface>(op) || !op.getNumResults())
      return op.emitOpError(
          "cannot be in a chain, which holds asynchronous descriptors");
  if (getBody()->getTerminator()->getOperandTypes() != getResultTypes())
    return emitOpError("must yield a token for each of its results");
  return success();
}

LogicalResult HostOp::verifyRegions() {
  if (getOutputs().empty() && !hasAssertion(*this))
    return emitOpError("needs an output or an assertion");
  for (Type type : getOperandTypes()) {
    if (failed(verifyBufferType(*this, cast<MemRefType>(type))))
      return failure();
    if (isInSram(type) || !cast<MemRefType>(type).getLayout().isIdentity())
      return emitOpError() << "needs dense buffers in DRAM, but got " << type;
  }
  auto holds = [](Type buffer, Type value) {
    auto type = cast<MemRefType>(buffer);
    return value ==
               RankedTensorType::get(type.getShape(), type.getElementType()) ||
           (type.getRank() == 0 && value == type.getElementType());
  };
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield ||
      !llvm::all_of_zip(getInputs().getTypes(), getBody()->getArgumentTypes(),
                        holds) ||
      !llvm::all_of_zip(getOutputs().getTypes(), yield.getOperandTypes(),
                        holds))
    return emitOpError("needs a body that takes the contents of its inputs and "
                       "yields those of its outputs");
  return success();
}

#define GET_OP_CLASSES
#include "npu/Dialect/NPUOps.cpp.inc"
