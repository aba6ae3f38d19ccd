//===- SharedMemory.cpp - A block's arrays, and where they lie ------------===//
//
// A region cannot find its launch while it is being built, so an array starts
// as a `memref.alloca`, which `declareSharedMemory` then replaces.
//
//===----------------------------------------------------------------------===//

#include "Device.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;
using namespace mlir::tk;
using namespace mlir::tk::device;

static MemRefType getSharedType(int64_t size, Type elementType) {
  auto space = gpu::AddressSpaceAttr::get(elementType.getContext(),
                                          gpu::AddressSpace::Workgroup);
  return MemRefType::get(size, elementType, MemRefLayoutAttrInterface(), space);
}

//===----------------------------------------------------------------------===//
// Placing arrays
//===----------------------------------------------------------------------===//

static SmallVector<memref::AllocaOp> findArrays(gpu::LaunchOp launch) {
  SmallVector<memref::AllocaOp> arrays;
  auto isFromHost = [&](Value size) {
    Operation *parent = size.getParentBlock()->getParentOp();
    return !parent || !launch->isAncestor(parent);
  };
  launch.walk([&](memref::AllocaOp array) {
    if (gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(array.getType()) &&
        llvm::all_of(array.getDynamicSizes(), isFromHost))
      arrays.push_back(array);
  });
  return arrays;
}

static int64_t getElementBytes(memref::AllocaOp array) {
  return DataLayout().getTypeSize(array.getType().getElementType());
}

/// What those of `arrays` take that have a static shape.
static int64_t countStaticBytes(ArrayRef<memref::AllocaOp> arrays) {
  int64_t bytes = 0;
  for (memref::AllocaOp array : arrays)
    if (array.getType().hasStaticShape())
      bytes += llvm::alignTo(array.getType().getNumElements() *
                                 getElementBytes(array),
                             kChunkBytes);
  return bytes;
}

static bool hasStaticShape(memref::AllocaOp array) {
  return array.getType().hasStaticShape();
}

static void replace(memref::AllocaOp array, Value memory) {
  array.replaceAllUsesWith(memory);
  array.erase();
}

static void placeDynamically(gpu::LaunchOp launch,
                             ArrayRef<memref::AllocaOp> arrays) {
  Emitter host(launch);
  Val bytes = host.index(0);
  for (memref::AllocaOp array : arrays) {
    Emitter kernel(array);
    Value all = gpu::DynamicSharedMemoryOp::create(
        kernel, getSharedType(ShapedType::kDynamic, kernel.getI8Type()));
    Value view = memref::ViewOp::create(kernel, array.getType(), all, bytes,
                                        array.getDynamicSizes());
    Val size = host.index(getElementBytes(array));
    for (OpFoldResult dim : array.getMixedSizes())
      size = size * host.materialize(dim);
    bytes = bytes + roundUp(size, kChunkBytes);
    replace(array, view);
  }
  // A size that does not fit must stay one that the driver refuses.
  launch.getDynamicSharedMemorySizeMutable().assign(
      min(bytes, std::numeric_limits<int32_t>::max()).to(host.getI32Type()));
}

/// Gives the one array whose size comes from the host all the static memory
/// that the others leave.
static void giveTheRest(MutableArrayRef<memref::AllocaOp> arrays) {
  memref::AllocaOp &array = *llvm::find_if_not(arrays, hasStaticShape);
  int64_t bytes = kMaxStaticSharedBytes - countStaticBytes(arrays);
  Emitter e(array);
  auto rest = memref::AllocaOp::create(
      e, getSharedType(bytes / getElementBytes(array),
                       array.getType().getElementType()));
  replace(array, memref::CastOp::create(e, array.getType(), rest));
  array = rest;
}

void device::declareSharedMemory(gpu::LaunchOp launch,
                                 function_ref<int64_t()> getLimit) {
  SmallVector<memref::AllocaOp> arrays = findArrays(launch);
  if (llvm::count_if(arrays, std::not_fn(hasStaticShape)) == 1 && getLimit &&
      getLimit() <= kMaxStaticSharedBytes)
    giveTheRest(arrays);
  bool fits = llvm::all_of(arrays, hasStaticShape) &&
              countStaticBytes(arrays) <= kMaxStaticSharedBytes;
  if (!fits && !launch.getDynamicSharedMemorySize())
    return placeDynamically(launch, arrays);
  for (memref::AllocaOp array : arrays)
    if (hasStaticShape(array))
      replace(array,
              launch.addWorkgroupAttribution(array.getType(), array.getLoc()));
}

//===----------------------------------------------------------------------===//
// Accesses
//===----------------------------------------------------------------------===//

static Type getPointerType(Emitter &e, NVVM::NVVMMemorySpace space) {
  return LLVM::LLVMPointerType::get(e.getContext(), llvm::to_underlying(space));
}

