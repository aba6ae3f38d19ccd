//===- Nest.h - A linalg op as a loop nest ----------------------*- C++ -*-===//

#ifndef TK_LIB_KERNEL_NEST_H
#define TK_LIB_KERNEL_NEST_H

#include "Reader.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <list>

namespace mlir::tk {

Val isEmpty(Emitter &e, ArrayRef<Val> shape);
/// `shape`, but with a first size of 0 if it is empty: beside a 0, the other
/// sizes can be too large to loop over.
Vals getLoopBounds(Emitter &e, ArrayRef<Val> shape);

/// Builds upstream's loops for any body and any indexing maps. If iterations of
/// some `dims` are independent, `distribute` may spread them over threads.
LogicalResult
buildScalarLoops(Emitter &e, linalg::LinalgOp op,
                 function_ref<void(MutableArrayRef<scf::ForOp> loops,
                                   ArrayRef<unsigned> dims)>
                     distribute = nullptr);

/// Replaces a copy between ranked memrefs by a linalg op.
void replaceByGeneric(memref::CopyOp copy);

/// How long the body takes, where a load, an add and a store take 1.
int64_t estimateCost(linalg::LinalgOp op);

/// How a result absorbs one more term, where the order of terms is free.
class Reducer {
public:
  /// Nothing if `result` is not its old value combined with a term, or if the
  /// order shows in more than the last bits.
  static std::optional<Reducer> match(linalg::LinalgOp op, unsigned result);

  /// The value in the body that is absorbed.
  Value getTerm() const { return term; }
  bool isSum() const;
  /// These are in the compute type.
  Val identity(Emitter &e) const;
  Val combine(Val lhs, Val rhs) const;

private:
  Reducer(Operation *combiner, Value term, TypedAttr neutral)
      : combiner(combiner), term(term), neutral(neutral) {}

  Operation *combiner;
  Value term;
  TypedAttr neutral;
};

/// The iteration space of an op that can run on vectors.
class Nest {
public:
  static bool supports(linalg::LinalgOp op);
  Nest(Emitter &e, linalg::LinalgOp op);
  /// For code that knows more about the sizes of the loops than their types do.
  Nest(Emitter &e, linalg::LinalgOp op, ArrayRef<Val> shape);

  Emitter &getEmitter() const { return e; }
  linalg::LinalgOp getOp() const { return op; }
  ArrayRef<Val> getShape() const { return shape; }
  ArrayRef<Access> getOutputs() const { return outputs; }
  /// In the order of the first output in memory.
  ArrayRef<unsigned> getParallelDims() const { return parallelDims; }
  /// All other dimensions, in the order of the op's loops.
  ArrayRef<unsigned> getReducedDims() const { return reducedDims; }
  /// One for each output, or none unless every output has one.
  ArrayRef<Reducer> getReducers() const { return reducers; }
  /// The widest type that the body computes in.
  Type getWidestType() const;

  /// Reads `values` of the body, which must not depend on the outputs.
  Reader read(ValueRange values) { return read({}, values); }
  /// Reads the terms of the reducers.
  Reader readTerms();
  /// Reads the outputs' next values, given the present ones as `leading`.
  Reader readUpdates();
  /// Whether `value` of the body can change along `dim`.
  bool varies(Value value, unsigned dim) const;

  /// An axis along which `reader` and the outputs can all be walked.
  Axis getAxis(ArrayRef<unsigned> dims, const Reader &reader) const;

private:
  Reader read(ArrayRef<BlockArgument> leading, ValueRange values);

  Emitter &e;
  linalg::LinalgOp op;
  Vals shape;
  SmallVector<Access, 1> outputs;
  SmallVector<unsigned> parallelDims, reducedDims;
  SmallVector<Reducer, 1> reducers;
  /// The parts of the body that readers refer to.
  std::list<Block> excerpts;
};

/// A batch of matrix products, which the only output of a nest adds up.
struct Contraction {
  /// Nothing for any other nest, and for a product with a vector.
  static std::optional<Contraction> match(Nest &nest);

  Reader a, b;
  /// All but the batch are linear.
  Axis batch, rows, columns, depth;
};

/// A stretch [begin, end) of the linear tail of an axis, at step `outer` of the
/// rest.
struct Stretch {
  Val outer, begin, end;
};

/// Walks steps [begin, end) of a flattened matrix with rows of `length`, a row
/// at a time, and carries values like `Emitter::loop`.
Vals forEachStretch(Val begin, Val end, Val length, const Vals &initial,
                    function_ref<Vals(const Stretch &, const Vals &)> body);

} // namespace mlir::tk

#endif // TK_LIB_KERNEL_NEST_H
