//===- Lanewise.h - Scalar code, run on many lanes --------------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_LANEWISE_H
#define TK_LIB_KERNEL_LANEWISE_H

#include "Emit/Buffer.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"

namespace mlir::tk {

/// Whether `op`, in the body of a linalg or kernel op, can run on vectors.
bool runsLanewise(Operation &op);
bool runsLanewise(Block &body);

/// Whether two bodies are short enough to join. A long one runs out of
/// registers, and its compile time grows faster than its length.
bool fitInOneBody(Block &a, Block &b);

/// Whether `op` may run on any operands.
bool cannotTrap(Operation &op);

/// Replaces `branch` by both its sides and a select, if that is harmless.
void flatten(scf::IfOp branch);

/// What a body asks of the place where it runs.
struct Environment {
  /// The position along a dimension.
  function_ref<Val(unsigned dim)> getIndex = nullptr;
  /// The parts of what a lookup or a tk.kernel.stage gives. `operands` are a
  /// lookup's indices, and then its mask if it has one.
  function_ref<Vals(Operation *, ArrayRef<Val> operands)> load = nullptr;
  function_ref<void(CheckOp, Val condition, ArrayRef<Val> values)> check =
      nullptr;
};

/// Builds a copy of `body` on parts, and returns the parts of what it yields.
/// Scalars among the arguments are the same in every lane. Every rounding in
/// `body` is kept, and so is that of an argument to its type.
SmallVector<Vals> emitLanewise(Emitter &e, Block &body,
                               ArrayRef<Vals> arguments, Lanes lanes,
                               const Environment &environment = {});

/// The dimension whose position `op` gives, if it is an index op.
std::optional<unsigned> getIndexedDim(Operation &op);

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_LANEWISE_H
