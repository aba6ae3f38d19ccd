//===- SparsePattern.cpp - Where sparse entries lie -----------------------===//

#include "SparsePattern.h"

#include "EmitCheck.h"
#include "OpSupport.h"
#include "SparseChecks.h"
#include "SparseMatmulHeads.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::detail;

LogicalResult ShapeRule::verify(Operation *op) const {
  return verifyShape(op, constraint, name, getActual(), expected, why);
}

bool ShapeRule::surelyHolds() const {
  return surelyAgree(getActual(), expected);
}

LogicalResult SparsePattern::verifyForm(bool hasValues) const {
  size_t count = structure.size();
  StringRef end = hasValues ? ", values)" : ")";
  if (count != 2 && (count != 1 || isCsr()))
    return violates(op, "C3")
           << "expected "
           << (isCsr() ? ("csr(offsets, columns" + end).str()
                       : ("coo(indices" + end + " or coo(rows, columns" + end)
                             .str())
           << ", but got " << count + hasValues << " tensor(s)";
  for (Type type : structure.getTypes())
    if (!isIndex(getElementTypeOrSelf(type)))
      return violates(op, "C3")
             << "expected i32, i64 or index positions, but got " << type;
  return success();
}

LogicalResult SparsePattern::verifySizes(ArrayRef<int64_t> shape,
                                         ValueRange dynamicSizes) const {
  if (shape.size() != 2)
    return violates(op, "C4")
           << "expected two sizes in shape, but got " << shape.size();
  size_t dynamic = llvm::count_if(shape, ShapedType::isDynamic);
  if (dynamic != dynamicSizes.size())
    return violates(op, "C4")
           << "expected " << dynamic << " operand(s) for the dynamic sizes in "
           << "shape, but got " << dynamicSizes.size();
  for (int64_t size : shape)
    if (ShapedType::isStatic(size) && !isValidSize(size))
      return violates(op, "C4")
             << "expected sizes in [0, 2^63 - 1) in shape, but got " << size;
  return success();
}

SmallVector<ShapeRule> SparsePattern::getShapeRules(int64_t numRows,
                                                    int64_t numEntries) const {
  if (structure.size() == 1)
    return {{"C5",
             "indices",
             structure[0],
             {numEntries, 2},
             "a pair for each entry"}};
  ShapeRule columns = {
      "C5", "columns", structure[1], {numEntries}, "one for each entry"};
  if (!isCsr())
    return {{"C5", "rows", structure[0], {numEntries}, columns.why}, columns};
  int64_t count = ShapedType::isDynamic(numRows) ? numRows : numRows + 1;
  return {{"C6", "offsets", structure[0], {count}, "the rows of A plus one"},
          columns};
}

void SparsePattern::checkShapes(Val numRows, Val numEntries) const {
  Emitter &e = numRows.getEmitter();
  auto check = [&](unsigned operand, StringRef name, const Vals &sizes) {
    checkShape(e, op->getName().stripDialect() + ": " + name,
               e.shapeOf(structure[operand]), sizes);
  };
  if (structure.size() == 1)
    return check(0, "indices", {numEntries, e.index(2)});
  if (isCsr())
    check(0, "offsets", {numRows + 1});
  else
    check(0, "rows", {numEntries});
  check(1, "columns", {numEntries});
}

BodyInput SparsePattern::read(unsigned list, unsigned rank) const {
  if (structure.size() == 2)
    return readLeading(structure[list], rank);
  Builder b(op);
  return {structure[0],
          AffineMap::get(rank, 0,
                         {b.getAffineDimExpr(0), b.getAffineConstantExpr(list)},
                         b.getContext())};
}

void SparsePattern::makeChecks(ArrayRef<Val> shape, Val numEntries) const {
  if (skips())
    return;
  Emitter &e = numEntries.getEmitter();
  StringRef name = op->getName().stripDialect();
  if (!isCsr())
    return makeCheck(e, numEntries, {readRowsOrOffsets(), readColumns()},
                     [&](const Vals &entry) {
                       checkCooEntry(name, buildPosition(e, 0), entry[0],
                                     entry[1], shape);
                     });
  makeOffsetsCheck(name, readRowsOrOffsets(), shape[0], numEntries);
  makeCheck(e, numEntries, {readColumns()}, [&](const Vals &column) {
    checkCsrColumn(name, buildPosition(e, 0), column[0], shape);
  });
}

LogicalResult tk::detail::verifyProductElements(Operation *op, Value values,
                                                Value dense) {
  Type element = getElementTypeOrSelf(values);
  if (!isMatmulElement(element))
    return violates(op, "C1")
           << "expected float, complex, i32 or i64 elements, but got "
           << element;
  Type b = getElementTypeOrSelf(dense);
  Type result = getElementTypeOrSelf(op->getResult(0));
  if (b != element || result != element)
    return violates(op, "C2")
           << "expected values, B and the result to have one element type, but "
           << "got " << element << ", " << b << " and " << result;
  return success();
}

BodyPlan tk::detail::readFactor(Value dense, bool isAdjoint) {
  BodyPlan plan = BodyPlan::reading(dense);
  if (isAdjoint) {
    plan.inputs[0].map = plan.inputs[0].map.getSubMap({1, 0});
    plan.compute = [](const Vals &b) { return Vals{conjugateElement(b[0])}; };
  }
  return plan;
}

void tk::detail::makeOffsetsCheck(StringRef op, BodyInput offsets, Val numRows,
                                  Val numEntries) {
  Emitter &e = numEntries.getEmitter();
  makeCheck(e, numRows + 1, {offsets}, [&](const Vals &offset) {
    Val position = buildPosition(e, 0), before = max(position - 1, 0);
    Vals place =
        llvm::map_to_vector<4>(offsets.map.getResults(), [&](AffineExpr index) {
          auto constant = dyn_cast<AffineConstantExpr>(index);
          return constant ? e.index(constant.getValue()) : before;
        });
    Val previous = buildLookup(e, offsets.value, 0, place, {}, e.boolean(true));
    CsrOffset{position, offset[0], previous, numRows, numEntries}.check(op);
  });
}
