//===- Access.h - An operand, seen from an iteration space ------*- C++ -*-===//
//
// A schedule thinks in a few *axes*, such as [outer, length, inner]. Each axis
// stands for some dimensions of the op, and moving along it moves every operand
// by that operand's own strides. A slice, a broadcast mask and a transposed
// matrix are thus all read in place, and a schedule cannot tell them apart.
//
//===----------------------------------------------------------------------===//

#ifndef TK_LIB_EMIT_ACCESS_H
#define TK_LIB_EMIT_ACCESS_H

#include "Buffer.h"
#include "mlir/IR/AffineMap.h"

namespace mlir::tk {

/// Some dimensions of an iteration space, counted through in row-major order.
class Axis {
public:
  /// Whether one stride can walk two dimensions, the outer one given first.
  using MergeTest = function_ref<bool(unsigned, unsigned)>;

  /// Neighbouring dimensions that one stride walks: that of `dim`, the last.
  struct Run {
    Val size;
    unsigned dim;
  };

  Axis(Emitter &e, ArrayRef<Val> shape, ArrayRef<unsigned> dims,
       MergeTest merges);
  /// The axis of a single dimension.
  Axis(Val size, unsigned dim) : size(size), runs({{size, dim}}) {}

  Val getSize() const { return size; }
  /// Whether steps are evenly spaced, as lanes need. On any other axis a move
  /// costs divisions, and must start from position 0.
  bool isLinear() const { return runs.size() <= 1; }
  ArrayRef<Run> getRuns() const { return runs; }

  /// The longest linear axis that this one ends in, and what comes before it.
  Axis getLinearTail() const;
  Axis withoutLinearTail() const;
  /// This axis, with `inner` counted through at each of its steps.
  Axis followedBy(const Axis &inner) const;

  /// Calls `move` with the steps along each run that make up `steps`.
  void split(Val steps, function_ref<void(unsigned dim, Val)> move) const;

private:
  Axis(Emitter &e, ArrayRef<Run> runs);

  Val size;
  SmallVector<Run, 2> runs;
};

/// The dimensions in [begin, end).
SmallVector<unsigned> getDims(unsigned begin, unsigned end);

/// A place in a memref.
class Access {
public:
  /// Whether each result of `map` is a dimension or a constant.
  static bool supports(AffineMap map);

  /// The origin of an iteration space of `shape`, which `map` takes to indices
  /// of `memref`. Strides follow from `shape` where the layout allows, so
  /// knowing more about a size means knowing more about them.
  Access(Emitter &e, Value memref, AffineMap map, ArrayRef<Val> shape);
  /// The origin of `memref`, in the space of its own dimensions.
  Access(Emitter &e, Value memref);
  /// Scratch memory as a row-major array of `shape`.
  Access(const Buffer &buffer, ArrayRef<Val> shape);
  /// Scratch memory with a stride for each result of `map`.
  Access(const Buffer &buffer, Val offset, ArrayRef<Val> strides, AffineMap map,
         ArrayRef<Val> shape);

  const Buffer &getBuffer() const { return buffer; }
  ElementType getElement() const { return buffer.getElement(); }
  Val getOffset() const { return offset; }
  /// The distance in elements between steps along a linear axis.
  Val getStride(const Axis &axis) const;
  /// The `Axis::MergeTest` of this operand.
  bool merges(unsigned outer, unsigned inner) const;

  Access at(const Axis &axis, Term steps) const;
  /// See `Buffer::aligned` and `Buffer::streaming`.
  Access aligned() const;
  Access streaming(int64_t bytes) const;

  Vals load() const { return buffer.load(offset); }
  void store(ArrayRef<Val> parts) const { buffer.store(parts, offset); }
  /// The lanes run along the linear `axis`, from `steps` away.
  Vals load(const Axis &axis, Term steps, Lanes lanes) const;
  void store(ArrayRef<Val> parts, const Axis &axis, Term steps,
             Lanes lanes) const;
  void prefetch(bool forWriting = false) const {
    buffer.prefetch(offset, forWriting);
  }

private:
  struct Layout;
  Access(const Layout &layout, const Buffer &buffer, AffineMap map,
         ArrayRef<Val> shape);
  Access(const Layout &layout, Value memref, AffineMap map,
         ArrayRef<Val> shape);

  Buffer buffer;
  Val offset;
  /// By dimension of the iteration space.
  Vals sizes, strides;
  /// For each dimension, the one that it directly encloses in memory, if any.
  SmallVector<std::optional<unsigned>> encloses;
};

} // namespace mlir::tk

#endif // TK_LIB_EMIT_ACCESS_H
