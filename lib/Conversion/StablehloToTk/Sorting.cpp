//===- Sorting.cpp - sort and top_k ---------------------------------------===//

#include "Body.h"
#include "Conversion/ImportSupport/Sort.h"
#include "Scalars.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::hlo;

/// Gets an element of each operand, from both sides in turn.
using Comparator = function_ref<Val(Emitter &, ArrayRef<Val> arguments)>;

static Vals sortStably(Emitter &e, ArrayRef<Val> operands, int64_t dim,
                       Comparator comparator) {
  auto compare = [&](OpBuilder &builder, Location loc, ValueRange left,
                     ValueRange right) {
    Emitter inner(loc, builder);
    Vals arguments;
    for (auto [a, b] : llvm::zip_equal(left, right))
      arguments.append({inner.wrap(a), inner.wrap(b)});
    return comparator(inner, arguments).getValue();
  };
  return e.wrapAll(
      buildStableSort(e, e.getLoc(), toValues(operands), dim, compare));
}

/// Sorts as many operands as there are results. Empty if `op` is refused.
static Vals sortByRegion(Import &op, Region &region, int64_t dim) {
  Vals operands = op.getOperands(0, op->getNumResults());
  op.expectDimensions(dim, rankOf(operands[0]), "its attributes");
  for (Val operand : llvm::drop_begin(operands))
    op.expectShape(operand, op.e.shapeOf(operands[0]), "an operand");
  std::optional<Body> body =
      Body::readComparator(op, region, elementTypesOf(operands));
  if (!body)
    return {};
  return sortStably(op.e, operands, dim,
                    [&](Emitter &e, ArrayRef<Val> elements) {
                      return body->build(e, elements)[0];
                    });
}

static void replaceByFirst(Import &op, Vals sorted, int64_t dim, Val count) {
  Vals shape = op.e.shapeOf(sorted[0]);
  if (!op.expect(!unsignedLess(shape[dim], count),
                 "cannot take {} of {} elements", {count, shape[dim]}))
    return;
  shape[dim] = count;
  for (Val &tensor : sorted)
    tensor = extractCorner(tensor, shape);
  op.replace(sorted);
}

void hlo::convertSort(Import &op) {
  size_t count = std::max(op->getNumResults(), 1U);
  if (!op.expectTensors(count, count, /*numRegions=*/1))
    return;
  int64_t dim = op.readInteger("dimension", -1),
          rank = rankOf(op.getOperand(0));
  Vals sorted = sortByRegion(op, op->getRegion(0),
                             dim < 0 && dim >= -rank ? dim + rank : dim);
  if (!op.isRefused())
    op.replace(sorted);
}

/// The attribute that a custom call keeps in a dictionary named `holder`.
static int64_t readSetting(Import &op, StringRef holder, StringRef name) {
  auto settings =
      dyn_cast_if_present<DictionaryAttr>(findAttribute(op.get(), holder));
  return op.readInteger(name,
                        parseInteger(settings ? settings.get(name) : nullptr));
}

void hlo::convertTopK(Import &op) {
  bool isDynamic = op->getNumOperands() == 2;
  if (!op.expectTensors(1 + isDynamic, 2))
    return;
  Emitter &e = op.e;
  Val values = op.getOperand(0);
  Val count = isDynamic ? op.readSizes(op.getOperand(1), 1, "k")[0]
                        : e.index(readSetting(op, "mhlo.attributes", "k"));
  int64_t dim = rankOf(values) - 1;
  if (!op.expect(dim >= 0 && !isa<ComplexType>(elementTypeOf(values)),
                 "needs real numbers, in one dimension or more"))
    return;
  Type indexType = op.getResultType(1).getElementType();
  Val indices =
      generate(e, e.shapeOf(values), indexType, {}, [&](const Vals &) -> Vals {
        return {convert(getLoopIndex(e, dim), indexType)};
      })[0];
  auto isGreater = [](Emitter &, ArrayRef<Val> elements) {
    return compare("GT", elements[0], elements[1], /*isTotal=*/true);
  };
  replaceByFirst(op, sortStably(e, {values, indices}, dim, isGreater), dim,
                 count);
}

/// The exact answer is as good an approximation as any.
void hlo::convertApproximateTopK(Import &op) {
  size_t count = std::max(op->getNumResults(), 1U);
  Region *region = claimCalledRegion(op);
  int64_t dim = readSetting(op, "mhlo.backend_config", "reduction_dim");
  if (!op.expectTensors(2 * count, count) ||
      !op.expectDimensions(dim, op.getResultType().getRank(), "reduction_dim"))
    return;
  Vals sorted = sortByRegion(op, *region, dim);
  if (op.expect(!op.getResultType().isDynamicDim(dim),
                "needs a static size in reduction_dim"))
    replaceByFirst(op, sorted, dim,
                   op.e.index(op.getResultType().getDimSize(dim)));
}
