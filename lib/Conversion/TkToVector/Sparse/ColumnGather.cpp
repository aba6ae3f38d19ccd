//===- ColumnGather.cpp - Elements of a B with one column -----------------===//

#include "ColumnGather.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tk;

Val tk::countGatherThreads(const Reader &dense, Val cost) {
  // The work of each part of an entry: a gather is slow.
  constexpr int64_t kWork = 6;
  return countThreadsFor(kWork * dense.getElement().getNumParts() * cost);
}

Vals tk::readLanes(int64_t count, function_ref<Vals(int64_t)> read) {
  SmallVector<Vals> scalars;
  for (int64_t lane : llvm::seq(count)) {
    Vals parts = read(lane);
    scalars.resize(parts.size());
    for (auto [list, part] : llvm::zip_equal(scalars, parts))
      list.push_back(part);
  }
  return llvm::map_to_vector<4>(scalars, [&](const Vals &list) {
    return list[0].getEmitter().emit<vector::FromElementsOp>(
        VectorType::get(count, list[0].getType()), toValues(list));
  });
}

bool ColumnGather::usesInstruction() const {
  ElementType element = dense.getElement();
  return getCpu(inner.getSize()).hasFastGather && dense.isPlain() &&
         !element.isComplex() && element.getBytes() >= 4 &&
         dense.getInputs().front().getStride(inner).is(1);
}

/// Loads are what limits the speed, so narrow places are loaded in pairs.
static Vals readPlaces(const Reader &list, const Axis &axis, Val position,
                       int64_t count) {
  Emitter &e = position.getEmitter();
  Type index = e.getIndexType();
  if (count == 1 || list.getElement().getBytes() != 4)
    return llvm::map_to_vector<4>(llvm::seq(count), [&](int64_t i) {
      return list.read(axis, position + i, 1)[0].to(index);
    });
  Vals places;
  for (int64_t i = 0; i < count; i += 2) {
    Val pair = list.read(axis, position + i, 2)[0];
    Val bits =
        e.emit<vector::BitCastOp>(VectorType::get(1, e.getI64Type()), pair)
            .lane(0)
            .to(index);
    places.append({bits & llvm::maxUIntN(32), unsignedShiftRight(bits, 32)});
  }
  return places;
}

Vals ColumnGather::read(Val position, int64_t count) const {
  if (usesInstruction()) {
    const Access &b = dense.getInputs().front();
    return b.getBuffer().gather(b.getOffset(),
                                list.read(axis, position, count)[0]);
  }
  if (int64_t half = count / 2; count > getCpu(position).sparseGatherLanes) {
    Vals low = read(position, half);
    return concatLanes(low, read(position + half, half));
  }
  Vals places = readPlaces(list, axis, position, count);
  return readLanes(count, [&](int64_t lane) {
    return dense.at(inner, places[lane]).read();
  });
}
