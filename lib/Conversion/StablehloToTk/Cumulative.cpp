//===- Cumulative.cpp - Windows that are a scan ---------------------------===//
//
// JAX writes cumsum of n elements as a window of n, over n - 1 elements of
// padding before them:
//
//   0 0 [a b c]   gives   0+0+a  0+a+b  a+b+c
//
// That is a scan only if the padding, which is the initial value, is the
// combiner's identity.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Tk/IR/ElementClasses.h"
#include "Scalars.h"
#include "Tensors.h"
#include "Window.h"
#include "mlir/IR/Matchers.h"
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

/// StableHLO demands of any reduction that its body is associative and its
/// initial value an identity, but programs that break this get the plain
/// meaning elsewhere. So this folds the body on a few numbers to find them out.
static bool isSeenToBreakRules(const Body &body, ArrayRef<Val> inits) {
  Location loc = inits.front().getValue().getLoc();
  Block scratch;
  Emitter e(loc, OpBuilder(loc.getContext()));
  e.setInsertionPointToEnd(&scratch);
  auto getSample = [&](int64_t number) {
    return llvm::map_to_vector<4>(body.getTypes(), [&](Type type) {
      return buildNumber(e, number, type);
    });
  };
  auto combine = [&](ArrayRef<Val> a, ArrayRef<Val> b) {
    return body.build(e, concat({a, b}));
  };
  auto differ = [](ArrayRef<Val> a, ArrayRef<Val> b) {
    return llvm::any_of(llvm::zip_equal(a, b), [](auto pair) {
      auto [x, y] = pair;
      if (isa<ComplexType>(x.getType()))
        return false;
      constexpr double kRounding = 0.125;
      return (x.isFloat() ? max(x - y, y - x) > kRounding
                          : dropSign(x) != dropSign(y))
          .is(true);
    });
  };
  Vals identity, a = getSample(2), b = getSample(3), c = getSample(1);
  for (auto [init, type] : llvm::zip_equal(inits, body.getTypes()))
    identity.push_back(convert(readElement(e, init), type));
  return llvm::any_of(ArrayRef{a, b, c},
                      [&](const Vals &x) {
                        return differ(combine(identity, x), x) ||
                               differ(combine(x, identity), x);
                      }) ||
         differ(combine(combine(a, b), c), combine(a, combine(b, c)));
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
  if (!axis || coversLine(window.getSlides()[*axis]).is(false) ||
      !llvm::all_of(body.getTypes(), isAssignable))
    return false;
  for (auto [number, init] : llvm::enumerate(inits)) {
    Attribute value = findSplat(init);
    std::optional<CombinerKind> kind = body.findKind(number);
    if (!value || (kind && !isIdentity(*kind, value)))
      return false;
  }
  return !isSeenToBreakRules(body, inits);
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
