//===- TkDialect.cpp - The tk dialect -------------------------------------===//

#include "tk/Dialect/Tk/IR/TkDialect.h"

#include "Bytecode.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tk;

#include "tk/Dialect/Tk/IR/TkDialect.cpp.inc"
#include "tk/Dialect/Tk/IR/TkEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "tk/Dialect/Tk/IR/TkAttrs.cpp.inc"

namespace {

/// No tk op depends on the function that it is in.
struct TkInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  /// A combiner may call functions.
  bool isLegalToInline(Region *, Region *, bool, IRMapping &) const final {
    return true;
  }
};

struct TkBytecodeInterface : BytecodeDialectInterface {
  explicit TkBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(BytecodeVersion::kCurrent);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > BytecodeVersion::kCurrent) {
      reader.emitError() << "the bytecode holds version " << version
                         << " of the tk dialect, but this tk reads versions "
                         << "up to " << BytecodeVersion::kCurrent
                         << "; use a newer tk";
      return nullptr;
    }
    return std::make_unique<BytecodeVersion>(version);
  }
};

} // namespace

void TkDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tk/Dialect/Tk/IR/TkAttrs.cpp.inc"
      >();
  addInterfaces<TkBytecodeInterface, TkInlinerInterface>();
  registerOps();
  registerSupportOps();
  attachBufferization();
}

static LogicalResult refuseDonation(Operation *op, NamedAttribute attribute) {
  if (attribute.getName() != TkDialect::kDonatedAttrName)
    return success();
  return op->emitOpError() << "expected '" << TkDialect::kDonatedAttrName
                           << "' only on a function argument";
}

LogicalResult TkDialect::verifyOperationAttribute(Operation *op,
                                                  NamedAttribute attribute) {
  return refuseDonation(op, attribute);
}

LogicalResult TkDialect::verifyRegionResultAttribute(Operation *op, unsigned,
                                                     unsigned,
                                                     NamedAttribute attribute) {
  return refuseDonation(op, attribute);
}

LogicalResult TkDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                  unsigned argIndex,
                                                  NamedAttribute attribute) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function)
    return refuseDonation(op, attribute);

  auto emitError = [&] {
    return op->emitOpError() << "argument " << argIndex << ": ";
  };
  if (attribute.getName() != kDonatedAttrName)
    return emitError() << "unknown attribute '" << attribute.getName().strref()
                       << "'; expected '" << kDonatedAttrName << "'";
  if (!isa<UnitAttr>(attribute.getValue()))
    return emitError() << "expected '" << kDonatedAttrName
                       << "' to have no value, but got "
                       << attribute.getValue();
  // The mark outlives bufferization.
  Type type = function.getArgumentTypes()[argIndex];
  if (!isa<RankedTensorType, MemRefType>(type))
    return emitError() << "expected '" << kDonatedAttrName
                       << "' on a ranked tensor, but got " << type;
  return success();
}
