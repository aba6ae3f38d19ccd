//===- Window.cpp - reduce_window and its kin -----------------------------===//

#include "Window.h"

#include "Accumulator.h"
#include "Scalars.h"
#include "Scatter.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

//===----------------------------------------------------------------------===//
// Window
//===----------------------------------------------------------------------===//

Val Slide::count() const {
  Val padded = low + max((length - 1) * baseDilation + 1, 0) + high;
  Val room = padded - ((size - 1) * windowDilation + 1);
  return max(select(room < 0, 0, room / stride + 1), 0);
}

bool Slide::isTrivial() const {
  return size.is(1) && stride.is(1) && low.is(0) && high.is(0) &&
         baseDilation.is(1);
}

std::optional<Window> Window::get(Import &op, Value tensor, ArrayRef<Val> sizes,
                                  ArrayRef<Val> strides, ArrayRef<Val> padding,
                                  ArrayRef<Val> baseDilations,
                                  ArrayRef<Val> windowDilations) {
  for (Val number : concat({sizes, strides, baseDilations, windowDilations}))
    op.expect(number > 0,
              "has {} as a window's size, stride or dilation, but those must "
              "be positive",
              number);
  if (op.isRefused())
    return std::nullopt;
  Window window;
  for (auto [dim, length] : llvm::enumerate(op.e.shapeOf(tensor)))
    window.slides.push_back({length, sizes[dim], strides[dim], padding[2 * dim],
                             padding[2 * dim + 1], baseDilations[dim],
                             windowDilations[dim]});
  return window;
}

std::optional<Window> Window::read(Import &op) {
  Val tensor = op.getOperand(0);
  size_t rank = rankOf(tensor);
  Vals sizes = op.readSizes("window_dimensions", rank);
  Vals strides = op.readSizes("window_strides", rank, 1);
  Vals padding = op.readSizes("padding", 2 * rank, 0);
  Vals baseDilations = op.readSizes("base_dilations", rank, 1);
  return get(op, tensor, sizes, strides, padding, baseDilations,
             op.readSizes("window_dilations", rank, 1));
}

Vals Window::getCounts() const {
  return llvm::map_to_vector<4>(
      slides, [](const Slide &slide) { return slide.count(); });
}

Vals Window::visit(Emitter &e, ArrayRef<Val> place, const Vals &initial,
                   Visitor visitor) const {
  Vals sizes = llvm::map_to_vector<4>(
      slides, [](const Slide &slide) { return slide.size; });
  return forEachPosition(
      e, sizes, initial, [&](const Vals &steps, const Vals &state) {
        Val isInside = e.boolean(true);
        Vals position;
        for (auto [slide, i, step] : llvm::zip_equal(slides, place, steps)) {
          Val dilated =
              i * slide.stride + step * slide.windowDilation - slide.low;
          position.push_back(dilated / slide.baseDilation);
          isInside = isInside & (dilated >= 0) &
                     (dilated % slide.baseDilation == 0) &
                     (position.back() < slide.length);
        }
        return visitor(isInside, position, state);
      });
}

//===----------------------------------------------------------------------===//
// reduce_window
//===----------------------------------------------------------------------===//

static Vals extractAll(Emitter &e, ArrayRef<Val> tensors,
                       ArrayRef<Val> position) {
  return llvm::map_to_vector<4>(
      tensors, [&](Val tensor) { return extract(e, tensor, position); });
}

static Vals reduceEachWindow(Emitter &e, const Window &window, const Body &body,
                             ArrayRef<Val> inputs, ArrayRef<Val> inits) {
  Accumulator accumulator(body);
  Vals counts = window.getCounts();
  Vals padding = llvm::map_to_vector<4>(
      inits, [&](Val init) { return readElement(e, init); });
  auto absorb = [&](Val isInside, const Vals &position, const Vals &state) {
    return accumulator.absorb(
        state, e.choose(
                   isInside, [&] { return extractAll(e, inputs, position); },
                   [&] { return padding; }));
  };
  return generate(e, counts, body.getTypes(), {}, [&](const Vals &) {
    Vals place = getLoopIndices(e, counts.size());
    Vals state = window.visit(e, place, accumulator.start(padding), absorb);
    for (auto [value, type] : llvm::zip_equal(state, body.getTypes()))
      value = convert(value, type);
    return state;
  });
}

/// The legaliser's pooling runs on vectors.
static bool suitsLegaliser(Import &op, const Window &window, const Body &body) {
  auto isPlain = [](const Slide &slide) {
    return slide.baseDilation.is(1) && (slide.low >= 0).is(true) &&
           (slide.high >= 0).is(true) && (slide.length > 0).is(true) &&
           (slide.count() > 0).is(true);
  };
  return op->getNumRegions() == 1 && body.suitsLegaliser(op.getOperand(0)) &&
         isa<FloatType>(body.getTypes().front()) &&
         llvm::all_of(window.getSlides(), isPlain);
}

