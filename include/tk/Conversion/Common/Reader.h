//===- Reader.h - Where a schedule's elements come from and go --*- C++ -*-===//
//
// Schedules get elements from a reader and hand results to a writer. Widening,
// rounding, conjugation and all fused elementwise work happen in here.
//
//===----------------------------------------------------------------------===//

#ifndef TK_CONVERSION_COMMON_READER_H
#define TK_CONVERSION_COMMON_READER_H

#include "tk/Conversion/Common/Access.h"

namespace mlir::tk {

/// A place in an iteration space, and a body that computes the element there.
class Reader {
public:
  /// The origin of a space of `shape`. The last arguments of `body` are the
  /// elements of `inputs`, which are memrefs seen through `maps`, or scalars.
  Reader(Emitter &e, Block &body, ValueRange inputs, ArrayRef<AffineMap> maps,
         ArrayRef<Val> shape);
  /// Reads memory as it is.
  explicit Reader(const Access &source);

  /// The type of the first value that the body yields.
  ElementType getElement() const;
  /// The `Axis::MergeTest` of all inputs together.
  bool merges(unsigned outer, unsigned inner) const;
  /// The memory that the body reads.
  ArrayRef<Access> getInputs() const { return inputs; }
  /// Whether elements are those of the only input, unchanged.
  bool isPlain() const;

  Reader at(const Axis &axis, Term steps) const;
  /// Replaces each input by what `change` makes of it.
  Reader withInputs(function_ref<Access(const Access &)> change) const;

  Vals read() const;
  /// The lanes run along the linear `axis`, from `steps` away.
  Vals read(const Axis &axis, Term steps, Lanes lanes) const;
  /// Like `read`, but gives all that the body yields, and passes it `leading`
  /// as its first arguments.
  SmallVector<Vals> evaluate(ArrayRef<Vals> leading, const Axis &axis,
                             Term steps, Lanes lanes) const;
  void prefetch() const;

private:
  Emitter *emitter;
  Block *body = nullptr;
  SmallVector<Access, 2> inputs;
  /// One for each operand: a scalar's parts, or nothing for the next input.
  SmallVector<Vals> scalars;
  /// By dimension; null where the body does not ask for it.
  Vals position;
};

/// A place in a result, and what happens to an element on its way there.
class Writer {
public:
  /// The first argument of the body of `epilogue` is the element.
  Writer(const Access &destination, std::optional<Reader> epilogue = {})
      : destination(destination), epilogue(std::move(epilogue)) {}

  const Access &getDestination() const { return destination; }
  const std::optional<Reader> &getEpilogue() const { return epilogue; }
  /// Whether elements are stored as they come.
  bool isPlain() const { return !epilogue; }
  bool merges(unsigned outer, unsigned inner) const;

  Writer at(const Axis &axis, Term steps) const;
  /// See `Buffer::aligned` and `Buffer::streaming`.
  Writer aligned() const { return {destination.aligned(), epilogue}; }
  Writer streaming(int64_t bytes) const {
    return {destination.streaming(bytes), epilogue};
  }

  void write(ArrayRef<Val> parts) const;
  void write(ArrayRef<Val> parts, const Axis &axis, Term steps,
             Lanes lanes) const;

private:
  Access destination;
  std::optional<Reader> epilogue;
};

} // namespace mlir::tk

#endif // TK_CONVERSION_COMMON_READER_H
