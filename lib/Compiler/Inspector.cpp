//===- Inspector.cpp - Finds where a value goes wrong ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Inspector.h"

#include "Reference.h"
#include "Taps.h"

#include "npu/Compiler/Session.h"
#include "npu/Transforms/Transforms.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace npu;

StringRef npu::describe(Agreement agreement) {
  switch (agreement) {
  case Agreement::Direct:
    return "the results match the reference";
  case Agreement::AfterRounding:
    return "the results match the reference, but for floats at the boundary of "
           "two integers";
  case Agreement::NothingFinite:
    return "nothing finite to compare: no result has a finite element, here or "
           "in the reference";
  }
  llvm_unreachable("unknown agreement");
}

/// Returns the function of `module` that was compiled, if it is on tensors.
static FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name) {
  for (func::FuncOp function : getCandidates(module))
    if ((name.empty() || function.getName() == name) &&
        llvm::none_of(llvm::concat<const Type>(function.getArgumentTypes(),
                                               function.getResultTypes()),
                      llvm::IsaPred<BaseMemRefType>))
      return function;
  return emitError(module.getLoc(),
                   "only a function on tensors has layers to dump, and a "
                   "reference to check against");
}

namespace {
/// A copy of a module whose entry function returns some of its tensors too.
struct Tapped {
  /// `function` is in a module, which is copied.
  Tapped(func::FuncOp function, ArrayRef<LayerInfoAttr> layers, bool atNames,
         bool keepsRounded = true);

  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
  std::vector<Tap> taps;
  /// The places of the taps, which outlast the compilation of the module.
  SmallVector<Location> locations;
};
} // namespace

Tapped::Tapped(func::FuncOp original, ArrayRef<LayerInfoAttr> layers,
               bool atNames, bool keepsRounded)
    : module(original->getParentOfType<ModuleOp>().clone()),
      function(module->lookupSymbol<func::FuncOp>(original.getName())) {
  inlineCalls(function);
  taps = findTaps(function, layers, atNames);
  llvm::erase_if(
      taps, [&](const Tap &tap) { return !tap.endsLayer && !keepsRounded; });
  for (const Tap &tap : taps)
    locations.push_back(tap.value.getLoc());
  returnTaps(function, taps);
}

/// Compiles a module that is prepared, and returns the values of its taps.
static FailureOr<std::vector<LayerValue>>
runTapped(Tapped tapped, const PipelineOptions &options,
          ArrayRef<Tensor> arguments) {
  std::unique_ptr<Model> model =
      Model::compile(std::move(tapped.module), options);
  if (!model)
    return failure();
  FailureOr<std::vector<Tensor>> tensors = model->run(arguments);
  if (failed(tensors))
    return failure();
  std::vector<LayerValue> layers;
  for (auto [tap, loc, tensor] :
       llvm::zip(tapped.taps, tapped.locations, *tensors))
    layers.push_back({tap.name, loc, std::move(tensor)});
  return layers;
}

/// Prepares `module` as `prepared` was. The target is copied from there, since
/// its file may be a pipe that cannot be read again.
static LogicalResult prepareLike(ModuleOp module, ModuleOp prepared,
                                 const PipelineOptions &options) {
  NPUDialect::TargetAttrHelper target(module.getContext());
  if (TargetAttr chosen = target.getAttr(prepared))
    target.setAttr(module, chosen);
  PipelineOptions again;
  again.copyOptionValuesFrom(options);
  again.target = "";
  return prepare(module, again);
}

/// Compares `layers`, and then `results`, with a reference that rounds their
/// floats to integers rather than its own.
static FailureOr<std::optional<Difference>>
compareLayers(Tapped tapped, ArrayRef<LayerValue> layers,
              ArrayRef<Tensor> arguments, ArrayRef<Tensor> results) {
  std::vector<Tensor> given = arguments, actual;
  for (auto [tap, layer] : llvm::zip_equal(tapped.taps, layers)) {
    actual.push_back(layer.tensor);
    if (!isRounded(tap.value))
      continue;
    given.push_back(layer.tensor);
    tap.value.replaceUsesWithIf(
        tapped.function.front().addArgument(tap.value.getType(), layer.loc),
        [](OpOperand &use) { return roundsToIntegers(use.getOwner()); });
  }
  llvm::append_range(actual, results);
  return compareWithReference(tapped.function, given, actual);
}

