//===- BuildField.cpp - A field as a tensor again -------------------------===//

#include "Conversion/TkToLinalg/Tensors.h"
#include "ForeignOp.h"
#include "Grid.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;
using namespace mlir::tk::tm_tensor;

static Value generate(Emitter &e, ArrayRef<Val> shape, Type element,
                      ValueRange inputs, SmallVector<AffineMap> maps,
                      function_ref<Value(ValueRange)> body) {
  Value empty = createEmpty(e, shape, element);
  maps.push_back(e.getMultiDimIdentityMap(shape.size()));
  SmallVector<utils::IteratorType> iterators(shape.size(),
                                             utils::IteratorType::parallel);
  return linalg::GenericOp::create(
             e, empty.getType(), inputs, empty, maps, iterators,
             [&](OpBuilder &, Location, ValueRange elements) {
               linalg::YieldOp::create(e, body(elements));
             })
      .getResult(0);
}

/// The field's tensor, with just the sizes of the grid along its dimensions.
Value Grid::fit(Emitter &e, const Field &field) const {
  auto tensor = cast<Value>(field.source);
  Sizes wanted = getSizes(field.dims);
  bool fits = true;
  for (auto [i, size] : llvm::enumerate(tm_tensor::getSizes(tensor)))
    fits &= wanted[i].isOne() ? typeOf(tensor).getDimSize(i) == 1
                              : equalities.holds(size, wanted[i]);
  if (fits)
    return tensor;
  Vals shape = buildSizes(e, wanted);
  if (field.repeated.none())
    return sliceFront(e, tensor, shape);

  // Nearly always nothing is repeated, and the tensor can be read as it is.
  Vals actual = e.shapeOf(tensor);
  Val agree = e.boolean(true);
  for (auto [a, b] : llvm::zip_equal(actual, shape))
    agree = agree & (a == b);
  SmallVector<int64_t> staticShape;
  for (Val size : shape)
    staticShape.push_back(size.getConstant().value_or(ShapedType::kDynamic));
  RankedTensorType type = typeOf(tensor).clone(staticShape);
  auto read = [&](ValueRange) -> Value {
    Vals position;
    for (auto [i, size] : llvm::enumerate(actual)) {
      Val index = e.emit<linalg::IndexOp>(i);
      position.push_back(field.repeated[i] ? select(size == 1, 0, index)
                                           : index);
    }
    return extract(e, tensor, position);
  };
  return e
      .choose(
          agree, [&] { return Vals{e.emit<tensor::CastOp>(type, tensor)}; },
          [&] {
            return Vals{e.wrap(
                generate(e, shape, type.getElementType(), {}, {}, read))};
          })
      .front();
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

Value Grid::build(Emitter &e, const Field &field, ArrayRef<int64_t> along,
                  Type positionType) const {
  Dims dims(along);
  for (int64_t &dim : dims)
    if (getSize(dim).isOne())
      dim = kFirst;
  auto buildShape = [&] { return buildSizes(e, getSizes(dims)); };
  auto findLoop = [&](int64_t dim) {
    return llvm::find(along, dim) - along.begin();
  };

  if (field.isPosition())
    return generate(
        e, buildShape(), positionType, {}, {}, [&](ValueRange) -> Value {
          return e.emit<linalg::IndexOp>(findLoop(field.dims.front()))
              .to(positionType);
        });
  if (auto constant = dyn_cast<Attribute>(field.source))
    return createFilled(buildShape(),
                        e.emit<arith::ConstantOp>(cast<TypedAttr>(constant)));
  if (auto scalar = cast<Value>(field.source);
      !isa<TensorType>(scalar.getType()))
    return createFilled(buildShape(), e.wrap(scalar));

  Value tensor = fit(e, field);
  if (field.dims == dims)
    return tensor;
  Dims kept = withoutFirsts(field.dims);
  if (kept != field.dims)
    tensor = tensor::CollapseShapeOp::create(e, tensor, groupOnes(field.dims));
  if (kept == withoutFirsts(dims))
    return insertOnes(e, tensor, dims);
  AffineMap map = AffineMap::getMultiDimMapWithTargets(
      dims.size(),
      llvm::to_vector_of<unsigned>(llvm::map_range(kept, findLoop)),
      e.getContext());
  return generate(e, buildShape(), typeOf(tensor).getElementType(), tensor,
                  {map}, [](ValueRange elements) { return elements.front(); });
}
