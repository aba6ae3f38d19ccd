//===- Checks.cpp - What can go wrong at run time -------------------------===//

#include "tk/Conversion/Common/Checks.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;

/// "[{}, {}]", for a message that prints `list`.
static std::string placeholders(ArrayRef<Val> list) {
  return "[" + llvm::join(SmallVector<StringRef>(list.size(), "{}"), ", ") +
         "]";
}

static Vals concat(std::initializer_list<ArrayRef<Val>> lists) {
  Vals all;
  for (ArrayRef<Val> list : lists)
    all.append(list.begin(), list.end());
  return all;
}

static void checkShape(Emitter &e, const Twine &what, ArrayRef<Val> actual,
                       ArrayRef<Val> expected) {
  Val agree = e.boolean(true);
  for (auto [a, b] : llvm::zip_equal(actual, expected))
    agree = agree & (a == b);
  e.check(agree,
          what + " must have shape " + placeholders(expected) + ", but has " +
              placeholders(actual),
          concat({expected, actual}));
}

/// Checks the static sizes in the type of `result`.
static void checkResultType(Emitter &e, StringRef opName, Value result,
                            ArrayRef<Val> shape) {
  Vals declared(shape);
  for (auto [size, given] :
       llvm::zip_equal(declared, cast<ShapedType>(result.getType()).getShape()))
    if (ShapedType::isStatic(given))
      size = e.index(given);
  checkShape(e, opName + ": the result type", declared, shape);
}

void tk::checkShapes(Emitter &e, ScatterNdOp op) {
  Vals dest = e.shapeOf(op.getDest()), indices = e.shapeOf(op.getIndices());
  checkShape(e, "scatter_nd: updates", e.shapeOf(op.getUpdates()),
             concat({ArrayRef(indices).drop_back(),
                     ArrayRef(dest).drop_front(op.getDepth())}));
  checkResultType(e, "scatter_nd", op.getResult(), dest);
}

Vals tk::checkShapes(Emitter &e, SparseMatmulOp op) {
  SmallVector<OpFoldResult> shape = op.getMixedShape();
  Vals a = {e.materialize(shape[0]), e.materialize(shape[1])};
  e.check((a[0] >= 0) & (a[1] >= 0),
          "sparse_matmul: shape [{}, {}] has a negative size", a);

  Val numEntries = e.shapeOf(op.getValues()).front();
  auto checkOperand = [&](unsigned operand, StringRef name, const Vals &sizes) {
    checkShape(e, "sparse_matmul: " + name,
               e.shapeOf(op.getStructure()[operand]), sizes);
  };
  if (op.getStructure().size() == 1) {
    checkOperand(0, "indices", {numEntries, e.index(2)});
  } else {
    if (op.getFormat() == SparseFormat::Csr)
      checkOperand(0, "offsets", {a[0] + 1});
    else
      checkOperand(0, "rows", {numEntries});
    checkOperand(1, "columns", {numEntries});
  }

  Vals b = e.shapeOf(op.getDense());
  if (op.getAdjointA())
    std::swap(a[0], a[1]);
  if (op.getAdjointB())
    std::swap(b[0], b[1]);
  e.check(a[1] == b[0],
          "sparse_matmul: cannot multiply op(A) of shape [{}, {}] by op(B) of "
          "shape [{}, {}]",
          concat({a, b}));
  Vals result = {a[0], b[1]};
  checkResultType(e, "sparse_matmul", op.getResult(), result);
  return result;
}

/// Gives `tensor` the `sizes` of `type` without moving an element.
static Value reshape(Emitter &e, Value tensor, RankedTensorType type,
                     ArrayRef<Val> sizes) {
  auto allDims = [](int64_t rank) {
    return SmallVector<ReassociationIndices>{
        ReassociationIndices(llvm::to_vector(llvm::seq(rank)))};
  };
  auto dynamic = [&](int64_t rank) {
    return type.clone(SmallVector<int64_t>(rank, ShapedType::kDynamic));
  };
  int64_t rank = cast<ShapedType>(tensor.getType()).getRank();
  Value flat = e.createOrFold<tensor::CastOp>(
      dynamic(1),
      e.createOrFold<tensor::CollapseShapeOp>(tensor, allDims(rank)));
  Value expanded = e.createOrFold<tensor::ExpandShapeOp>(
      dynamic(type.getRank()), flat, allDims(type.getRank()),
      SmallVector<OpFoldResult>(llvm::map_range(
          sizes, [](Val size) { return OpFoldResult(size.getValue()); })));
  return e.createOrFold<tensor::CastOp>(type, expanded);
}

