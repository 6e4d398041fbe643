//===- Inspector.cpp - Finds where a value goes wrong ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Inspector.h"

#include "Reference.h"
#include "Taps.h"

#include "npu/Transforms/Transforms.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace npu;

namespace {
/// A copy of the source, to be changed and used up.
struct Variant {
  explicit Variant(ModuleOp source) : module(source.clone()) {
    for (func::FuncOp candidate : module->getOps<func::FuncOp>())
      if (isProgram(candidate))
        function = candidate;
  }

  LogicalResult checkIsOnTensors() const;

  OwningOpRef<ModuleOp> module;
  func::FuncOp function;
};

struct Difference {
  size_t index;
  std::string description;
};

} // namespace

LogicalResult Variant::checkIsOnTensors() const {
  if (function && llvm::none_of(func::FuncOp(function).getResultTypes(),
                                llvm::IsaPred<MemRefType>))
    return success();
  return emitError(module.get().getLoc(),
                   "only a function on tensors has layers to dump, and a "
                   "reference to check against");
}

static std::optional<Difference> findDifference(ArrayRef<Tensor> actual,
                                                ArrayRef<Tensor> expected,
                                                ArrayRef<double> tolerances) {
  for (auto [index, lhs, rhs, tolerance] :
       llvm::enumerate(actual, expected, tolerances))
    if (llvm::Error error = compare(lhs, rhs, tolerance))
      return Difference{index, llvm::toString(std::move(error))};
  return std::nullopt;
}

/// Runs the reference of `variant`, and compares `actual` with its results.
static FailureOr<std::optional<Difference>>
compareWithReference(Variant variant, ArrayRef<Tensor> arguments,
                     ArrayRef<Tensor> actual) {
  SmallVector<double> tolerances = getTolerances(
      variant.function, variant.function.front().back().getOperands());
  std::vector<Tensor> expected;
  for (const Tensor &tensor : actual)
    expected.emplace_back(tensor.getType());
  if (failed(runReference(variant.function, arguments, expected)))
    return failure();
  return findDifference(actual, expected, tolerances);
}

/// Compiles and runs the source with its layers as results.
static FailureOr<std::vector<LayerValue>>
runTapped(ModuleOp source, const PipelineOptions &options, const Model &model,
          ArrayRef<Tensor> arguments, bool atNames, bool keepsRounded = true) {
  Variant variant(source);
  if (failed(variant.checkIsOnTensors()))
    return failure();
  std::vector<Tap> taps =
      findTaps(variant.function, model.getLayers(), atNames);
  llvm::erase_if(
      taps, [&](const Tap &tap) { return !tap.endsLayer && !keepsRounded; });
  auto locations = llvm::map_to_vector(
      taps, [](const Tap &tap) { return tap.value.getLoc(); });
  returnTaps(variant.function, taps);

  ScopedDiagnosticHandler dropRepeats(
      source.getContext(), [](Diagnostic &note) {
        return success(note.getSeverity() == DiagnosticSeverity::Remark);
      });
  std::unique_ptr<Model> tapped =
      Model::compile(std::move(variant.module), options);
  if (!tapped)
    return failure();
  FailureOr<std::vector<Tensor>> tensors = tapped->run(arguments);
  if (failed(tensors))
    return failure();
  std::vector<LayerValue> layers;
  for (auto [tap, loc, tensor] : llvm::zip(taps, locations, *tensors))
    layers.push_back({tap.name, loc, std::move(tensor)});
  return layers;
}

/// Compares `layers`, and then `results`, with a reference that
/// rounds their floats to integers rather than its own.
static FailureOr<std::optional<Difference>>
compareLayers(ModuleOp source, ArrayRef<LayerValue> layers,
              ArrayRef<Tensor> arguments, ArrayRef<Tensor> results,
              bool atNames) {
  Variant variant(source);
  std::vector<Tap> taps = findTaps(variant.function, /*layers=*/{}, atNames);
  returnTaps(variant.function, taps);
  std::vector<Tensor> given = arguments, actual;
  for (auto [tap, layer] : llvm::zip_equal(taps, layers)) {
    actual.push_back(layer.tensor);
    if (!isRounded(tap.value))
      continue;
    given.push_back(layer.tensor);
    tap.value.replaceUsesWithIf(
        variant.function.front().addArgument(tap.value.getType(), layer.loc),
        [](OpOperand &use) { return roundsToIntegers(use.getOwner()); });
  }
  llvm::append_range(actual, results);
  return compareWithReference(std::move(variant), given, actual);
}

FailureOr<std::vector<LayerValue>>
Inspector::getLayerValues(const Model &model,
                          ArrayRef<Tensor> arguments) const {
  return runTapped(source.get(), options, model, arguments, /*atNames=*/true,
                   /*keepsRounded=*/false);
}

FailureOr<Agreement> Inspector::check(const Model &model,
                                      ArrayRef<Tensor> arguments,
                                      ArrayRef<Tensor> results) const {
  Variant plain(source.get());
  if (failed(plain.checkIsOnTensors()))
    return failure();
  Location end = plain.function.front().back().getLoc();
  bool rounds = llvm::any_of(llvm::make_pointer_range(plain.function.front()),
                             roundsToIntegers);
  FailureOr<std::optional<Difference>> direct =
      compareWithReference(std::move(plain), arguments, results);
  if (failed(direct))
    return failure();
  if (!direct->has_value())
    return Agreement::Direct;

  // Few taps leave the sums as they were, and many tell the layers apart.
  std::optional<std::pair<LayerValue, std::string>> culprit;
  for (bool atNames : {false, true}) {
    if (!atNames && !rounds)
      continue;
    FailureOr<std::vector<LayerValue>> layers =
        runTapped(source.get(), options, model, arguments, atNames);
    if (failed(layers))
      break;
    FailureOr<std::optional<Difference>> first =
        compareLayers(source.get(), *layers, arguments, results, atNames);
    if (failed(first))
      break;
    const std::optional<Difference> &difference = *first;
    if (!difference)
      return Agreement::AfterRounding;
    if (difference->index < layers->size())
      culprit = {std::move((*layers)[difference->index]),
                 difference->description};
  }

  const auto &[index, description] = **direct;
  std::string mismatch = llvm::formatv(
      "result {0} does not match the reference: {1}", index, description);
  if (!culprit)
    return emitError(end, mismatch)
           << "; each layer does when its result is stored, so the difference "
              "comes from fusing or folding them";
  InFlightDiagnostic error = emitError(culprit->first.loc)
                             << "layer '" << culprit->first.name
                             << "' is the first that does not match the "
                                "reference: "
                             << culprit->second;
  error.attachNote(end) << mismatch;
  return error;
}
