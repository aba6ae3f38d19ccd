//===- KernelBody.h - A reader or a writer, with its inputs -----*- C++ -*-===//

#ifndef TK_LIB_DIALECT_TK_IR_KERNELBODY_H
#define TK_LIB_DIALECT_TK_IR_KERNELBODY_H

#include "tk/Dialect/Tk/IR/TkOps.h"

namespace mlir::tk {

/// A tensor, memref or scalar, and where in it each position of a body reads.
struct BodyInput {
  bool operator==(const BodyInput &other) const {
    return value == other.value && map == other.map;
  }

  Value value;
  AffineMap map;
};

/// The last arguments of its block are the elements of its inputs. Those before
/// them are what a writer is given.
class KernelBody {
public:
  KernelBody(KernelOpInterface op, unsigned number) : op(op), number(number) {}
  static SmallVector<KernelBody, 4> getAll(KernelOpInterface op);

  KernelOpInterface getOp() const { return op; }
  unsigned getNumber() const { return number; }
  BodyRole getRole() const { return getOp().getBodyRoles()[number]; }
  Region &getRegion() const { return getOp().getBodies()[number]; }
  Block &getBlock() const { return getRegion().front(); }
  OperandRange getYielded() const { return getBlock().back().getOperands(); }

  OperandRange getValues() const { return getOperands(); }
  SmallVector<AffineMap> getMaps() const;
  SmallVector<BodyInput> getInputs() const;
  BlockArgument getArgument(unsigned input) const;
  Block::BlockArgListType getGiven() const;
  /// The input that it yields unchanged, if that is all that it does.
  std::optional<BodyInput> getPlainInput() const;

  /// The element of `input`, which is added unless it is read already.
  BlockArgument read(BodyInput input) const;
  /// Its element must have no uses.
  void erase(unsigned input) const;

private:
  MutableOperandRange getOperands() const;
  void setInputs(ArrayRef<BodyInput> inputs) const;

  KernelOpInterface op;
  unsigned number;
};

/// Whether `op` reads or writes a tensor, and so awaits bufferization.
bool isOnTensors(KernelOpInterface op);

} // namespace mlir::tk

#endif // TK_LIB_DIALECT_TK_IR_KERNELBODY_H