ScanOp tk::makeAxisStatic(RewriterBase &rewriter, ScanOp op) {
  if (!op.getDynamicAxis())
    return op;
  Emitter e(op, rewriter.getListener());
  auto type = cast<RankedTensorType>(op.getType());
  int64_t rank = type.getRank();
  Val given = e.wrap(op.getDynamicAxis()).to(e.getIndexType());
  e.check((given >= -rank) & (given < rank),
          "scan: axis {} is out of range; expected one in [" + Twine(-rank) +
              ", " + Twine(rank) + ")",
          given);
  auto scanAlong = [&](Value input, int64_t axis) {
    return ScanOp::create(e, op.getKind(), input, axis, op.getExclusive(),
                          op.getReverse(), op.getDeterministic());
  };
  if (rank == 1) {
    ScanOp scan = scanAlong(op.getInput(), 0);
    rewriter.replaceOp(op, scan);
    return scan;
  }

  Val axis = select(given < 0, given + rank, given);
  Vals shape = e.shapeOf(op.getInput()), view(3, e.index(1));
  for (auto [dim, size] : llvm::enumerate(shape)) {
    view[0] = view[0] * select(axis > dim, size, 1);
    view[1] = view[1] * select(axis == dim, size, 1);
    view[2] = view[2] * select(axis < dim, size, 1);
  }
  RankedTensorType viewType =
      type.clone(SmallVector<int64_t>(3, ShapedType::kDynamic));
  ScanOp scan = scanAlong(reshape(e, op.getInput(), viewType, view), 1);
  rewriter.replaceOp(op, reshape(e, scan, type, shape));
  return scan;
}

ResolvedIndex tk::resolveIndex(Emitter &e, ArrayRef<Val> index,
                               ArrayRef<Val> shape, bool wrapNegative) {
  ResolvedIndex resolved = {{}, e.boolean(true)};
  for (auto [given, size] : llvm::zip_first(index, shape)) {
    Val component = given.to(e.getIndexType());
    if (wrapNegative)
      component = select(component < 0, component + size, component);
    resolved.components.push_back(component);
    resolved.isInBounds = resolved.isInBounds & unsignedLess(component, size);
  }
  return resolved;
}

void tk::checkScatterIndex(Val isInBounds, ArrayRef<Val> position,
                           ArrayRef<Val> index, ArrayRef<Val> shape) {
  isInBounds.getEmitter().check(
      isInBounds,
      "scatter_nd: indices" + (position.empty() ? "" : placeholders(position)) +
          " = " + placeholders(index) + " is out of bounds for shape " +
          placeholders(shape),
      concat({position, index, shape}));
}

void tk::checkCooEntry(Val position, Val row, Val column, ArrayRef<Val> shape) {
  Emitter &e = position.getEmitter();
  e.check(resolveIndex(e, {row, column}, shape).isInBounds,
          "sparse_matmul: entry {} at [{}, {}] is out of bounds for shape "
          "[{}, {}]",
          concat({{position, row, column}, shape}));
}

void tk::checkCsrColumn(Val position, Val column, ArrayRef<Val> shape) {
  Emitter &e = position.getEmitter();
  e.check(resolveIndex(e, column, shape[1]).isInBounds,
          "sparse_matmul: columns[{}] = {} is out of bounds for shape [{}, {}]",
          concat({{position, column}, shape}));
}

namespace {
struct OffsetRules {
  explicit OffsetRules(const CsrOffset &offset) {
    Type index = offset.position.getEmitter().getIndexType();
    Val value = offset.value.to(index);
    startsAtZero = (offset.position != 0) | (value == 0);
    ascends = value >= offset.previous.to(index);
    endsAtCount =
        (offset.position != offset.numRows) | (value == offset.numEntries);
  }
  Val startsAtZero, ascends, endsAtCount;
};
} // namespace

Val CsrOffset::isValid() const {
  OffsetRules rules(*this);
  return rules.startsAtZero & rules.ascends & rules.endsAtCount;
}

void CsrOffset::check() const {
  Emitter &e = position.getEmitter();
  OffsetRules rules(*this);
  e.check(rules.startsAtZero,
          "sparse_matmul: offsets must start at 0, but offsets[0] = {}", value);
  e.check(rules.ascends,
          "sparse_matmul: offsets must not decrease, but offsets[{}] = {} "
          "follows {}",
          {position, value, previous});
  e.check(rules.endsAtCount,
          "sparse_matmul: offsets must end at the number of entries, {}, but "
          "offsets[{}] = {}",
          {numEntries, position, value});
}
