//===- Grid.cpp - Finding the quantities on a grid ------------------------===//

#include "Grid.h"

#include "ForeignOp.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::tm_tensor;

Sizes Grid::getSizes(ArrayRef<int64_t> dims) const {
  return llvm::map_to_vector<4>(dims,
                                [&](int64_t dim) { return getSize(dim); });
}

int64_t Grid::addDim(Size size) {
  sizes.push_back(size);
  return static_cast<int64_t>(sizes.size()) - 1;
}

/// The tensor whose elements `tensor` has, in the same order; or null.
static Value getReshaped(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (!isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                       tensor::ExpandShapeOp, tensor::ReshapeOp>(op))
    return nullptr;
  auto type = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  return type && !type.getEncoding() ? op->getOperand(0) : nullptr;
}

/// `tensor` and all that it is a reshape of, the earliest first.
static SmallVector<Value> getShapes(Value tensor) {
  SmallVector<Value> chain;
  for (; tensor; tensor = getReshaped(tensor))
    chain.push_back(tensor);
  std::reverse(chain.begin(), chain.end());
  return chain;
}

static Value getYielded(linalg::LinalgOp op, Value result) {
  return op.getBlock()->getTerminator()->getOperand(
      cast<OpResult>(result).getResultNumber());
}

static bool isOutside(Value value, linalg::LinalgOp op) {
  return value.getParentBlock() != op.getBlock();
}

/// The op of type `Op` that has `value` on its left.
template <typename Op>
static Op findUser(Value value) {
  for (Operation *user : value.getUsers())
    if (auto op = dyn_cast<Op>(user); op && op.getLhs() == value)
      return op;
  return nullptr;
}

namespace {
/// A linalg op that walks a grid in one loop: (i / 9) % 3 and i % 9 for 3 x 9.
struct Flattening {
  linalg::LinalgOp op;
  Sizes sizes;
  SmallVector<Value> coordinates;
};
} // namespace

static std::optional<Flattening> findFlattening(Value flat) {
  auto op = flat.getDefiningOp<linalg::LinalgOp>();
  if (!op || op.getNumLoops() != 1 || op.getNumDpsInputs() != 0)
    return std::nullopt;
  AffineMap map = op.getIndexingMapMatchingResult(cast<OpResult>(flat));
  Sizes shape = tk::getSizes(flat);
  if (shape.empty() || !isa<AffineDimExpr>(map.getResult(0)) ||
      !withoutOnes(ArrayRef(shape).drop_front()).empty())
    return std::nullopt;

  Flattening found{op, {}, {}};
  auto indices = op.getBlock()->getOps<linalg::IndexOp>();
  Value rest = indices.empty() ? Value() : *indices.begin();
  while (auto remainder = rest ? findUser<arith::RemSIOp>(rest) : nullptr) {
    Size size = Size::of(remainder.getRhs());
    if (!size.isNonNegative() || size.isOne() ||
        !(size.getConstant() || isOutside(remainder.getRhs(), op)))
      return std::nullopt;
    found.sizes.insert(found.sizes.begin(), size);
    found.coordinates.insert(found.coordinates.begin(), remainder);
    auto quotient = findUser<arith::DivSIOp>(rest);
    rest = quotient && Size::of(quotient.getRhs()) == size ? quotient : Value();
  }
  return shape.front().isProductOf(found.sizes) ? std::optional(found)
                                                : std::nullopt;
}

Sizes Grid::findSizes(Value flat) {
  Value first = getShapes(flat).front();
  std::optional<Flattening> flattening = findFlattening(first);
  return flattening ? flattening->sizes : withoutOnes(tk::getSizes(first));
}

/// Pairs the sizes of `shape` with `dims`, apart from the ones on either side.
std::optional<Dims> Grid::match(ArrayRef<Size> shape,
                                ArrayRef<int64_t> dims) const {
  auto skipOnes = [&] {
    dims = dims.drop_while([&](int64_t dim) { return getSize(dim).isOne(); });
  };
  Dims paired;
  for (Size size : shape) {
    skipOnes();
    if (size.isOne())
      paired.push_back(kFirst);
    else if (!dims.empty() && equalities.holds(size, getSize(dims.front())))
      paired.push_back(dims.consume_front());
    else
      return std::nullopt;
  }
  skipOnes();
  return dims.empty() ? std::optional(paired) : std::nullopt;
}

/// What every element of `tensor` is, if that is known.
static OpFoldResult getUniformElement(Value tensor) {
  if (SplatElementsAttr splat; matchPattern(tensor, m_Constant(&splat)))
    return dyn_cast<TypedAttr>(splat.getSplatValue<Attribute>());
  if (auto fill = tensor.getDefiningOp<linalg::FillOp>();
      fill && fill.value().getType() == elementTypeOf(tensor))
    return getAsOpFoldResult(fill.value());
  return nullptr;
}

std::optional<Quantity> Grid::locate(Value flat) const {
  auto all = llvm::to_vector(llvm::seq<int64_t>(sizes.size()));
  for (Value tensor : getShapes(flat)) {
    if (OpFoldResult element = getUniformElement(tensor))
      return Quantity{element, {}};
    if (std::optional<Flattening> flattening = findFlattening(tensor))
      if (std::optional<Dims> dims = match(flattening->sizes, all)) {
        Coordinates coordinates;
        for (auto [value, dim] : llvm::zip(flattening->coordinates, *dims))
          coordinates[value] = dim;
        if (std::optional<Quantity> quantity =
                evaluate(getYielded(flattening->op, tensor), flattening->op,
                         coordinates))
          return quantity;
      }
    if (std::optional<Dims> dims = match(tk::getSizes(tensor), all))
      return Quantity{tensor, *dims};
  }
  return std::nullopt;
}

