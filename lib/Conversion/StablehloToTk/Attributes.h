//===- Attributes.h - StableHLO's ops without its library -------*- C++ -*-===//
//
// An op may be registered or not, and may hold its attributes as properties or
// not. An attribute of StableHLO's own prints the same either way.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_CONVERSION_STABLEHLOTOTK_ATTRIBUTES_H
#define TK_LIB_CONVERSION_STABLEHLOTOTK_ATTRIBUTES_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringMap.h"

#include <optional>

namespace mlir::tk::hlo {

using Integers = SmallVector<int64_t>;

/// "add" for `stablehlo.add`; empty for null and for another dialect's op.
StringRef getMnemonic(Operation *op);
/// The op that defines `value`, if it has this mnemonic and so many operands.
Operation *findProducer(Value value, StringRef mnemonic, unsigned numOperands);

Attribute findAttribute(Operation *op, StringRef name);

/// Each of these gives nothing for null, and for an attribute of another form.
std::optional<int64_t> parseInteger(Attribute attribute);
/// `array<i64: 1, 2>` or `dense<[1, 2]>`, flattened.
std::optional<Integers> parseIntegers(Attribute attribute);
/// "LT" for `#stablehlo<comparison_direction LT>`.
std::optional<std::string> parseKeyword(Attribute attribute);
/// The fields of `#stablehlo.MNEMONIC<a = [1, 2], b = 3>`, each as a list.
std::optional<llvm::StringMap<Integers>> parseFields(Attribute attribute,
                                                     StringRef mnemonic);

/// The elements of a constant, of StableHLO or of arith; otherwise null.
DenseElementsAttr findConstant(Value tensor);
/// The one value of a constant, also through broadcasts; otherwise null.
Attribute findSplat(Value tensor);

} // namespace mlir::tk::hlo

#endif // TK_LIB_CONVERSION_STABLEHLOTOTK_ATTRIBUTES_H
