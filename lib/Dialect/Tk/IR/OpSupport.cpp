//===- OpSupport.cpp - What the tensor ops' verifiers share ---------------===//

#include "OpSupport.h"

#include "EmitCheck.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tk;

bool tk::isFloat(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type);
}

bool tk::isInteger(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  return integer && !integer.isSigned() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth());
}

bool tk::isComplex(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex && isa<Float32Type, Float64Type>(complex.getElementType());
}

bool tk::isIndex(Type type) {
  return type.isIndex() || type.isSignlessInteger(32) ||
         type.isSignlessInteger(64);
}

bool tk::isAssignable(Type type) {
  return isFloat(type) || isInteger(type) || isComplex(type) ||
         type.isSignlessInteger(1) || type.isIndex();
}

bool tk::isMatmulElement(Type type) {
  return isFloat(type) || isComplex(type) || type.isSignlessInteger(32) ||
         type.isSignlessInteger(64);
}

InFlightDiagnostic tk::detail::violates(Operation *op, StringRef constraint) {
  return op->emitOpError() << "(" << constraint << ") ";
}

LogicalResult tk::detail::verifyTensorTypes(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor)
      continue;
    if (tensor.getRank() > TkDialect::kMaxRank)
      return violates(op, "G1")
             << "expected a rank of at most " << TkDialect::kMaxRank
             << ", but got " << tensor.getRank();
    if (tensor.getEncoding())
      return violates(op, "G2")
             << "expected a tensor without an encoding, but got " << type;
  }
  return success();
}

LogicalResult tk::detail::verifyCombiner(Operation *op, CombinerKind kind,
                                         ArrayRef<CombinerKind> kinds,
                                         Type element) {
  if (!llvm::is_contained(kinds, kind))
    return violates(op, "C1")
           << "expected one of the kinds "
           << llvm::join(llvm::map_range(kinds, stringifyCombinerKind), ", ")
           << ", but got " << stringifyEnum(kind);

  auto expect = [&](bool holds, StringRef classes) -> LogicalResult {
    if (holds)
      return success();
    return violates(op, "C1") << "expected " << classes << " elements for "
                              << stringifyEnum(kind) << ", but got " << element;
  };
  bool isOrdered = isFloat(element) || isInteger(element);
  bool isNumber = isOrdered || isComplex(element);
  switch (kind) {
  case CombinerKind::Assign:
    return expect(isAssignable(element),
                  "float, integer, complex, i1 or index");
  case CombinerKind::Add:
  case CombinerKind::Sub:
  case CombinerKind::Mul:
    return expect(isNumber, "float, integer or complex");
  case CombinerKind::Min:
  case CombinerKind::Max:
    return expect(isOrdered, "float or integer");
  case CombinerKind::LogAddExp:
    return expect(isFloat(element), "float");
  }
  llvm_unreachable("unknown combiner");
}

LogicalResult tk::detail::verifyAxis(Operation *op, int64_t rank,
                                     std::optional<int64_t> axis) {
  if (rank == 0)
    return violates(op, "C2") << "expected a rank of 1 or more, but got 0";
  if (axis && !isValidAxis(*axis, rank))
    return violates(op, "C3") << "expected an axis in [" << -rank << ", "
                              << rank << "), but got " << *axis;
  return success();
}

IntegerAttr tk::detail::getAxisAttr(MLIRContext *context, int64_t axis) {
  return IntegerAttr::get(IntegerType::get(context, 64, IntegerType::Signed),
                          axis);
}

static std::string formatShape(ArrayRef<int64_t> shape) {
  auto formatSize = [](int64_t size) {
    return ShapedType::isDynamic(size) ? "?" : std::to_string(size);
  };
  return "[" + llvm::join(llvm::map_range(shape, formatSize), ", ") + "]";
}

LogicalResult tk::detail::verifyShape(Operation *op, StringRef constraint,
                                      StringRef name, ArrayRef<int64_t> actual,
                                      ArrayRef<int64_t> expected,
                                      StringRef why) {
  if (succeeded(verifyCompatibleShape(actual, expected)))
    return success();
  return violates(op, constraint)
         << "expected " << name << " to have shape " << formatShape(expected)
         << " (" << why << "), but got " << formatShape(actual);
}

SmallVector<OpFoldResult> tk::detail::reifySizes(OpBuilder &builder,
                                                 Operation *op,
                                                 ArrayRef<OpFoldResult> sizes) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  SmallVector<OpFoldResult> reified;
  for (auto [size, declared] : llvm::zip_equal(sizes, type.getShape())) {
    if (ShapedType::isStatic(declared))
      reified.push_back(builder.getIndexAttr(declared));
    else
      reified.push_back(
          getValueOrCreateConstantIndexOp(builder, op->getLoc(), size));
  }
  return reified;
}

Vals tk::detail::withStaticSizes(Emitter &e, Vals shape,
                                 ArrayRef<int64_t> declared) {
  for (auto [size, given] : llvm::zip_equal(shape, declared))
    if (ShapedType::isStatic(given))
      size = e.index(given);
  return shape;
}

SmallVector<Value> tk::detail::checkResultShape(Emitter &e, Operation *op,
                                                const Vals &shape) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Vals declared = withStaticSizes(e, shape, type.getShape());
  checkShape(e, op->getName().stripDialect() + ": the result type", declared,
             shape);
  return toValues(declared);
}