/// `position` in `select(size == 1, 0, position)`; or null.
static Value getUnlessRepeated(Value index, Size size) {
  auto select = index.getDefiningOp<arith::SelectOp>();
  if (!select || !isZeroInteger(select.getTrueValue()))
    return nullptr;
  auto test = select.getCondition().getDefiningOp<arith::CmpIOp>();
  return test && test.getPredicate() == arith::CmpIPredicate::eq &&
                 isOneInteger(test.getRhs()) && Size::of(test.getLhs()) == size
             ? select.getFalseValue()
             : nullptr;
}

/// Looks past the conversions of a position to the type of indices.
static Value getUncast(Value integer) {
  while (isa_and_present<arith::IndexCastOp, arith::TruncIOp>(
             integer.getDefiningOp()) &&
         (integer.getType().isInteger(32) || integer.getType().isInteger(64)))
    integer = integer.getDefiningOp()->getOperand(0);
  return integer;
}

/// The quantity of a `scalar` in the body of `op`, in which some values are
/// known to be `coordinates`.
std::optional<Quantity> Grid::evaluate(Value scalar, linalg::LinalgOp op,
                                       const Coordinates &coordinates) const {
  if (TypedAttr constant; matchPattern(scalar, m_Constant(&constant)))
    return Quantity{constant, {}};
  if (isOutside(scalar, op))
    return Quantity{scalar, {}};
  if (auto found = coordinates.find(getUncast(scalar));
      found != coordinates.end())
    return found->second == kFirst
               ? Quantity{IntegerAttr::get(scalar.getType(), 0), {}}
               : Quantity{nullptr, {found->second}};

  auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
  if (!extract || !isOutside(extract.getTensor(), op) ||
      extract.getTensor().getType().getEncoding())
    return std::nullopt;
  Value tensor = extract.getTensor();
  Quantity quantity{tensor, {}, llvm::SmallBitVector(rankOf(tensor))};
  for (auto [i, given] : llvm::enumerate(extract.getIndices())) {
    Size size = Size::of(tensor, static_cast<int64_t>(i));
    Value unlessRepeated = getUnlessRepeated(given, size);
    auto found = coordinates.find(unlessRepeated ? unlessRepeated : given);
    if (isZeroInteger(given) || (unlessRepeated && size.isOne()))
      quantity.dims.push_back(kFirst);
    else if (found != coordinates.end())
      quantity.dims.push_back(found->second);
    else
      return std::nullopt;
    quantity.repeated[i] = unlessRepeated && quantity.dims.back() != kFirst;
    // The op's own check reports a read out of range.
    if (size.isBelow(getSize(quantity.dims.back())))
      return std::nullopt;
  }
  return quantity;
}

/// The quantity one op earlier, if that op only reshapes, broadcasts or counts.
std::optional<Quantity> Grid::stepBack(const Quantity &quantity) const {
  auto tensor = dyn_cast_if_present<Value>(quantity.source);
  if (!tensor || !isa<RankedTensorType>(tensor.getType()))
    return std::nullopt;
  if (OpFoldResult element = getUniformElement(tensor))
    return Quantity{element, {}};
  // The tensor may be larger than the grid, but not smaller.
  for (auto [size, dim] : llvm::zip_equal(tk::getSizes(tensor), quantity.dims))
    if (!equalities.holds(size, getSize(dim)) && !size.isOneOr(getSize(dim)))
      return std::nullopt;

  if (Value source = getReshaped(tensor)) {
    std::optional<Dims> dims = match(tk::getSizes(source), quantity.dims);
    return dims ? std::optional(Quantity{source, *dims}) : std::nullopt;
  }

  auto op = tensor.getDefiningOp<linalg::LinalgOp>();
  if (!op ||
      !op.getIndexingMapMatchingResult(cast<OpResult>(tensor)).isIdentity())
    return std::nullopt;
  Value scalar = getYielded(op, tensor);
  auto argument = dyn_cast<BlockArgument>(scalar);
  if (!argument || isOutside(scalar, op)) {
    Coordinates coordinates;
    for (linalg::IndexOp index : op.getBlock()->getOps<linalg::IndexOp>())
      coordinates[index] = quantity.dims[index.getDim()];
    return evaluate(scalar, op, coordinates);
  }

  OpOperand *input = op.getMatchingOpOperand(argument);
  AffineMap map = op.getMatchingIndexingMap(input);
  auto type = dyn_cast<RankedTensorType>(input->get().getType());
  if (!op.isDpsInput(input) || !type || type.getEncoding() ||
      !map.isProjectedPermutation(/*allowZeroInResults=*/true))
    return std::nullopt;
  Quantity read{input->get(), {}};
  for (AffineExpr expr : map.getResults()) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    read.dims.push_back(loop ? quantity.dims[loop.getPosition()] : kFirst);
  }
  // A transpose has a schedule of its own.
  auto isKept = [](int64_t dim) { return dim != kFirst; };
  return llvm::is_sorted(llvm::filter_to_vector(read.dims, isKept))
             ? std::optional(read)
             : std::nullopt;
}

Quantity Grid::trace(Quantity quantity) {
  while (true) {
    for (int i : quantity.repeated.set_bits()) {
      // torch-mlir takes max(n, 1) for the length of n indices, and would read
      // past the end of none.
      Size size = Size::of(cast<Value>(quantity.source), i);
      Size &length = sizes[quantity.dims[i]];
      if (length.isOneOr(size))
        length = size;
    }
    std::optional<Quantity> earlier = stepBack(quantity);
    if (!earlier)
      return quantity;
    quantity = *earlier;
  }
}
