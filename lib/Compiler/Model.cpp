//===- Model.cpp - A program, compiled and ready to run -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Model.h"

#include "Jit.h"

#include "npu/Compiler/Npy.h"
#include "npu/Conversion/HostCode.h"
#include "npu/Conversion/Passes.h"
#include "npu/Transforms/CommandTable.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

Model::Model(OwningOpRef<ModuleOp> source)
    : module(std::move(source)), loc(module->getLoc()),
      simulator(getTarget(*module)) {}

Model::~Model() = default;

static LogicalResult runPasses(ModuleOp module,
                               function_ref<void(OpPassManager &)> addPasses) {
  auto passes = PassManager::on<ModuleOp>(module.getContext());
  // The input is verified, `npu-unroll` verifies each command that it makes,
  // and the simulator checks them all.
  passes.enableVerifier(false);
  addPasses(passes);
  return passes.run(module);
}

std::unique_ptr<Model> Model::compile(OwningOpRef<ModuleOp> prepared,
                                      const PipelineOptions &options,
                                      bool computesValues) {
  if (failed(runPasses(*prepared, [&](OpPassManager &passes) {
        buildScheduling(passes, options);
      })))
    return nullptr;
  std::unique_ptr<Model> model(new Model(std::move(prepared)));
  return succeeded(model->load(computesValues)) ? std::move(model) : nullptr;
}

LogicalResult Model::load(bool computesValues) {
  MLIRContext *context = module->getContext();
  NPUDialect::SignatureAttrHelper signatureAttr(context);
  auto functions = module->getOps<LLVM::LLVMFuncOp>();
  auto found = llvm::find_if(functions, [&](Operation *op) {
    return signatureAttr.isAttrPresent(op);
  });
  if (found == functions.end())
    return emitError(loc, "there is no public function to compile");
  LLVM::LLVMFuncOp function = *found;
  std::string name = function.getName().str();
  loc = function.getLoc();
  signature = cast<FunctionType>(signatureAttr.getAttr(function).getValue());
  if (ArrayAttr rows = NPUDialect::LayersAttrHelper(context).getAttr(function))
    llvm::append_range(layers, rows.getAsRange<LayerInfoAttr>());
  if (ArrayAttr locations =
          NPUDialect::SourcesAttrHelper(context).getAttr(function))
    llvm::append_range(sources, locations.getAsRange<LocationAttr>());

  std::optional<ArrayRef<char>> bytes =
      getResourceBytes(module->lookupSymbol((name + kTableSuffix).str()));
  if (!bytes || bytes->size() < sizeof(npu_table))
    return emitError(loc)
           << "@" << name
           << " has no command table; print it without eliding its resources";
  table = reinterpret_cast<const npu_table *>(bytes->data());
  if (!computesValues)
    return success();

  bool hasHostOps = llvm::any_of(
      layers, [](LayerInfoAttr layer) { return layer.getEngine() == "host"; });
  if (failed(runPasses(*module,
                       [](OpPassManager &passes) { addLLVMLowering(passes); })))
    return failure();
  engine = compileForHost(*module, /*optimize=*/hasHostOps);
  if (!engine)
    return failure();
  if (llvm::Error error = engine->lookupPacked(name).moveInto(entry))
    return emitError(loc) << "cannot link the program: "
                          << llvm::toString(std::move(error));
  scratch.resize(
      reinterpret_cast<const int64_t *>(table + 1)[NPU_BUFFER_SCRATCH]);
  return success();
}

LogicalResult Model::finishRun(npu_status status, const Stopwatch &running) {
  if (status == NPU_ERROR_FAULT)
    return emitFault(simulator.getFault(), sources, loc);
  if (status != NPU_OK)
    return emitError(loc, npu_status_message(status));
  ++numRuns;
  totalRunSeconds += running.getSeconds();
  return success();
}

Report Model::getReport(double compileSeconds) const {
  Report report(getTimeline(), layers, loc);
  report.compileSeconds = compileSeconds;
  report.runSeconds = totalRunSeconds / std::max<int64_t>(numRuns, 1);
  return report;
}

LogicalResult Model::runDry() {
  Stopwatch running;
  return finishRun(
      npu_run(simulator.getDriver(), table, nullptr, nullptr, nullptr),
      running);
}

FailureOr<std::vector<Tensor>> Model::run(ArrayRef<Tensor> arguments) {
  if (!entry)
    return emitError(loc, "the model was compiled for timing only");
  if (arguments.size() != signature.getNumInputs())
    return emitError(loc) << "the model takes " << signature.getNumInputs()
                          << " arguments, but got " << arguments.size();
  for (auto [index, argument, type] :
       llvm::enumerate(arguments, signature.getInputs())) {
    auto shaped = dyn_cast<ShapedType>(type);
    RankedTensorType given = argument.getType();
    if (given.getShape() !=
            (shaped ? shaped.getShape() : ArrayRef<int64_t>()) ||
        getNpyElementType(given.getElementType()) !=
            getNpyElementType(getElementTypeOrSelf(type)))
      return emitError(loc) << "argument " << index << " is " << type
                            << ", but the input given for it is " << given;
  }

  Stopwatch running;
  std::vector<Tensor> results(signature.getResults().begin(),
                              signature.getResults().end());
  SmallVector<const void *> values = {simulator.getDriver(), scratch.data()};
  for (const Tensor &tensor : llvm::concat<const Tensor>(arguments, results))
    values.push_back(tensor.getBytes().data());
  int32_t status;
  SmallVector<void *> pointers =
      llvm::map_to_vector(values, [](const void *&value) -> void * {
        return static_cast<void *>(&value);
      });
  pointers.push_back(&status);
  entry(pointers.data());
  if (failed(finishRun(npu_status(status), running)))
    return failure();
  return results;
}