static Value getStart(Emitter &e, Value memory) {
  Val address = e.emit<memref::ExtractAlignedPointerAsIndexOp>(memory);
  return LLVM::IntToPtrOp::create(
      e, getPointerType(e, NVVM::NVVMMemorySpace::Shared),
      address.to(e.getI64Type()).getValue());
}

static Value getStartInBlock(Val rank, Value memory) {
  Emitter &e = rank.getEmitter();
  return NVVM::MapaOp::create(
      e, getPointerType(e, NVVM::NVVMMemorySpace::SharedCluster),
      getStart(e, memory), rank.to(e.getI32Type()));
}

static Value getAddress(Value start, Type elementType, Val position) {
  Emitter &e = position.getEmitter();
  Value bytes = (position * getByteWidth(elementType)).to(e.getI32Type());
  return LLVM::GEPOp::create(e, start.getType(), e.getI8Type(), start, bytes);
}

Shared::Shared(int64_t numSlots, ArrayRef<Val> like)
    : numSlots(numSlots), numWords(toWords(like).size()), like(like) {
  Emitter &e = like.front().getEmitter();
  memory = memref::AllocaOp::create(
      e, getSharedType(numSlots * numWords, e.getI32Type()));
}

Vals Shared::load(Val slot) const {
  Emitter &e = slot.getEmitter();
  Vals words;
  for (int64_t word : llvm::seq(numWords))
    words.push_back(e.wrap(
        memref::LoadOp::create(e, memory, getPosition(slot, word).getValue())));
  return fromWords(words, like);
}

void Shared::store(Val slot, ArrayRef<Val> values) const {
  for (auto [word, bits] : llvm::enumerate(toWords(values)))
    memref::StoreOp::create(slot.getEmitter(), bits, memory,
                            getPosition(slot, word).getValue());
}

void Shared::storeTo(Val rank, Val slot, ArrayRef<Val> values) const {
  Value start = getStartInBlock(rank, memory);
  for (auto [word, bits] : llvm::enumerate(toWords(values)))
    LLVM::StoreOp::create(
        slot.getEmitter(), bits,
        getAddress(start, bits.getType(), getPosition(slot, word)));
}

/// An attribution has no alignment but that of its elements.
static Type getChunkType(Emitter &e) {
  return VectorType::get(kChunkBytes / sizeof(int32_t), e.getI32Type());
}

// Like the cast in `Buffer::underlying`, this one vanishes on the way to LLVM.
Buffer device::makeSharedBuffer(Emitter &e, Type elementType, int64_t count) {
  int64_t bytes = count * ElementType(elementType).getBytes();
  Value chunks = memref::AllocaOp::create(
      e, getSharedType(llvm::divideCeil(bytes, kChunkBytes), getChunkType(e)));
  auto elements = UnrealizedConversionCastOp::create(
      e, getSharedType(count, elementType), chunks);
  return Buffer::underlying(elements.getResult(0), e.index(count));
}

SharedArray::SharedArray(Type elementType, Val count)
    : elementType(elementType) {
  Emitter &e = count.getEmitter();
  auto countChunks = [&] {
    OpBuilder::InsertionGuard guard(e);
    e.setInsertionPointAfterValue(count);
    return ceilDiv(count * getByteWidth(elementType), kChunkBytes);
  };
  Val chunks = countChunks();
  Type chunk = getChunkType(e);
  std::optional<int64_t> size = chunks.getConstant();
  Value memory = size ? memref::AllocaOp::create(e, getSharedType(*size, chunk))
                      : memref::AllocaOp::create(
                            e, getSharedType(ShapedType::kDynamic, chunk),
                            ValueRange(chunks.getValue()));
  start = getStart(e, memory);
}

/// The LLVM dialect has no index.
static Type getStoredType(Type type) {
  return type.isIndex() ? IntegerType::get(type.getContext(), 64) : type;
}

Val SharedArray::load(Val position, int64_t width) const {
  Emitter &e = position.getEmitter();
  Value loaded =
      LLVM::LoadOp::create(e, getLaneType(getStoredType(elementType), width),
                           getAddress(start, elementType, position),
                           width * getByteWidth(elementType));
  return e.wrap(loaded).to(elementType);
}

void SharedArray::store(Val position, Val value) const {
  assert(value.getElementType() == elementType && "expected these elements");
  Value address = getAddress(start, elementType, position);
  LLVM::StoreOp::create(position.getEmitter(),
                        value.to(getStoredType(elementType)), address,
                        value.getWidth() * getByteWidth(elementType));
}

void SharedArray::increment(Val position) const {
  Emitter &e = position.getEmitter();
  Value address = getAddress(start, elementType, position);
  Value one = e.constant(getStoredType(elementType), 1);
  LLVM::AtomicRMWOp::create(e, LLVM::AtomicBinOp::add, address, one,
                            LLVM::AtomicOrdering::monotonic, "block");
}
