//===- Cumulative.cpp - Windows that are a scan ---------------------------===//
//
// JAX writes cumsum of n elements as a window of n, over n - 1 elements of
// padding before them:
//
//   0 0 [a b c]   gives   0+0+a  0+a+b  a+b+c
//
// That is a scan only if the padding, which is the initial value, is the
// combiner's identity. The combiner need not be shown to be associative, since
// StableHLO leaves the grouping of a reduction to the implementation.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Scalars.h"
#include "Tensors.h"
#include "Window.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

static bool isIdentity(CombinerKind kind, Attribute value) {
  if (auto parts = dyn_cast<ArrayAttr>(value))
    return isIdentity(kind, parts[0]) &&
           isIdentity(CombinerKind::Add, parts[1]);
  if (kind == CombinerKind::Add)
    return matchPattern(value, m_AnyZeroFloat()) ||
           matchPattern(value, m_Zero());
  if (kind == CombinerKind::Mul)
    return matchPattern(value, m_OneFloat()) || matchPattern(value, m_One());
  if (kind == CombinerKind::Assign || kind == CombinerKind::Sub)
    return false;
  bool isLargest = kind == CombinerKind::Min;
  if (auto number = dyn_cast<FloatAttr>(value))
    return number.getValue().isInfinity() &&
           number.getValue().isNegative() != isLargest;
  APInt number = cast<IntegerAttr>(value).getValue();
  unsigned width = number.getBitWidth();
  bool isUnsigned =
      width == 1 || cast<IntegerAttr>(value).getType().isUnsignedInteger();
  return number == (isLargest ? llvm::APSInt::getMaxValue(width, isUnsigned)
                              : llvm::APSInt::getMinValue(width, isUnsigned));
}

/// Whether `op` may stand in the region of a scan. The legaliser does not know
/// that op, and so cannot convert anything within it.
static bool isScalarArithmetic(Operation &op) {
  return isMemoryEffectFree(&op) && op.getNumRegions() == 0 &&
         llvm::none_of(op.getOperandTypes(), llvm::IsaPred<TensorType>) &&
         llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>);
}

/// Whether the body is all scalar arithmetic, with `inits` as its identity. For
/// a result without a kind, x must be what both f(init, x) and f(x, init) fold
/// to.
static bool suitsScan(const Body &body, ArrayRef<Val> inits) {
  Location loc = inits.front().getValue().getLoc();
  Block scratch;
  Emitter e(loc, OpBuilder(loc.getContext()));
  e.setInsertionPointToEnd(&scratch);
  Vals identity, x;
  for (auto [init, type] : llvm::zip_equal(inits, body.getTypes())) {
    if (!findSplat(init))
      return false;
    identity.push_back(convert(readElement(e, init), type));
    x.push_back(e.wrap(scratch.addArgument(type, loc)));
  }
  Vals fromLeft = body.build(e, concat({identity, x}));
  Vals fromRight = body.build(e, concat({x, identity}));
  for (auto [i, init] : llvm::enumerate(inits)) {
    std::optional<CombinerKind> kind = body.findKind(i);
    if (kind ? !isIdentity(*kind, findSplat(init))
             : !llvm::all_equal<Value>({x[i], fromLeft[i], fromRight[i]}))
      return false;
  }
  return llvm::all_of(scratch, isScalarArithmetic);
}

/// The only dimension along which the window is more than an element.
static std::optional<int64_t> findAxis(const Window &window) {
  ArrayRef<Slide> slides = window.getSlides();
  auto slidesAtAll = [](const Slide &slide) { return !slide.isTrivial(); };
  if (llvm::count_if(slides, slidesAtAll) != 1)
    return std::nullopt;
  return llvm::find_if(slides, slidesAtAll) - slides.begin();
}

static bool isReversed(const Slide &slide) { return !slide.high.is(0); }

static Val coversLine(const Slide &slide) {
  auto [before, after] = isReversed(slide) ? std::pair(slide.high, slide.low)
                                           : std::pair(slide.low, slide.high);
  return (slide.size >= slide.length) & (before == slide.size - 1) &
         (after == 0) & (slide.stride == 1) & (slide.baseDilation == 1) &
         (slide.windowDilation == 1);
}

bool hlo::mayBeCumulative(const Window &window, const Body &body,
                          ArrayRef<Val> inits) {
  std::optional<int64_t> axis = findAxis(window);
  return axis && !coversLine(window.getSlides()[*axis]).is(false) &&
         llvm::all_of(body.getTypes(), isAssignable) && suitsScan(body, inits);
}

static Vals buildScan(const Body &body, ArrayRef<Val> inputs,
                      ArrayRef<Val> inits, int64_t axis, bool reverse) {
  Emitter &e = inputs.front().getEmitter();
  SmallVector<Value> tensors, identity;
  for (auto [input, init, type] :
       llvm::zip_equal(inputs, inits, body.getTypes())) {
    tensors.push_back(convertElements(input, type));
    identity.push_back(convert(readElement(e, init), type));
  }
  Type first = body.getTypes().front();
  if (std::optional<CombinerKind> kind = body.findKind();
      kind && inputs.size() == 1 && !first.isInteger(1) && !first.isIndex())
    return {e.wrap(ScanOp::create(e, *kind, tensors.front(), axis,
                                  /*exclusive=*/false, reverse))};

  auto scan = AssociativeScanOp::create(
      e, TypeRange(ValueRange(tensors)), tensors, identity, ValueRange(), axis,
      /*exclusive=*/false, reverse, /*deterministic=*/false);
  OpBuilder::InsertionGuard guard(e);
  Block *block = e.createBlock(&scan.getCombiner());
  Vals earlier, later;
  for (Vals *tuple : {&earlier, &later})
    for (Type type : body.getTypes())
      tuple->push_back(e.wrap(block->addArgument(type, e.getLoc())));
  // A window takes its elements from the front, and a reverse scan from the
  // end.
  if (reverse)
    std::swap(earlier, later);
  YieldOp::create(e, toValues(body.build(e, concat({earlier, later}))));
  return e.wrapAll(scan.getResults());
}

Vals hlo::scanIfCumulative(const Window &window, const Body &body,
                           ArrayRef<Val> inputs, ArrayRef<Val> inits,
                           TypeRange types, function_ref<Vals()> otherwise) {
  if (!mayBeCumulative(window, body, inits))
    return otherwise();
  int64_t axis = *findAxis(window);
  const Slide &slide = window.getSlides()[axis];
  auto castAll = [&](Vals tensors) {
    for (auto [tensor, type] : llvm::zip_equal(tensors, types))
      tensor = castTensor(tensor, type);
    return tensors;
  };
  return inputs.front().getEmitter().choose(
      coversLine(slide),
      [&] {
        return castAll(buildScan(body, inputs, inits, axis, isReversed(slide)));
      },
      [&] { return castAll(otherwise()); });
}
