//===- BuildQuantity.cpp - A quantity as a tensor again -------------------===//

#include "ForeignOp.h"
#include "Grid.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::tm_tensor;

/// The quantity's tensor, with just the sizes of the grid along its dimensions.
Value Grid::fit(Emitter &e, const Quantity &quantity) const {
  auto tensor = cast<Value>(quantity.source);
  Sizes wanted = getSizes(quantity.dims);
  bool fits = true;
  for (auto [i, size] : llvm::enumerate(tk::getSizes(tensor)))
    fits &= wanted[i].isOne() ? typeOf(tensor).getDimSize(i) == 1
                              : equalities.holds(size, wanted[i]);
  if (fits)
    return tensor;
  Vals shape = buildSizes(e, wanted);
  if (quantity.repeated.none())
    return extractCorner(e.wrap(tensor), shape);

  // Nearly always nothing is repeated, and the tensor can be read as it is.
  Vals actual = e.shapeOf(tensor);
  Val agree = e.boolean(true);
  for (auto [a, b] : llvm::zip_equal(actual, shape))
    agree = agree & (a == b);
  Type element = elementTypeOf(tensor);
  auto read = [&](const Vals &) -> Vals {
    Vals position = getLoopIndices(e, shape.size());
    for (int i : quantity.repeated.set_bits())
      position[i] = select(actual[i] == 1, 0, position[i]);
    return {extract(e, tensor, position)};
  };
  return e.choose(
      agree,
      [&]() -> Vals {
        return {castTensor(e.wrap(tensor), getTensorType(shape, element))};
      },
      [&] { return generate(e, shape, element, {}, read); })[0];
}

/// Groups each of `dims` that is `kFirst` with a neighbour.
static SmallVector<ReassociationIndices> groupOnes(ArrayRef<int64_t> dims) {
  SmallVector<ReassociationIndices> groups;
  ReassociationIndices pending;
  for (auto [i, dim] : llvm::enumerate(dims)) {
    pending.push_back(static_cast<int64_t>(i));
    if (dim != kFirst)
      groups.push_back(std::exchange(pending, {}));
  }
  if (!groups.empty())
    groups.back().append(pending);
  return groups;
}

static Dims withoutFirsts(ArrayRef<int64_t> dims) {
  return llvm::filter_to_vector<4>(dims,
                                   [](int64_t dim) { return dim != kFirst; });
}

static Value insertOnes(Emitter &e, Value tensor, ArrayRef<int64_t> dims) {
  ArrayRef<int64_t> rest = typeOf(tensor).getShape();
  if (rest.size() == dims.size())
    return tensor;
  SmallVector<int64_t> shape;
  for (int64_t dim : dims)
    shape.push_back(dim == kFirst ? 1 : rest.consume_front());
  return tensor::ExpandShapeOp::create(e, typeOf(tensor).clone(shape), tensor,
                                       groupOnes(dims));
}

Value Grid::build(Emitter &e, const Quantity &quantity, ArrayRef<int64_t> along,
                  Type positionType) const {
  Dims dims(along);
  for (int64_t &dim : dims)
    if (getSize(dim).isOne())
      dim = kFirst;
  auto buildShape = [&] { return buildSizes(e, getSizes(dims)); };
  auto findLoop = [&](int64_t dim) {
    return llvm::find(along, dim) - along.begin();
  };

  if (quantity.isPosition())
    return generate(
        e, buildShape(), positionType, {}, [&](const Vals &) -> Vals {
          return {getLoopIndex(e, findLoop(quantity.dims[0])).to(positionType)};
        })[0];
  if (auto constant = dyn_cast<Attribute>(quantity.source))
    return createFilled(buildShape(),
                        e.emit<arith::ConstantOp>(cast<TypedAttr>(constant)));
  if (auto scalar = cast<Value>(quantity.source);
      !isa<TensorType>(scalar.getType()))
    return createFilled(buildShape(), e.wrap(scalar));

  Value tensor = fit(e, quantity);
  if (quantity.dims == dims)
    return tensor;
  Dims kept = withoutFirsts(quantity.dims);
  if (kept != quantity.dims)
    tensor =
        tensor::CollapseShapeOp::create(e, tensor, groupOnes(quantity.dims));
  if (kept == withoutFirsts(dims))
    return insertOnes(e, tensor, dims);
  return generate(e, buildShape(), elementTypeOf(tensor),
                  walk(tensor, llvm::map_to_vector(kept, findLoop)),
                  [](const Vals &elements) { return elements; })[0];
}
