//===- Worker.h - One thread's view of one stage of one span ----*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_WORKER_H
#define TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_WORKER_H

#include "Fragments.h"
#include "Layout.h"

namespace mlir::tk::device {

/// Where a stage keeps all its features for each entry, in *slots*.
struct StageBuffers {
  /// What a softmax has read. Without it, the softmax reads again.
  std::optional<Buffer> input;
  /// What the writer gives, if a later stage reads that. It may be the same.
  std::optional<Buffer> result;
};

/// An item of a span.
struct PlacedEntry {
  Val place, entry, slot, exists;
};

struct Worker {
  using Step = function_ref<Vals(ArrayRef<PlacedEntry>, const Vals &)>;

  const Stage &getStage() const { return layout.stage; }
  /// See `device::forEachBatch`. There are no entries unless `takesPart`.
  Vals forEachBatch(Val takesPart, const Vals &initial, Step step,
                    bool inStep = false) const;

  /// The stage's reader at an entry, for aligned vectors of `width`.
  Reader getReader(const PlacedEntry &at, Val feature, int64_t width) const;
  Vals read(const PlacedEntry &at, const Features &features) const;
  /// Takes `parts` through the writer, to the buffer and the destination.
  void write(Vals parts, const PlacedEntry &at, const Features &features) const;

  /// `buffer` is one of the stage's own.
  Vals load(const Buffer &buffer, const PlacedEntry &at,
            const Features &features) const;
  void store(const Buffer &buffer, ArrayRef<Val> parts, const PlacedEntry &at,
             const Features &features) const;

  /// Tells `body` where the results of earlier stages are.
  Reader bind(const Reader &body) const;

  Emitter &e;
  const SegmentsView &view;
  const Places &places;
  const Layout &layout;
  const Span &span;
  Turn turn;
  /// By stage, and this one's.
  ArrayRef<StageBuffers> buffers;
  const StageBuffers &own;
  /// That of the span's first entry.
  Val firstSlot;
  /// Whether results go to the destination, or only serve a later stage.
  bool isFinal;
};

} // namespace mlir::tk::device

#endif // TK_LIB_CONVERSION_TKTOGPU_SEGMENTS_WORKER_H
