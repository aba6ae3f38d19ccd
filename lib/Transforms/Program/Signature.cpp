//===- Signature.cpp - How a function looks from outside ------------------===//

#include "Signature.h"

#include "Types.h"
#include "tk/Dialect/FrontEnds/StandIns.h"
#include "tk/Dialect/Tk/IR/TkDialect.h"

using namespace mlir;
using namespace mlir::tk;

std::optional<DLDataType> tk::getDataType(Type type) {
  auto make = [](uint8_t code, unsigned bits) {
    return DLDataType{code, static_cast<uint8_t>(bits), /*lanes=*/1};
  };
  if (type.isIndex())
    return make(kDLInt, 64);
  if (type.isSignlessInteger(1))
    return make(kDLBool, 8);
  if (type.isBF16())
    return make(kDLBfloat, 16);
  if (isa<Float16Type, Float32Type, Float64Type>(type))
    return make(kDLFloat, type.getIntOrFloatBitWidth());
  if (auto integer = dyn_cast<IntegerType>(type);
      integer && llvm::is_contained({8u, 16u, 32u, 64u}, integer.getWidth()))
    return make(integer.isUnsigned() ? kDLUInt : kDLInt, integer.getWidth());
  if (auto complex = dyn_cast<ComplexType>(type);
      complex && isa<Float32Type, Float64Type>(complex.getElementType()))
    return make(kDLComplex,
                2 * complex.getElementType().getIntOrFloatBitWidth());
  return std::nullopt;
}

RankedTensorType tk::getBoundaryType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? tensor : RankedTensorType::get({}, type);
}

/// Why `type` cannot cross the boundary; empty if it can.
static std::string findObstacle(Type type) {
  if (auto foreign = dyn_cast<OpaqueType>(type))
    if (StringRef advice = getImportAdvice(foreign.getDialectNamespace());
        !advice.empty())
      return advice.str();
  if (isa<RankedTensorType>(type))
    return findTypeObstacle(type);
  if (isa<ShapedType>(type))
    return "expected a ranked tensor or a scalar";
  return getDataType(type) ? "" : kExpectedElements.str();
}

static LogicalResult verifyTypes(func::FuncOp function, StringRef role,
                                 TypeRange types) {
  for (auto [i, type] : llvm::enumerate(types))
    if (std::string obstacle = findObstacle(type); !obstacle.empty())
      return function.emitError()
             << role << " " << i << " of public function '"
             << function.getName() << "' has type " << type << "; " << obstacle;
  return success();
}

FailureOr<Signature> Signature::get(func::FuncOp function) {
  if (function.getName().contains('\0'))
    return function.emitError("a public function's name cannot hold a NUL");
  if (failed(verifyTypes(function, "argument", function.getArgumentTypes())) ||
      failed(verifyTypes(function, "result", function.getResultTypes())))
    return failure();
  Signature signature{function.getName(), function.getFunctionType(), {}};
  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    signature.donated.push_back(
        function.getArgAttr(i, TkDialect::kDonatedAttrName) != nullptr);
  return signature;
}

FailureOr<SmallVector<Signature>> tk::getSignatures(ModuleOp program) {
  SmallVector<Signature> signatures;
  for (func::FuncOp function : program.getOps<func::FuncOp>()) {
    if (!function.isPublic())
      continue;
    FailureOr<Signature> signature = Signature::get(function);
    if (failed(signature))
      return failure();
    signatures.push_back(*signature);
  }
  return signatures;
}

std::string tk::getEntrySymbol(StringRef name) {
  return ("tk.entry." + name).str();
}

std::string tk::getShapeSymbol(StringRef entrySymbol) {
  return ("shapes." + entrySymbol).str();
}
