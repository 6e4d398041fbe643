//===- LayerModel.cpp - Describes layers to the planner -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LayerModel.h"

#include "npu/Dialect/ScalarBody.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

static ArrayRef<int64_t> getShape(Value buffer) {
  return cast<MemRefType>(buffer.getType()).getShape();
}

/// Returns the loops of the main command: those of its output, then the rest.
static std::vector<LayerLoop> getLoops(ComputeOpInterface command) {
  std::vector<LayerLoop> loops;
  auto add = [&](char letter, int64_t extent, bool isReduction) {
    if (llvm::none_of(loops, [&](const LayerLoop &loop) {
          return loop.letter == letter;
        }))
      loops.push_back({letter, extent, isReduction});
  };
  DimsAttr dims = command.getDims();
  auto addOperand = [&](size_t index) {
    if (dims[index] != DimsAttr::kTable)
      for (auto [letter, size] :
           llvm::zip_equal(dims[index], getShape(command.getBuffers()[index])))
        add(letter, size, index < dims.getNumInputs());
  };
  addOperand(dims.getNumInputs());

  auto matrix = dyn_cast<MatrixOpInterface>(*command);
  if (!matrix) {
    for (size_t i = 0; i < dims.getNumInputs(); ++i)
      addOperand(i);
    return loops;
  }
  npu_matrix_command shape = encodeShape(matrix);
  std::array<char, NPU_NUM_LOOPS> letters = *matrix.getLoopLetters();
  for (const Axis &axis : matrix.getAxes())
    add(axis.letter, 1, /*isReduction=*/false);
  for (int role = NPU_LOOP_T; role < NPU_NUM_LOOPS; ++role)
    if (letters[role] &&
        (shape.extents[role] != 1 ||
         (matrix.hasFilter() && dims[1].contains(letters[role]))))
      add(letters[role], shape.extents[role], /*isReduction=*/true);
  return loops;
}

/// Finds the dimension of its tensor that each one of `operand` is a part of.
static void findTensorDims(LayerOperand &operand, Value buffer) {
  FailureOr<Footprint> footprint = Footprint::of(buffer);
  if (failed(footprint))
    return;
  auto root = cast<MemRefType>(getPosition(buffer).root.getType());
  SmallVector<int64_t> strides = getStrides(root);
  SmallVector<int> longDims;
  for (auto [dim, size] : llvm::enumerate(root.getShape()))
    if (size != 1)
      longDims.push_back(dim);
  operand.isPrefix = !operand.offsetBytes && footprint->rootDims == longDims;
  for (auto [dim, rootDim] :
       llvm::zip_equal(operand.dims, footprint->rootDims)) {
    dim.tensorDim = rootDim;
    dim.isSparse = rootDim >= 0 &&
                   dim.strideBytes != strides[rootDim] * operand.elementBytes;
    operand.isPrefix &= !dim.isSparse;
  }
}

namespace {
class ModelBuilder {
public:
  ModelBuilder(LayerModel &model, TensorNumbers &tensors, BodyCache &bodies)
      : model(model), layer(model.layer), tensors(tensors), bodies(bodies) {}

  LogicalResult addStage(ComputeOpInterface command);

private:
  FailureOr<int> addOperand(ComputeOpInterface command, size_t index);
  void describeTail(VectorOpInterface command, Stage &stage);

  LayerModel &model;
  Layer &layer;
  TensorNumbers &tensors;
  BodyCache &bodies;
  /// The letters of each operand.
  SmallVector<StringRef> letters;
};
} // namespace

FailureOr<int> ModelBuilder::addOperand(ComputeOpInterface command,
                                        size_t index) {
  using Kind = LayerOperand::Kind;
  Value buffer = command.getBuffers()[index];
  StringRef ownLetters = command.getDims()[index];
  bool isOutput = index >= command.getNumInputs();
  auto matrix = dyn_cast<MatrixOpInterface>(*command);
  bool slides = matrix && index == 0;
  BufferPosition position = getPosition(buffer);
  bool isLocal = buffer.getParentBlock() == model.op.getBody();

  // What the layer writes is one operand, however often it is named.
  for (auto [i, operand] : llvm::enumerate(layer.operands)) {
    if ((!isOutput && operand.kind == Kind::Input) ||
        !mayOverlap(model.buffers[i], buffer))
      continue;
    bool isElementwise =
        model.buffers[i] == buffer && letters[i] == ownLetters && !slides &&
        llvm::all_of(operand.dims,
                     [](OperandDim dim) { return dim.kernelLoop == kNoLoop; });
    if (!isElementwise)
      return command->emitOpError("uses a buffer that its layer writes, other "
                                  "than element for element");
    if (operand.kind != Kind::Input)
      return int(i);
  }
  if (isLocal && !isOutput)
    return command->emitOpError(
        "reads a buffer of its layer that nothing has written");

  auto type = cast<MemRefType>(buffer.getType());
  LayerOperand operand{isLocal    ? Kind::Local
                       : isOutput ? Kind::Output
                                  : Kind::Input,
                       {},
                       getElementBytes(type.getElementType())};
  operand.tensor =
      isLocal
          ? -1
          : tensors.try_emplace(position.root, tensors.size()).first->second;
  operand.offsetBytes = position.offsetBytes;
  operand.isConstant = position.root.getDefiningOp<npu::ConstantOp>();
  operand.isInSram = !isLocal && isInSram(type);
  for (const auto &[i, size, stride] :
       llvm::enumerate(type.getShape(), getStrides(type))) {
    OperandDim &dim = operand.dims.emplace_back();
    dim.slide.extent = size;
    dim.strideBytes = stride * operand.elementBytes;
    if (!size)
      return command->emitOpError(
          "has an empty operand, which a layer may not");
    if (ownLetters == DimsAttr::kTable)
      continue;
    dim.loop = layer.findLoop(ownLetters[i]);
    for (const Axis &axis :
         slides ? matrix.getAxes() : SmallVector<Axis, 3>()) {
      if (axis.letter != ownLetters[i])
        continue;
      dim.kernelLoop = layer.findLoop(axis.kernelLetter);
      dim.slide = {axis.stride, axis.dilation,
                   command.getState().extras[axis.padExtra].getConstant(),
                   size};
    }
    if (dim.loop == kNoLoop ||
        (!slides && size != layer.loops[dim.loop].extent))
      return command->emitOpError()
             << "does not agree with its layer on the letter '"
             << ownLetters.substr(i, 1) << "'";
  }
  if (operand.dims.size() > kMaxLoops)
    return command->emitOpError()
           << "has an operand of more than " << kMaxLoops << " dimensions";
  if (layer.operands.size() == kMaxLayerOperands)
    return command->emitOpError()
           << "takes its layer past " << kMaxLayerOperands
           << " operands; split the layer";
  if (!isLocal && ownLetters != DimsAttr::kTable)
    findTensorDims(operand, buffer);
  layer.operands.push_back(std::move(operand));
  model.buffers.push_back(buffer);
  letters.push_back(ownLetters);
  return int(layer.operands.size() - 1);
}