static void reduceWindows(Import &op, const std::optional<Window> &window,
                          Region &region) {
  unsigned count = op->getNumResults();
  std::optional<Body> body = Body::readCombiner(op, region, count);
  if (!window || !body || !expectReductionOperands(op, count))
    return;
  Vals inputs = op.getOperands(0, count), inits = op.getOperands(count, count);
  if (!mayBeCumulative(*window, *body, inits) &&
      suitsLegaliser(op, *window, *body))
    return;
  SmallVector<Type> types;
  for (Type type : body->getTypes())
    types.push_back(getTensorType(window->getCounts(), type));
  op.replace(scanIfCumulative(*window, *body, inputs, inits, types, [&] {
    return reduceEachWindow(op.e, *window, *body, inputs, inits);
  }));
}

void hlo::convertReduceWindow(Import &op) {
  size_t count = std::max(op->getNumResults(), 1U);
  if (op.expectTensors(2 * count, count, /*numRegions=*/1))
    reduceWindows(op, Window::read(op), op->getRegion(0));
}

void hlo::convertDynamicReduceWindow(Import &op) {
  size_t count = std::max(op->getNumResults(), 1U);
  Region *region = claimCalledRegion(op);
  if (!op.expectTensors(2 * count + 5, count))
    return;
  size_t rank = rankOf(op.getOperand(0));
  Vals lists = op.getOperands(2 * count, 5);
  Vals sizes = op.readSizes(lists[0], rank, "window_dimensions");
  Vals strides = op.readSizes(lists[1], rank, "window_strides");
  Vals baseDilations = op.readSizes(lists[2], rank, "base_dilations");
  Vals windowDilations = op.readSizes(lists[3], rank, "window_dilations");
  Vals padding = op.readSizes(lists[4], 2 * rank, "padding");
  reduceWindows(op,
                Window::get(op, op.getOperand(0), sizes, strides, padding,
                            baseDilations, windowDilations),
                *region);
}

//===----------------------------------------------------------------------===//
// select_and_scatter
//===----------------------------------------------------------------------===//

/// For each window, the row-major position of the element that `keepsFirst`
/// selects, or -1 if it is all padding.
static Val selectInWindows(const Window &window, Val operand,
                           const Body &keepsFirst) {
  Emitter &e = operand.getEmitter();
  Vals shape = e.shapeOf(operand), counts = window.getCounts();
  auto consider = [&](Val isInside, const Vals &position, const Vals &state) {
    auto compete = [&]() -> Vals {
      Val selected = state[0], best = state[1], flat = e.index(0);
      for (auto [i, size] : llvm::zip_equal(position, shape))
        flat = flat * size + i;
      Val element = extract(e, operand, position);
      Val keeps = (selected >= 0) & keepsFirst.build(e, {best, element})[0];
      return {select(keeps, selected, flat), select(keeps, best, element)};
    };
    return e.choose(isInside, compete, [&] { return state; });
  };
  return generate(e, concat({counts, e.index(1)}), e.getIndexType(), {},
                  [&](const Vals &) -> Vals {
                    Vals place = getLoopIndices(e, counts.size());
                    Vals none = {e.index(-1),
                                 buildNumber(e, 0, elementTypeOf(operand))};
                    return {window.visit(e, place, none, consider)[0]};
                  })[0];
}

void hlo::convertSelectAndScatter(Import &op) {
  if (!op.expectTensors(3, 1, /*numRegions=*/2))
    return;
  Emitter &e = op.e;
  Val operand = op.getOperand(0), source = op.getOperand(1);
  std::optional<Window> window = Window::read(op);
  std::optional<Body> selector =
      Body::readComparator(op, op->getRegion(0), elementTypeOf(operand));
  std::optional<Body> combiner = Body::readCombiner(op, op->getRegion(1), 1);
  if (!window || !selector || !combiner ||
      !op.expectShape(source, window->getCounts(), "a source") ||
      !op.expectShape(op.getOperand(2), {}, "an initial value"))
    return;

  Type type = combiner->getTypes().front();
  Vals shape = e.shapeOf(operand);
  Val init = convert(readElement(e, op.getOperand(2)), type);
  Scatter scatter{{createFilled(e.product(shape), init)},
                  selectInWindows(*window, operand, *selector),
                  {convertElements(source, type)}};
  op.replace(reshape(scatter.build(*combiner)[0], shape));
}
