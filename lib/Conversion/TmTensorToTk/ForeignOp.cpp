//===- ForeignOp.cpp - An op of tm_tensor, known by its name --------------===//

#include "ForeignOp.h"

#include "Conversion/ImportSupport/Elements.h"
#include "Dialect/Tk/IR/ElementClasses.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::tm_tensor;

FailureOr<ForeignOp> ForeignOp::get(Operation *op) {
  auto counts = op->getAttrOfType<DenseI32ArrayAttr>("operandSegmentSizes");
  if (!counts || counts.size() != 2 || counts[0] < 0 || counts[1] < 0 ||
      int64_t{counts[0]} + counts[1] != op->getNumOperands())
    return op->emitOpError("expected 'operandSegmentSizes' to count its inputs "
                           "and its outputs");
  for (auto [i, type] : llvm::enumerate(op->getOperandTypes()))
    if (auto tensor = dyn_cast<RankedTensorType>(type);
        !tensor || tensor.getEncoding() ||
        tensor.getRank() > TkDialect::kMaxRank)
      return op->emitOpError("expected dense tensors up to rank ")
             << TkDialect::kMaxRank << ", but operand " << i << " has type "
             << type;
  if (failed(verifyElementTypes(op)))
    return failure();
  ForeignOp foreign(op, counts[0]);
  if (!llvm::equal(op->getResultTypes(), foreign.getOutputs().getTypes()))
    return op->emitOpError("expected results of the types of its outputs");
  return foreign;
}

LogicalResult ForeignOp::expectOperands(bool areThere, StringRef what) const {
  if (areThere)
    return success();
  return op->emitOpError("expected ")
         << what << ", but got " << inputs << " and " << getOutputs().size();
}

LogicalResult ForeignOp::expectOnlyAttributes(ArrayRef<StringRef> names) const {
  SmallVector<NamedAttribute> attributes(op->getAttrs());
  if (auto properties =
          dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute()))
    llvm::append_range(attributes, properties);
  for (NamedAttribute attribute : attributes)
    if (StringRef name = attribute.getName(); !name.contains('.') &&
                                              name != "operandSegmentSizes" &&
                                              !llvm::is_contained(names, name))
      return op->emitOpError("has an unknown attribute '") << name << "'";
  return success();
}

FailureOr<int64_t> ForeignOp::expectDimension(Value tensor) const {
  auto dimension = op->getAttrOfType<IntegerAttr>("dimension");
  if (!dimension || !dimension.getType().isSignlessInteger(64))
    return op->emitOpError("expected an attribute 'dimension' of type i64");
  int64_t rank = rankOf(tensor);
  if (dimension.getInt() < 0 || dimension.getInt() >= rank)
    return op->emitOpError("has dimension ")
           << dimension.getInt() << ", which is out of range for rank " << rank;
  return dimension.getInt();
}

LogicalResult ForeignOp::expectShape(StringRef what, Value tensor,
                                     ArrayRef<int64_t> shape) const {
  return expectType(what, tensor, shape, elementTypeOf(tensor));
}

LogicalResult ForeignOp::expectType(StringRef what, Value tensor,
                                    ArrayRef<int64_t> shape,
                                    Type element) const {
  RankedTensorType type = typeOf(tensor);
  if (type.getElementType() == element &&
      succeeded(verifyCompatibleShape(type.getShape(), shape)))
    return success();
  return op->emitOpError("expected ")
         << what << " to agree with " << RankedTensorType::get(shape, element)
         << ", but got " << type;
}

LogicalResult ForeignOp::expectRegion(TypeRange arguments, Type result) const {
  if (op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock())
    return op->emitOpError("expected a region of one block");
  Block &body = getBody();
  if (!llvm::equal(body.getArgumentTypes(), arguments))
    return op->emitOpError("expected its region to take ") << arguments;
  if (body.empty() ||
      body.back().getName().getStringRef() != "tm_tensor.yield" ||
      body.back().getNumOperands() != 1 || getYielded().getType() != result)
    return op->emitOpError("expected its region to end in a tm_tensor.yield "
                           "of one ")
           << result;
  return success();
}

Value ForeignOp::apply(OpBuilder &builder, ValueRange arguments) const {
  IRMapping mapping;
  mapping.map(getBody().getArguments(), arguments);
  for (Operation &nested : llvm::drop_end(getBody()))
    builder.clone(nested, mapping);
  return mapping.lookupOrDefault(getYielded());
}

Operation *ForeignOp::getBinaryOp() const {
  Operation *binary = getYielded().getDefiningOp();
  auto isAllowed = [&](Operation &nested) {
    return &nested == binary || isa<arith::ConstantOp>(nested);
  };
  if (!binary || binary->getBlock() != &getBody() ||
      binary->getNumOperands() != 2 || binary->getNumResults() != 1 ||
      !llvm::all_of(llvm::drop_end(getBody()), isAllowed))
    return nullptr;
  return binary;
}

Val tm_tensor::convertAsSigned(Val tensor, Type elementType) {
  if (elementTypeOf(tensor) == elementType)
    return tensor;
  Emitter &e = tensor.getEmitter();
  return generate(
      e, e.shapeOf(tensor), elementType, walk(tensor),
      [&](const Vals &x) -> Vals { return {x[0].to(elementType)}; })[0];
}

std::optional<CombinerKind> tm_tensor::getCombinerKind(Operation *op) {
  Type type = op->getResult(0).getType();
  if (!isFloat(type) && !isInteger(type) && !isComplex(type))
    return std::nullopt;
  return findCombinerKind(op, type);
}