void ModelBuilder::describeTail(VectorOpInterface command, Stage &stage) {
  if (model.commands.size() != 2 || layer.stages.size() != 1 ||
      !layer.stages.front().isMatrix() ||
      stage.operands.size() != stage.numInputs + 1)
    return;
  int sums = layer.stages.front().operands.back(),
      output = stage.operands.back();
  if (layer.operands[sums].kind != LayerOperand::Kind::Local ||
      layer.operands[output].kind != LayerOperand::Kind::Output ||
      letters[sums] != letters[output] ||
      !llvm::is_contained(stage.operands, sums))
    return;
  Type type = getElementTypeOrSelf(model.buffers[output]);
  stage.canRunInPlace = type == getElementTypeOrSelf(model.buffers[sums]);
  stage.onlyNarrows = onlyNarrows(bodies.getBody(command)) &&
                      llvm::isPowerOf2_32(type.getIntOrFloatBitWidth());
}

LogicalResult ModelBuilder::addStage(ComputeOpInterface command) {
  Stage stage;
  stage.numInputs = command.getNumInputs();
  for (size_t i = 0; i < command.getBuffers().size(); ++i) {
    FailureOr<int> operand = addOperand(command, i);
    if (failed(operand))
      return failure();
    stage.operands.push_back(*operand);
  }

  if (auto matrix = dyn_cast<MatrixOpInterface>(*command)) {
    stage.matrix = encodeShape(matrix);
    stage.isMatmul = isa<MatmulOp>(matrix);
    stage.isConvolution = isa<ConvOp, DepthwiseOp>(matrix);
    std::array<char, NPU_NUM_LOOPS> loopLetters = *matrix.getLoopLetters();
    for (char letter : loopLetters)
      stage.loops.push_back(layer.findLoop(letter));

  } else {
    auto vector = cast<VectorOpInterface>(*command);
    std::string loopLetters = vector.getLoopLetters();
    for (char letter : llvm::reverse(loopLetters))
      stage.loops.push_back(layer.findLoop(letter));
    for (char letter : vector.getIndexed())
      stage.indexedLoops.push_back(layer.findLoop(letter));
    stage.ops = bodies.getOps(vector);
    stage.isSerial = bodies.isSerial(vector);
    describeTail(vector, stage);
    stage.asserts = hasAssertion(bodies.getBody(vector).getParentOp());
    for (auto [index, loop] : llvm::enumerate(layer.loops))
      if (isa<MapOp>(vector) && loop.extent > 1 &&
          llvm::is_contained(stage.loops, int(index)) == loop.isReduction)
        return command->emitOpError(
            "must have the letters of its layer's output");
  }
  layer.stages.push_back(std::move(stage));
  return success();
}

FailureOr<LayerModel> LayerModel::build(LayerOp op, TensorNumbers &tensors,
                                        BodyCache &bodies) {
  LayerModel model;
  model.op = op;
  llvm::append_range(model.commands, op.getOps<ComputeOpInterface>());
  for (auto [index, command] : llvm::enumerate(model.commands))
    if (!isa<MapOp>(command))
      model.layer.mainStage = index;
  model.layer.loops = getLoops(model.commands[model.layer.mainStage]);

  ModelBuilder builder(model, tensors, bodies);
  for (ComputeOpInterface command : model.commands)
    if (failed(builder.addStage(command)))
      return failure();
  return model;
}

FailureOr<LayerPlan> LayerModel::getPlan() const {
  if (!op.getPlanAttr())
    return op.emitError("the layer has no plan; run 'npu-plan' first");
  LayerPlan plan = op.getPlanAttr().getPlan();
  if (std::optional<std::string> problem = findProblem(layer, plan))
    return op.emitError() << "the plan does not apply: " << *problem;
  if (!isa<GroupOp>(op->getParentOp()) && !plan.loops.empty() &&
      plan.loops.front().isShared())
    return op.emitError("the plan shares a loop, but the layer is in no group");
  return plan;
}
