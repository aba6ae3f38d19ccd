//===- Pad.cpp - Padding, as a window of one element ----------------------===//

#include "Scalars.h"
#include "Tensors.h"
#include "Window.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

static void pad(Import &op, ArrayRef<Val> low, ArrayRef<Val> high,
                Vals dilations) {
  Emitter &e = op.e;
  Val operand = op.getOperand(0);
  size_t rank = rankOf(operand);
  Vals padding, ones(rank, e.index(1));
  for (size_t dim : llvm::seq(rank)) {
    padding.append({low[dim], high[dim]});
    dilations[dim] = dilations[dim] + 1;
  }
  op.expectShape(op.getOperand(1), {}, "a padding value");
  std::optional<Window> window =
      Window::get(op, operand, ones, ones, padding, dilations, ones);
  if (!window)
    return;

  Type type = elementTypeOf(operand);
  Vals filler = {convert(readElement(e, op.getOperand(1)), type)};
  auto read = [&](Val isInside, const Vals &position, const Vals &) {
    return e.choose(
        isInside, [&] { return Vals{extract(e, operand, position)}; },
        [&] { return filler; });
  };
  op.replace(generate(e, window->getCounts(), type, {}, [&](const Vals &) {
    return window->visit(e, getLoopIndices(e, rank), filler, read);
  }));
}

/// The legaliser's slices are out of bounds if no element of the operand stays.
void hlo::convertPad(Import &op) {
  if (!op.expectTensors(2, 1))
    return;
  size_t rank = rankOf(op.getOperand(0));
  Vals low = op.readSizes("edge_padding_low", rank);
  Vals high = op.readSizes("edge_padding_high", rank);
  auto crops = [](Val padding) { return (padding < 0).is(true); };
  if (isEmpty(op.getOperand(0)) || llvm::any_of(concat({low, high}), crops))
    pad(op, low, high, op.readSizes("interior_padding", rank));
}

void hlo::convertDynamicPad(Import &op) {
  if (!op.expectTensors(5, 1))
    return;
  size_t rank = rankOf(op.getOperand(0));
  Vals low = op.readSizes(op.getOperand(2), rank, "edge_padding_low");
  Vals high = op.readSizes(op.getOperand(3), rank, "edge_padding_high");
  pad(op, low, high, op.readSizes(op.getOperand(4), rank, "interior_padding"));
}
