//===- Entries.h - Loops over sparse entries --------------------*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOLINALG_ENTRIES_H
#define TK_LIB_CONVERSION_TKTOLINALG_ENTRIES_H

#include "Dialect/Tk/IR/SparsePattern.h"

namespace mlir::tk::reference {

/// Fails `op` unless `offsets` follow CSR's rules.
void checkOffsets(Operation *op, Value offsets, Val numEntries);

/// Like forEachPosition, over each segment and the entries in its range, which
/// is clamped.
Vals forEachInRanges(
    Value offsets, Val numEntries, const Vals &initial,
    function_ref<Vals(Val entry, Val segment, const Vals &carried)> body);

struct Entry {
  Val number, row, column;
};

/// Like forEachPosition, over the entries of a matrix of `shape`. Bad ones fail
/// the op or are skipped, as it asks.
Vals forEachEntry(const detail::SparsePattern &pattern, ArrayRef<Val> shape,
                  Val numEntries, const Vals &initial,
                  function_ref<Vals(const Entry &, const Vals &carried)> body);

} // namespace mlir::tk::reference

#endif // TK_LIB_CONVERSION_TKTOLINALG_ENTRIES_H
