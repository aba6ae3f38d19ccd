//===- BuildKernel.h - A kernel op with nothing fused -----------*- C++ -*-===//

#ifndef TK_LIB_DIALECT_TK_IR_BUILDKERNEL_H
#define TK_LIB_DIALECT_TK_IR_BUILDKERNEL_H

#include "Emit/Emitter.h"
#include "KernelBody.h"
#include "mlir/IR/TypeUtilities.h"

#include <functional>

namespace mlir::tk::detail {

/// An uninitialized tensor, with as many static sizes as are known.
Value makeEmpty(Emitter &e, ValueRange shape, Type elementType);

/// All of `tensor`, from the first dimensions of a space of `rank`.
BodyInput readLeading(Value tensor, unsigned rank);

/// What to build a body from.
struct BodyPlan {
  /// Yields the elements of `tensors`, in a space of their own shape.
  static BodyPlan reading(ValueRange tensors);
  /// Yields what it is given, which are elements of `tensors`.
  static BodyPlan writing(ValueRange tensors);

  SmallVector<BodyInput> inputs;
  /// Takes the arguments to what it yields. Without this they are yielded.
  std::function<Vals(const Vals &)> compute = nullptr;
  SmallVector<Type> given = {};
};

void buildBody(Emitter &e, KernelBody body, const BodyPlan &plan);

/// Within a body, its position along `dim`.
Val buildPosition(Emitter &e, unsigned dim);
/// Within a body, an element of `table`. `chosen` stands for the dimensions
/// from `axis` on, and the body's own `dims` for the others.
Val buildLookup(Emitter &e, Value table, unsigned axis, ArrayRef<Val> chosen,
                ArrayRef<unsigned> dims, Val mask);

/// Builds a kernel op that writes `init`, which is one value or a range.
/// `arguments` are the op's own.
template <typename Op, typename Init, typename... Arguments>
Op makeKernel(Emitter &e, ArrayRef<BodyPlan> bodies, Init init,
              const Arguments &...arguments) {
  SmallVector<Attribute> noMaps(bodies.size(), e.getArrayAttr({}));
  auto op = Op::create(e, TypeRange(ValueRange(init)), arguments...,
                       ValueRange(), e.getArrayAttr(noMaps), init,
                       static_cast<unsigned>(bodies.size()));
  for (auto [number, plan] : llvm::enumerate(bodies))
    buildBody(e, KernelBody(op, number), plan);
  return op;
}

/// Runs the checks that `check` builds at each position of `sizes`.
void makeCheck(Emitter &e, ArrayRef<Val> sizes, SmallVector<BodyInput> inputs,
               function_ref<void(const Vals &elements)> check);

/// How a tk.kernel.segments groups its entries; by default, not at all.
struct SegmentsPlan {
  /// Builds it with one stage. `shape` is the space of `reader`, and `init` the
  /// destination.
  Value makeKernel(Emitter &e, StageAttr stage, ArrayRef<Val> shape,
                   const BodyPlan &reader, Value init) const;

  std::optional<Grouping> grouping = std::nullopt;
  BodyInput list = {};
  Value count = nullptr;
  OutOfBounds outOfBounds = OutOfBounds::Error;
};

} // namespace mlir::tk::detail

#endif // TK_LIB_DIALECT_TK_IR_BUILDKERNEL_H
