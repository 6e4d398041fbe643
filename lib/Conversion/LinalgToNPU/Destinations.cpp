//===- Destinations.cpp - Computes the parts of a tensor in place ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Destinations.h"
#include "MatrixMatch.h"
#include "Movement.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

namespace {
/// Goes from the last op to the first, and passes each place on to the
/// operands. A tensor that is needed in several gets the last.
class DestinationFinder {
public:
  void visit(Operation *op);

  Destinations destinations;

private:
  void claim(Value tensor, const TensorView &place);
  /// Returns the place of `tensor`, which is a buffer of its own by default.
  TensorView getOrCreate(Value tensor);
  void placePieces(Value whole, ArrayRef<Piece> pieces);
};
} // namespace

static TensorView slice(const TensorView &view, const Box &box) {
  return view.slice(box.offsets, box.sizes, box.steps);
}

void DestinationFinder::claim(Value tensor, const TensorView &place) {
  if (place.isEmpty() || !isa<TensorType>(tensor.getType()))
    return;
  if (FailureOr<TensorView> view = place.reshape(getShape(tensor.getType()));
      succeeded(view))
    destinations.try_emplace(tensor, *view);
}

TensorView DestinationFinder::getOrCreate(Value tensor) {
  auto own = TensorView::getLayout(getShape(tensor.getType()),
                                   getElementTypeOrSelf(tensor));
  own.root = tensor;
  return destinations.try_emplace(tensor, own).first->second;
}

void DestinationFinder::placePieces(Value whole, ArrayRef<Piece> pieces) {
  // In a densely connected block, each concatenation is a part of the next.
  if (auto first = destinations.find(pieces.front().value);
      first != destinations.end() &&
      isa<tensor::ConcatOp>(whole.getDefiningOp())) {
    TensorView joined = first->second;
    joined.shape.assign(getShape(whole.getType()));
    if (llvm::all_of(pieces, [&](const Piece &piece) {
          return destinations.lookup(piece.value)
              .isSameAs(slice(joined, piece.box));
        }))
      destinations.try_emplace(whole, joined);
  }
  TensorView place = getOrCreate(whole);
  for (const Piece &piece : pieces)
    claim(piece.value, slice(place, piece.box));
}

/// Returns true if each user of `pad` is a command that pads for itself.
static bool isAbsorbed(tensor::PadOp pad) {
  return llvm::all_of(pad->getUsers(), [&](Operation *user) {
    auto op = dyn_cast<linalg::LinalgOp>(user);
    return op && llvm::any_of(matchMatrix(op), [&](const MatrixMatch &match) {
             return match.pad == pad;
           });
  });
}

void DestinationFinder::visit(Operation *op) {
  if (op->getNumResults() != 1)
    return;
  Value result = op->getResult(0);
  if (std::optional<Assembly> assembly = matchAssembly(op)) {
    auto pad = dyn_cast<tensor::PadOp>(op);
    if (pad ? !isAbsorbed(pad) : !assembly->background)
      placePieces(result, assembly->pieces);
  } else if (isReshape(op)) {
    // Whatever its shape, a buffer is laid out by its own dimensions. Those of
    // a grouped convolution's reader have to be among them.
    Value source = op->getOperand(0);
    if (destinations.contains(result) ||
        (isa<tensor::CollapseShapeOp>(op) && source.hasOneUse() &&
         getShape(result.getType()).size() > 2))
      claim(source, getOrCreate(result));
  } else if (OpOperand *source = matchPermutation(op);
             source && destinations.contains(result)) {
    auto linalgOp = cast<linalg::LinalgOp>(op);
    claim(source->get(),
          destinations.at(result)
              .index(*getLinearMap(linalgOp.getIndexingMapsArray().back()),
                     linalgOp.getStaticLoopRanges())
              .project(linalgOp.getMatchingIndexingMap(source)));
  }
}

Destinations npu::findDestinations(Block &block) {
  DestinationFinder finder;
  for (Operation &op : llvm::reverse(block))
    finder.visit(&op);
  return std::move(finder.destinations);
}
