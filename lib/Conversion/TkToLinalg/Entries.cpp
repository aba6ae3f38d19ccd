//===- Entries.cpp - Loops over sparse entries ----------------------------===//

#include "Entries.h"

#include "Dialect/Tk/IR/SparseChecks.h"
#include "Tensors.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::reference;

void reference::checkOffsets(Operation *op, Value offsets, Val numEntries) {
  Emitter &e = numEntries.getEmitter();
  Val size = e.shapeOf(offsets).front();
  e.loop(0, size, 1, [&](Val position) {
    CsrOffset{position, extractIndex(e, offsets, position),
              extractIndex(e, offsets, max(position - 1, 0)), size - 1,
              numEntries}
        .check(op->getName().stripDialect());
  });
}

Vals reference::forEachInRanges(
    Value offsets, Val numEntries, const Vals &initial,
    function_ref<Vals(Val, Val, const Vals &)> body) {
  Emitter &e = numEntries.getEmitter();
  Val count = e.shapeOf(offsets).front() - 1;
  return e.loop(0, count, 1, initial, [&](Val segment, const Vals &start) {
    Val begin = clamp(extractIndex(e, offsets, segment), 0, numEntries);
    Val end = clamp(extractIndex(e, offsets, segment + 1), 0, numEntries);
    return e.loop(begin, end, 1, start, [&](Val entry, const Vals &carried) {
      return body(entry, segment, carried);
    });
  });
}

Vals reference::forEachEntry(
    const detail::SparsePattern &pattern, ArrayRef<Val> shape, Val numEntries,
    const Vals &initial, function_ref<Vals(const Entry &, const Vals &)> body) {
  Emitter &e = numEntries.getEmitter();
  StringRef name = pattern.op->getName().stripDialect();
  auto read = [&](Val number, unsigned dim) {
    return pattern.structure.size() == 1
               ? extractIndex(e, pattern.structure[0], {number, e.index(dim)})
               : extractIndex(e, pattern.structure[dim], number);
  };
  auto visit = [&](Val number, Val row, const Vals &carried) {
    Val column = read(number, 1), exists = e.boolean(true);
    if (pattern.skips())
      exists = resolveIndex(e, {row, column}, shape).isInBounds;
    else if (pattern.isCsr())
      checkCsrColumn(name, number, column, shape);
    else
      checkCooEntry(name, number, row, column, shape);
    return onlyIf(exists, carried,
                  [&] { return body({number, row, column}, carried); });
  };

  if (!pattern.isCsr())
    return e.loop(0, numEntries, 1, initial,
                  [&](Val number, const Vals &carried) {
                    return visit(number, read(number, 0), carried);
                  });
  if (!pattern.skips())
    checkOffsets(pattern.op, pattern.structure[0], numEntries);
  return forEachInRanges(pattern.structure[0], numEntries, initial, visit);
}
