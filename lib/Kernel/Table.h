//===- Table.h - Memory that a body looks things up in ----------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_TABLE_H
#define TK_LIB_KERNEL_TABLE_H

#include "Emit/Access.h"
#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk {

/// What a lookup reads, from a place in its body's iteration space. Along the
/// dimensions that the lookup just walks, it moves like any input. The others
/// are further dimensions of that space, along which only the lookup moves.
class Table {
public:
  Table(Emitter &e, KernelLookupOp op, ArrayRef<Val> shape);
  /// Where a schedule keeps the results of an earlier stage.
  Table(KernelStageOp op, const Access &results) : op(op), access(results) {}

  /// Whether a lookup takes `position` only to walk along with it.
  static bool walksWith(OpOperand &position);

  Operation *getOp() const { return op; }
  const Access &getAccess() const { return access; }
  /// The axes that the lookup chooses along.
  SmallVector<Axis> getChosenAxes() const;
  Table withAccess(const Access &changed) const;
  /// Gives `parts` from now on, wherever it stands.
  Table withLoaded(const Vals &parts) const;

  /// `operands` are as for `Environment::load`. The lanes run along `axis`.
  Vals load(ArrayRef<Val> operands, const Axis &axis, Lanes lanes) const;
  /// Fetches the slice that scalar `operands` choose, from here on and up to
  /// `maxBytes`, if the table is larger than `cachedBytes`.
  void prefetch(ArrayRef<Val> operands, Term maxBytes,
                int64_t cachedBytes) const;

private:
  struct Choice {
    unsigned operand;
    Axis axis;
  };
  static Access getOrigin(Emitter &e, KernelLookupOp op, Vals shape,
                          SmallVectorImpl<Choice> &choices);

  Operation *op;
  SmallVector<Choice, 1> choices;
  Access access;
  Vals loaded;
};

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_TABLE_H
