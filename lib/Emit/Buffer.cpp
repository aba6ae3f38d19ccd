//===- Buffer.cpp - Memory as a flat array of elements --------------------===//

#include "Buffer.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tk;

static constexpr int64_t kScratchAlignment = 64;

/// True in the first `count` of `width` lanes.
static Val firstLanes(Val count, int64_t width) {
  Type type = count.getEmitter().getI32Type();
  return count.getEmitter().iota(type, width) < count.to(type);
}

Val Lanes::fill(Val value, Term filler) const {
  return isPartial() ? select(firstLanes(count, width), value, filler) : value;
}

Vals Lanes::fill(ArrayRef<Val> parts, ArrayRef<Val> fillers) const {
  Vals filled;
  for (auto [part, filler] : llvm::zip_equal(parts, fillers))
    filled.push_back(fill(part, filler));
  return filled;
}

/// LLVM may call a library even to move a 16-bit float, so they move as bits.
static Type getMemoryType(ElementType element) {
  Type type = element.getStorageType();
  return element.isNarrow() ? IntegerType::get(type.getContext(), 16) : type;
}

Buffer Buffer::underlying(Value memref, Val extent) {
  Emitter &e = extent.getEmitter();
  ElementType element = ElementType::of(memref);
  Type type = getMemoryType(element);
  Attribute space = cast<MemRefType>(memref.getType()).getMemorySpace();
  auto withShape = [&](ArrayRef<int64_t> shape) {
    return MemRefType::get(shape, type, MemRefLayoutAttrInterface(), space);
  };

  Value base =
      memref::ExtractStridedMetadataOp::create(e, memref).getBaseBuffer();
  // No upstream op changes a memref's element type. Both types lower to the
  // same descriptor, so the cast vanishes on the way to LLVM.
  if (type != element.getType())
    base =
        UnrealizedConversionCastOp::create(e, withShape({}), base).getResult(0);
  OpFoldResult size = (extent * element.getNumParts()).getValue();
  Value memory = memref::ReinterpretCastOp::create(
      e, withShape(ShapedType::kDynamic), base, e.getIndexAttr(0), size,
      OpFoldResult(e.getIndexAttr(1)));
  return {element, e.wrap(memory)};
}

Buffer Buffer::onHeap(Type elementType, Val count) {
  Emitter &e = count.getEmitter();
  ElementType element(elementType);
  Value size = count * element.getNumParts();
  auto alloc = memref::AllocOp::create(
      e, MemRefType::get(ShapedType::kDynamic, getMemoryType(element)), size,
      e.getI64IntegerAttr(kScratchAlignment));
  return {element, e.wrap(alloc)};
}

Buffer Buffer::onStack(Emitter &e, Type elementType, int64_t count) {
  ElementType element(elementType);
  auto type =
      MemRefType::get(count * element.getNumParts(), getMemoryType(element));
  return {element, e.wrap(memref::AllocaOp::create(
                       e, type, e.getI64IntegerAttr(kScratchAlignment)))};
}

Buffer Buffer::select(Val condition, const Buffer &whenTrue,
                      const Buffer &whenFalse) {
  Emitter &e = condition.getEmitter();
  Val memory = whenTrue.memory;
  if (Type type = whenFalse.memory.getType(); memory.getType() != type)
    memory = e.emit<memref::MemorySpaceCastOp>(type, memory.getValue());
  return {whenTrue.element, tk::select(condition, memory, whenFalse.memory)};
}

void Buffer::free() const { memref::DeallocOp::create(getEmitter(), memory); }

Buffer Buffer::aligned() const {
  Buffer result = *this;
  result.vectorsAreAligned = true;
  return result;
}

Buffer Buffer::streaming(int64_t bytes) const {
  Buffer result = *this;
  result.streamingAlignment = bytes;
  return result;
}

Val Buffer::getAddress(Term offset) const {
  Emitter &e = getEmitter();
  Val base = e.emit<memref::ExtractAlignedPointerAsIndexOp>(memory.getValue());
  return base + e.index(offset) * element.getBytes();
}

Val Buffer::isAligned(Term offset, int64_t bytes) const {
  return (getAddress(offset) & (bytes - 1)) == 0;
}

Val Buffer::countBeforeAligned(Term offset, int64_t bytes) const {
  return ((0 - getAddress(offset)) & (bytes - 1)) / element.getBytes();
}

