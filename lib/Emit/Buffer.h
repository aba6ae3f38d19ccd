//===- Buffer.h - Memory as a flat array of elements ------------*- C++ -*-===//

#ifndef TK_LIB_EMIT_BUFFER_H
#define TK_LIB_EMIT_BUFFER_H

#include "Element.h"

namespace mlir::tk {

constexpr int64_t kCacheLineBytes = 64;

/// How many elements are handled at once. One lane means scalars.
class Lanes {
public:
  Lanes(int64_t width = 1) : width(width) {}
  /// Only the first `count` lanes are in use, and at least one is.
  Lanes(int64_t width, Val count)
      : width(width), count(width == 1 || count.is(width) ? Val() : count) {}

  int64_t getWidth() const { return width; }
  bool isPartial() const { return !count.isNull(); }
  Val getCount(Emitter &e) const {
    return isPartial() ? count : e.index(width);
  }
  /// `value`, with `filler` in the lanes that are not in use.
  Val fill(Val value, Term filler) const;
  Vals fill(ArrayRef<Val> parts, ArrayRef<Val> fillers) const;

private:
  int64_t width;
  Val count;
};

/// Elements by their offset from the start of an allocation. Loads give parts
/// in the compute type, and stores round them, by the table in Element.h.
class Buffer {
public:
  /// The allocation behind `memref`, whose first `extent` elements may be used.
  static Buffer underlying(Value memref, Val extent);
  /// Scratch memory for `count` elements. The caller must `free` it.
  static Buffer onHeap(Type elementType, Val count);
  /// Scratch memory for use until the end of the current block.
  static Buffer onStack(Emitter &e, Type elementType, int64_t count);
  /// One of two buffers that have the same elements.
  static Buffer select(Val condition, const Buffer &whenTrue,
                       const Buffer &whenFalse);
  void free() const;

  Emitter &getEmitter() const { return memory.getEmitter(); }
  ElementType getElement() const { return element; }
  /// A memref of rank 1 that holds the parts; 16-bit floats as integers.
  Value getMemory() const { return memory; }

  /// The lanes start at `offset` and lie `stride` elements apart. Lanes that
  /// are not in use touch no memory, and load as anything.
  Vals load(Term offset, Lanes lanes = {}, Term stride = 1) const;
  void store(ArrayRef<Val> parts, Term offset, Lanes lanes = {},
             Term stride = 1) const;
  /// The elements at `offset` plus each lane of `steps`. Where a `mask` is
  /// false, a lane touches no memory and is 0.
  Vals gather(Val offset, Val steps, Val mask = {}) const;
  /// `load` and `store` for elements of one part.
  Val get(Term offset, Lanes lanes = {}) const {
    return load(offset, lanes).front();
  }
  void set(Term offset, Term value, Lanes lanes = {}) const;

  /// A hint, so `offset` may be out of bounds.
  void prefetch(Term offset, bool forWriting = false) const;
  /// Whether the element at `offset` starts on a multiple of `bytes`.
  Val isAligned(Term offset, int64_t bytes) const;
  /// How many elements from `offset` on lie wholly before such a multiple.
  Val countBeforeAligned(Term offset, int64_t bytes) const;
  /// The same memory, with the promise that whole contiguous vectors are
  /// aligned to their size.
  Buffer aligned() const;
  /// The same memory, where whole contiguous vectors are stored past the cache.
  /// They must be aligned to `bytes`.
  Buffer streaming(int64_t bytes) const;

private:
  Buffer(ElementType element, Val memory) : element(element), memory(memory) {}

  Val getAddress(Term offset) const;
  Val widen(Val loaded) const;
  Val loadParts(Val position, int64_t width) const;
  void storeParts(Val parts, Val position) const;
  void storeFirstParts(Val parts, Val position, Val count) const;
  Vals loadContiguous(Val offset, Lanes lanes) const;
  Vals loadStrided(Val offset, Lanes lanes, Val stride) const;

  ElementType element;
  Val memory;
  bool vectorsAreAligned = false;
  std::optional<int64_t> streamingAlignment;
};

} // namespace mlir::tk

#endif // TK_LIB_EMIT_BUFFER_H
