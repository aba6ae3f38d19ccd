//===- SparseChecks.cpp - What can fail in a sparse matrix ----------------===//

#include "SparseChecks.h"

#include "EmitCheck.h"

using namespace mlir;
using namespace mlir::tk;

void tk::checkCooEntry(StringRef op, Val position, Val row, Val column,
                       ArrayRef<Val> shape) {
  Emitter &e = position.getEmitter();
  emitCheck(resolveIndex(e, {row, column}, shape).isInBounds,
            op + ": entry {} at [{}, {}] is out of bounds for shape "
                 "[{}, {}]",
            concat({{position, row, column}, shape}));
}

void tk::checkCsrColumn(StringRef op, Val position, Val column,
                        ArrayRef<Val> shape) {
  Emitter &e = position.getEmitter();
  emitCheck(resolveIndex(e, column, shape[1]).isInBounds,
            op + ": columns[{}] = {} is out of bounds for shape [{}, {}]",
            concat({{position, column}, shape}));
}

namespace {
struct OffsetRules {
  explicit OffsetRules(const CsrOffset &offset) {
    Type index = offset.position.getEmitter().getIndexType();
    Val value = offset.value.to(index);
    startsAtZero = (offset.position != 0) | (value == 0);
    ascends = value >= offset.previous.to(index);
    endsAtCount =
        (offset.position != offset.numRows) | (value == offset.numEntries);
  }
  Val startsAtZero, ascends, endsAtCount;
};
} // namespace

Val CsrOffset::isValid() const {
  OffsetRules rules(*this);
  return rules.startsAtZero & rules.ascends & rules.endsAtCount;
}

void CsrOffset::check(StringRef op) const {
  OffsetRules rules(*this);
  emitCheck(rules.startsAtZero,
            op + ": offsets must start at 0, but offsets[0] = {}", value);
  emitCheck(rules.ascends,
            op + ": offsets must not decrease, but offsets[{}] = {} "
                 "follows {}",
            {position, value, previous});
  emitCheck(rules.endsAtCount,
            op + ": offsets must end at the number of entries, {}, but "
                 "offsets[{}] = {}",
            {numEntries, position, value});
}