void Buffer::prefetch(Term offset, bool forWriting) const {
  Emitter &e = getEmitter();
  Value position = e.index(offset) * element.getNumParts();
  memref::PrefetchOp::create(e, memory, position, forWriting,
                             /*localityHint=*/3, /*isDataCache=*/true);
}

//===----------------------------------------------------------------------===//
// Loads
//===----------------------------------------------------------------------===//

Val Buffer::widen(Val loaded) const {
  return loaded.bitcast(element.getStorageType()).to(element.getComputeType());
}

Val Buffer::loadParts(Val position, int64_t width) const {
  Emitter &e = getEmitter();
  if (width == 1)
    return e.wrap(memref::LoadOp::create(e, memory, position.getValue()));
  Type type = getMemoryType(element);
  auto load = vector::LoadOp::create(e, VectorType::get(width, type), memory,
                                     position.getValue());
  if (vectorsAreAligned)
    load.setAlignment(width * getByteWidth(type));
  return e.wrap(load);
}

Vals Buffer::loadContiguous(Val offset, Lanes lanes) const {
  Emitter &e = getEmitter();
  int64_t numParts = element.getNumParts();
  int64_t width = lanes.getWidth() * numParts;
  Val position = offset * numParts;
  Val loaded;
  if (lanes.isPartial()) {
    auto type = VectorType::get(width, getMemoryType(element));
    Val mask = firstLanes(lanes.getCount(e) * numParts, width);
    loaded = e.wrap(vector::MaskedLoadOp::create(
        e, type, memory, position.getValue(), mask, e.constant(type, 0)));
  } else {
    loaded = loadParts(position, width);
  }
  if (numParts == 1)
    return {loaded};
  if (lanes.getWidth() == 1)
    return {loaded.lane(0), loaded.lane(1)};
  return e.wrapAll(vector::DeinterleaveOp::create(e, loaded).getResults());
}

/// Up to this stride, loading the gaps too beats loading lane by lane.
static constexpr int64_t kMaxShuffledStride = 4;

/// A lane that is not in use stands in for the last one that is.
static Val getLaneOffset(Val offset, Lanes lanes, Val stride, int64_t lane) {
  Emitter &e = offset.getEmitter();
  return offset + min(lane, lanes.getCount(e) - 1) * stride;
}

Vals Buffer::loadStrided(Val offset, Lanes lanes, Val stride) const {
  Emitter &e = getEmitter();
  int64_t width = lanes.getWidth();
  int64_t step = stride.getConstant().value_or(0);
  if (step > 1 &&
      step <= std::min(kMaxShuffledStride, std::max<int64_t>(width / 2, 2)) &&
      !lanes.isPartial() && !element.isComplex()) {
    // Whole vectors, of which the last overlaps so as to end at the last lane.
    Buffer unaligned(element, memory);
    int64_t span = (width - 1) * step + 1;
    Val picked = unaligned.loadParts(offset, width);
    for (int64_t done = width; done < span; done += width) {
      int64_t start = std::min(done, span - width);
      auto source = [&](int64_t lane) {
        if (lane * step >= done)
          return width + std::min(lane * step - start, width - 1);
        return done == width ? lane * step : lane;
      };
      picked = shuffleLanes(picked, unaligned.loadParts(offset + start, width),
                            llvm::map_to_vector(llvm::seq(width), source));
    }
    return {picked};
  }
  SmallVector<SmallVector<Value>> scalars(element.getNumParts());
  for (int64_t lane : llvm::seq(lanes.getWidth())) {
    Vals parts = loadContiguous(getLaneOffset(offset, lanes, stride, lane), 1);
    for (auto [list, part] : llvm::zip_equal(scalars, parts))
      list.push_back(part);
  }
  auto type = VectorType::get(lanes.getWidth(), getMemoryType(element));
  return llvm::map_to_vector<4>(scalars, [&](ValueRange list) {
    return e.emit<vector::FromElementsOp>(type, list);
  });
}

Vals Buffer::load(Term offset, Lanes lanes, Term stride) const {
  Emitter &e = getEmitter();
  Val start = e.index(offset), step = e.index(stride);
  if (step.is(0) && lanes.getWidth() > 1)
    return splatParts(load(start), lanes.getWidth());
  Vals parts = lanes.getWidth() == 1 || step.is(1)
                   ? loadContiguous(start, lanes)
                   : loadStrided(start, lanes, step);
  for (Val &part : parts)
    part = widen(part);
  return parts;
}

