//===- Bytecode.h - The version of tk's bytecode ----------------*- C++ -*-===//

#ifndef TK_LIB_DIALECT_TK_IR_BYTECODE_H
#define TK_LIB_DIALECT_TK_IR_BYTECODE_H

#include "mlir/Bytecode/BytecodeImplementation.h"

namespace mlir::tk {

/// Raise `kCurrent` when an op's operands or properties change, and read older
/// files by their own version.
struct BytecodeVersion : DialectVersion {
  /// Since this one, scatter_nd has `axis` and `batch_dims`.
  static constexpr uint64_t kScatterAxis = 2;
  static constexpr uint64_t kCurrent = kScatterAxis;

  explicit BytecodeVersion(uint64_t number) : number(number) {}

  uint64_t number;
};

} // namespace mlir::tk

#endif // TK_LIB_DIALECT_TK_IR_BYTECODE_H
