//===- Elements.cpp - Element types, and ops on elements ------------------===//

#include "Elements.h"

#include "Dialect/Tk/IR/ElementClasses.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tk;

LogicalResult importing::verifyElementTypes(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  for (Type type : types)
    if (auto tensor = dyn_cast<TensorType>(type);
        tensor && !isAssignable(tensor.getElementType()))
      return op->emitOpError("has elements of type ")
             << tensor.getElementType()
             << ", but tk takes i1, integers of 8, 16, 32 or 64 bits, f16, "
                "bf16, f32, f64, and complex numbers of f32 or f64";
  return success();
}

std::optional<CombinerKind> importing::findCombinerKind(Operation *op,
                                                        Type type) {
  using Kind = std::optional<CombinerKind>;
  auto is = [](CombinerKind kind, bool condition = true) {
    return [=](auto) { return condition ? Kind(kind) : std::nullopt; };
  };
  if (type.isInteger(1))
    return llvm::TypeSwitch<Operation *, Kind>(op)
        .Case<arith::OrIOp, arith::MaxUIOp>(is(CombinerKind::Max))
        .Case<arith::AndIOp, arith::MinUIOp, arith::MulIOp>(
            is(CombinerKind::Min))
        .Default(std::nullopt);
  bool isUnsigned = type.isUnsignedInteger();
  return llvm::TypeSwitch<Operation *, Kind>(op)
      .Case<arith::AddFOp, arith::AddIOp, complex::AddOp>(is(CombinerKind::Add))
      .Case<arith::SubFOp, arith::SubIOp, complex::SubOp>(is(CombinerKind::Sub))
      .Case<arith::MulFOp, arith::MulIOp, complex::MulOp>(is(CombinerKind::Mul))
      .Case<arith::MinimumFOp, arith::MinSIOp>(
          is(CombinerKind::Min, !isUnsigned))
      .Case<arith::MaximumFOp, arith::MaxSIOp>(
          is(CombinerKind::Max, !isUnsigned))
      .Case<arith::MinUIOp>(is(CombinerKind::Min, isUnsigned))
      .Case<arith::MaxUIOp>(is(CombinerKind::Max, isUnsigned))
      .Default(std::nullopt);
}