Vals Buffer::gather(Val offset, Val steps, Val mask) const {
  Emitter &e = getEmitter();
  int64_t width = steps.getWidth(), numParts = element.getNumParts();
  auto type = VectorType::get(width, getMemoryType(element));
  Val lanes = (mask.isNull() ? e.boolean(true) : mask).splat(width);
  Val distances = steps * numParts, zero = e.constant(type, 0);
  return llvm::map_to_vector<4>(llvm::seq(numParts), [&](int64_t part) {
    Value start = offset * numParts + part;
    return widen(e.wrap(vector::GatherOp::create(e, type, memory, start,
                                                 distances, lanes, zero)));
  });
}

//===----------------------------------------------------------------------===//
// Stores
//===----------------------------------------------------------------------===//

void Buffer::storeParts(Val parts, Val position) const {
  Emitter &e = getEmitter();
  if (!parts.isVector()) {
    memref::StoreOp::create(e, parts, memory, position.getValue());
    return;
  }
  auto store = vector::StoreOp::create(e, parts, memory, position.getValue());
  if (vectorsAreAligned)
    store.setAlignment(parts.getWidth() * getByteWidth(parts.getElementType()));
  if (streamingAlignment) {
    store.setAlignment(*streamingAlignment);
    store.setNontemporal(true);
  }
}

/// Stores a piece for each bit of `count`, which is less than the width.
void Buffer::storeFirstParts(Val parts, Val position, Val count) const {
  Emitter &e = getEmitter();
  for (int64_t piece = parts.getWidth() / 2; piece >= element.getNumParts();
       piece /= 2) {
    Val low = sliceLanes(parts, 0, piece),
        high = sliceLanes(parts, piece, piece);
    parts = e.choose((count & piece) != 0,
                     [&]() -> Vals {
                       storeParts(low, position);
                       return {high};
                     },
                     [&]() -> Vals { return {low}; })[0];
    position = position + (count & piece);
  }
}

static Val interleave(ArrayRef<Val> parts) {
  if (parts.size() == 1)
    return parts.front();
  Emitter &e = parts.front().getEmitter();
  if (parts.front().isVector())
    return e.emit<vector::InterleaveOp>(parts[0], parts[1]);
  return e.emit<vector::FromElementsOp>(VectorType::get(2, parts[0].getType()),
                                        toValues(parts));
}

void Buffer::store(ArrayRef<Val> parts, Term offset, Lanes lanes,
                   Term stride) const {
  Emitter &e = getEmitter();
  int64_t width = lanes.getWidth(), numParts = element.getNumParts();
  Val start = e.index(offset), step = e.index(stride);
  Vals stored = llvm::map_to_vector<4>(parts, [&](Val part) {
    return part.to(element.getStorageType())
        .bitcast(getMemoryType(element))
        .splat(width);
  });

  Buffer unaligned(element, memory);
  if (width > 1 && !step.is(1)) {
    // Backwards, so that the last lane in use overwrites its stand-ins.
    for (int64_t lane : llvm::reverse(llvm::seq(width))) {
      Vals scalars = llvm::map_to_vector<4>(
          stored, [&](Val part) { return part.lane(lane); });
      unaligned.storeParts(interleave(scalars),
                           getLaneOffset(start, lanes, step, lane) * numParts);
    }
    return;
  }
  Val all = interleave(stored), position = start * numParts;
  Val count = lanes.getCount(e);
  bool isOnePiece = llvm::isPowerOf2_64(count.getConstant().value_or(0));
  if (e.masksStores() && !isOnePiece) {
    Val mask = firstLanes(count * numParts, width * numParts);
    vector::MaskedStoreOp::create(e, memory, position.getValue(), mask, all);
    return;
  }
  e.when(
      count == width, [&] { storeParts(all, position); },
      [&] { unaligned.storeFirstParts(all, position, count * numParts); });
}

void Buffer::set(Term offset, Term value, Lanes lanes) const {
  const Val *given = value.getIfVal();
  store(given ? *given : getEmitter().constant(element.getComputeType(), value),
        offset, lanes);
}
