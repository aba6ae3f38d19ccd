//===- Receiver.h - A body that a producer can move into --------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_RECEIVER_H
#define TK_LIB_TRANSFORMS_FUSION_RECEIVER_H

#include "Dialect/Tk/IR/KernelBody.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::tk {

/// A body of a kernel op, or that of a linalg op.
class Receiver {
public:
  Receiver(KernelBody body) : op(body.getOp()), kernelBody(body) {}
  Receiver(linalg::LinalgOp op) : op(op) {}
  /// The one that has `use` as an input, and the number of that input.
  static std::optional<std::pair<Receiver, unsigned>> of(OpOperand &use);

  Operation *getOp() const { return op; }
  const std::optional<KernelBody> &getKernelBody() const { return kernelBody; }
  Block &getBlock() const;
  SmallVector<BodyInput> getInputs() const;
  BlockArgument getArgument(unsigned input) const;

  /// These are as for `KernelBody`. A linalg op must be a generic.
  BlockArgument read(BodyInput input) const;
  void erase(unsigned input) const;

  /// Builds the position `index`, which is a dimension or a constant.
  Value buildPosition(OpBuilder &b, Location loc, AffineExpr index) const;

  /// Copies its ops to the end of `to`, in whose space its own dimensions stand
  /// at `dims`, and returns what it yields. `copies` maps any further
  /// arguments.
  SmallVector<Value> copyTo(const Receiver &to, AffineMap dims,
                            IRMapping copies = {}) const;

private:
  Operation *op;
  std::optional<KernelBody> kernelBody;
};

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_RECEIVER_H