/// The first compilation has made its remarks already.
static LogicalResult dropRemark(Diagnostic &diagnostic) {
  return success(diagnostic.getSeverity() == DiagnosticSeverity::Remark);
}

/// Returns the place where `function` returns.
static Location getEnd(func::FuncOp function) {
  return function.back().back().getLoc();
}

FailureOr<std::vector<LayerValue>>
Inspector::getLayerValues(const Model &model,
                          ArrayRef<Tensor> arguments) const {
  FailureOr<func::FuncOp> function = findEntry(prepared.get(), options.entry);
  if (failed(function))
    return failure();
  ScopedDiagnosticHandler quiet(function->getContext(), dropRemark);
  return runTapped(Tapped(*function, model.getLayers(), /*atNames=*/true,
                          /*keepsRounded=*/false),
                   options, arguments);
}

FailureOr<Agreement> Inspector::compareInLayers(func::FuncOp function,
                                                const Model &model,
                                                ArrayRef<Tensor> arguments,
                                                ArrayRef<Tensor> results,
                                                StringRef mismatch) const {
  ScopedDiagnosticHandler quiet(function.getContext(), dropRemark);
  std::optional<std::pair<LayerValue, std::string>> culprit;
  bool hasComparedLayers = false;
  // Few taps leave the sums as they were, and many tell the layers apart.
  for (bool atNames : {false, true}) {
    Tapped tapped(function, model.getLayers(), atNames);
    bool rounds = llvm::any_of(
        tapped.taps, [](const Tap &tap) { return isRounded(tap.value); });
    if (!atNames && !rounds)
      continue;
    if (failed(prepareLike(*tapped.module, prepared.get(), options)))
      break;
    FailureOr<std::vector<LayerValue>> layers =
        runTapped(std::move(tapped), options, arguments);
    if (failed(layers))
      break;
    FailureOr<std::optional<Difference>> first = compareLayers(
        Tapped(function, /*layers=*/{}, atNames), *layers, arguments, results);
    if (failed(first))
      break;
    const std::optional<Difference> &difference = *first;
    if (!difference && rounds)
      return Agreement::AfterRounding;
    hasComparedLayers = true;
    if (difference && difference->index < layers->size())
      culprit = {std::move((*layers)[difference->index]),
                 difference->description};
  }

  if (!culprit)
    return emitError(getEnd(function), mismatch)
           << (hasComparedLayers
                   ? "; each layer does when its result is stored, so the "
                     "difference comes from fusing or folding them"
                   : "");
  InFlightDiagnostic error = emitError(culprit->first.loc)
                             << "layer '" << culprit->first.name
                             << "' is the first that does not match the "
                                "reference: "
                             << culprit->second;
  error.attachNote(getEnd(function)) << mismatch;
  return error;
}

FailureOr<Agreement> Inspector::check(const Model &model,
                                      ArrayRef<Tensor> arguments,
                                      ArrayRef<Tensor> results) const {
  FailureOr<func::FuncOp> function = findEntry(parsed.get(), options.entry);
  if (failed(function))
    return failure();
  FailureOr<std::optional<Difference>> direct =
      compareWithReference(*function, arguments, results);
  if (failed(direct))
    return failure();
  FailureOr<Agreement> agreement = Agreement::Direct;
  if (const std::optional<Difference> &difference = *direct)
    agreement = compareInLayers(
        *function, model, arguments, results,
        llvm::formatv("result {0} does not match the reference: {1}",
                      difference->index, difference->description)
            .str());
  if (failed(agreement))
    return failure();

  bool hasCompared = false;
  for (auto [index, result] : llvm::enumerate(results)) {
    if (result.hasFiniteElement())
      hasCompared = true;
    else if (!result.getBytes().empty())
      emitWarning(getEnd(*function))
          << "every element of result " << index
          << " is NaN or infinite, as in the reference, so --check has nothing "
             "finite to compare in it; give other arguments with --input";
  }
  return hasCompared ? *agreement : Agreement::NothingFinite;
}
