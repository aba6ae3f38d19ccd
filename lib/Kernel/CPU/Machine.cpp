//===- Machine.cpp - Work, divided into vectors and tasks -----------------===//

#include "Machine.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "tk/Dialect/Tk/IR/SupportOps.h"

using namespace mlir;
using namespace mlir::tk;

int64_t Machine::getWidth(ElementType element) const {
  // More lanes of small integers would only make tails and shuffles longer.
  constexpr int64_t kMaxWidth = 16;
  return std::min(kMaxWidth,
                  getVectorBytes() / getByteWidth(element.getComputeType()));
}

int64_t Machine::getNarrowWidth(ElementType element) const {
  return std::min(getWidth(element),
                  kCacheLineBytes / 2 / getByteWidth(element.getComputeType()));
}

Val tk::isSlowToRead(Val count, int64_t bytes) {
  const CpuModel &cpu = getCpu(count);
  return (count >= cpu.privateCacheBytes / bytes) & cpu.hasSlowSharedCache;
}

/// The x86 intrinsic that permutes `width` lanes of `bits`, if there is one.
static StringRef getPermutation(const Processor &processor, int64_t width,
                                int64_t bits) {
  if (processor.hasAVX2 && width * bits == 256 && bits == 32)
    return "llvm.x86.avx2.permd";
  if (processor.vectorBits == 512 && width * bits == 512)
    return bits == 32 ? "llvm.x86.avx512.permvar.si.512"
                      : "llvm.x86.avx512.permvar.di.512";
  return {};
}

Val Machine::permute(Val vector, Val lanes) const {
  Emitter &e = vector.getEmitter();
  DenseIntElementsAttr known;
  if (matchPattern(lanes.getValue(), m_Constant(&known)))
    return shuffleLanes(vector, vector,
                        SmallVector<int64_t>(known.getValues<int32_t>()));

  // LLVM has no portable form of this, and misses the instruction in a loop.
  Type type = vector.getElementType();
  int64_t bits = 8 * getByteWidth(type), laneBits = std::max<int64_t>(bits, 32);
  StringRef intrinsic = getPermutation(processor, vector.getWidth(), laneBits);
  if (callsIntrinsics && !intrinsic.empty()) {
    Type integer = type.isIndex() ? type : e.getIntegerType(bits);
    Type lane = e.getIntegerType(laneBits);
    Vals operands = {vector.bitcast(integer).to(lane), lanes.to(lane)};
    auto call = LLVM::CallIntrinsicOp::create(e, operands[0].getType(),
                                              e.getStringAttr(intrinsic),
                                              toValues(operands));
    return e.wrap(call.getResult(0)).to(integer).bitcast(type);
  }
  SmallVector<Value> picked;
  for (int64_t lane : llvm::seq(vector.getWidth())) {
    Value source = lanes.lane(lane).to(e.getIndexType());
    picked.push_back(e.emit<vector::ExtractOp>(vector, OpFoldResult(source)));
  }
  return e.emit<vector::FromElementsOp>(vector.getType(), picked);
}

int64_t tk::fitWidth(int64_t width, Val size) {
  return llvm::bit_ceil<uint64_t>(
      std::min(size.getConstant().value_or(width), width));
}

void tk::forEachVector(Emitter &e, Term begin, Term end, int64_t width,
                       function_ref<void(Val, Lanes)> body) {
  forEachVector(e, begin, end, width, {},
                [&](Val i, Lanes lanes, const Vals &) {
                  body(i, lanes);
                  return Vals();
                });
}

Vals tk::forEachVector(Emitter &e, Term begin, Term end, int64_t width,
                       const Vals &initial,
                       function_ref<Vals(Val, Lanes, const Vals &)> body) {
  Val rest = (e.index(end) - begin) % width, tail = end - rest;
  Vals state =
      e.loop(begin, tail, width, initial,
             [&](Val i, const Vals &before) { return body(i, width, before); });
  return e.choose(
      rest != 0, [&] { return body(tail, Lanes(width, rest), state); },
      [&] { return state; });
}

void tk::forEachUnrolled(Emitter &e, Term begin, Term end, int64_t unroll,
                         function_ref<void(Val)> prefetch,
                         function_ref<void(Val)> body) {
  Val rest = begin + roundDown(e.index(end) - begin, unroll);
  e.loop(begin, rest, unroll, [&](Val first) {
    if (prefetch)
      prefetch(first);
    for (int64_t step : llvm::seq(unroll))
      body(first + step);
  });
  e.loop(rest, end, 1, body);
}

/// `most` pieces, for a size that takes at least `fewest`.
static Pieces cover(Val size, int64_t width, int64_t fewest, int64_t most) {
  Emitter &e = size.getEmitter();
  if (most == 1)
    return {{e.index(0), Lanes(width, size)}};
  return llvm::map_to_vector(llvm::seq(most), [&](int64_t i) {
    Val column = e.index(i * width);
    return Piece{i + 1 < fewest ? column : min(column, size - width), width};
  });
}

void Machine::withPieces(Val size, ElementType element, int64_t maxVectors,
                         function_ref<void(const Pieces &)> body) const {
  Emitter &e = size.getEmitter();
  int64_t width = getWidth(element), narrow = getNarrowWidth(element);
  auto coverInWholeWidth = [&] {
    if (std::optional<int64_t> count = ceilDiv(size, width).getConstant())
      return body(cover(size, width, *count, *count));
    for (int64_t done = 0, most = 0; done < maxVectors; done = most) {
      most = done + std::max<int64_t>(llvm::bit_floor<uint64_t>(done) / 2, 1);
      e.when((size > done * width) & (size <= most * width),
             [&] { body(cover(size, width, done + 1, most)); });
    }
  };
  e.when((size <= narrow) & (narrow < width),
         [&] { body(cover(size, narrow, 1, 1)); }, coverInWholeWidth);
}

void tk::withSizeKnown(Val size, int64_t low, int64_t high,
                       function_ref<void(Val)> body) {
  Emitter &e = size.getEmitter();
  if (low > high)
    return body(size);
  e.when(
      size == low, [&] { body(e.index(low)); },
      [&] { withSizeKnown(size, low + 1, high, body); });
}

void tk::forEachRange(Emitter &e, Term begin, Term end, Term size,
                      function_ref<void(Val, Val)> body) {
  forEachRange(e, begin, end, size, {}, [&](Val from, Val to, const Vals &) {
    body(from, to);
    return Vals();
  });
}

Vals tk::forEachRange(Emitter &e, Term begin, Term end, Term size,
                      const Vals &initial,
                      function_ref<Vals(Val, Val, const Vals &)> body) {
  return e.loop(begin, end, size, initial, [&](Val from, const Vals &state) {
    return body(from, min(from + size, end), state);
  });
}

void tk::parallelRanges(Emitter &e, Term count, Term workPerItem,
                        function_ref<void(Val, Val)> body, int64_t multiple) {
  Val total = e.index(count);
  if (total.is(0))
    return;
  Val size = roundUp(ceilDiv(e.getCpu().taskWork, max(e.index(workPerItem), 1)),
                     multiple);
  e.parallel(ceilDiv(total, size), [&](Val task) {
    body(task * size, min((task + 1) * size, total));
  });
}

std::pair<Val, Val> tk::getEvenShare(Val total, Val share, Val numShares,
                                     int64_t multiple) {
  Val size = roundUp(ceilDiv(total, numShares), multiple);
  return {share * size, min((share + 1) * size, total)};
}

Val tk::countThreadsFor(Val work) {
  Emitter &e = work.getEmitter();
  Val useful = max(work / e.getCpu().taskWork, 1);
  return useful.is(1) ? useful
                      : min(useful, e.emit<ConcurrencyOp>(e.getIndexType()));
}

bool tk::holdsMath(Operation *op) {
  return op
      ->walk([](Operation *nested) {
        return isa_and_present<math::MathDialect>(nested->getDialect())
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

Val tk::likely(Val condition) {
  Emitter &e = condition.getEmitter();
  return condition.getConstant()
             ? condition
             : e.emit<LLVM::ExpectOp>(condition, e.boolean(true));
}

Vals tk::sliceParts(const Vals &parts, int64_t begin, int64_t width) {
  return llvm::map_to_vector<4>(
      parts, [&](Val part) { return sliceLanes(part, begin, width); });
}

Vals tk::concatLanes(Vals low, const Vals &high) {
  auto all = llvm::to_vector(llvm::seq(2 * low[0].getWidth()));
  for (auto [part, rest] : llvm::zip_equal(low, high))
    part = shuffleLanes(part, rest, all);
  return low;
}

Vals tk::narrowLanes(Vals state, int64_t width,
                     function_ref<Vals(const Vals &, const Vals &)> combine) {
  for (int64_t half = state[0].getWidth() / 2; half >= width; half /= 2) {
    Vals low = sliceParts(state, 0, half);
    state = combine(low, sliceParts(state, half, half));
  }
  return state;
}

Val tk::reduceLanes(Val vector, function_ref<Val(Val, Val)> combine) {
  return narrowLanes({vector}, 1, [&](const Vals &a, const Vals &b) -> Vals {
    return {combine(a[0], b[0])};
  })[0];
}

Val tk::getLaneBits(Val conditions) {
  Emitter &e = conditions.getEmitter();
  if (!conditions.isVector())
    return conditions.to(e.getIndexType());
  Type bits = VectorType::get(1, e.getIntegerType(conditions.getWidth()));
  return e.emit<vector::BitCastOp>(bits, conditions)
             .lane(0)
             .to(e.getIndexType()) &
         llvm::maxUIntN(conditions.getWidth());
}

Val tk::splitIntoBytes(Val integer) {
  Emitter &e = integer.getEmitter();
  Val whole = e.emit<vector::BroadcastOp>(VectorType::get(1, integer.getType()),
                                          integer.getValue());
  return e.emit<vector::BitCastOp>(
      VectorType::get(getByteWidth(integer.getType()), e.getI8Type()), whole);
}

// Each round exchanges one bit of the row number with one of the lane number.
// Within 128 bits the rounds interleave, and beyond that they move whole
// blocks: every processor has single instructions for both.
Vals tk::transposeLanes(ArrayRef<Val> rows) {
  Vals result(rows);
  int64_t width = rows[0].getWidth(), numRows = result.size();
  int64_t block =
      std::min(numRows, 16 / getByteWidth(rows[0].getElementType()));
  auto round = [&](int64_t bit, function_ref<int64_t(int64_t, bool)> source) {
    for (int64_t row : llvm::seq(numRows)) {
      if (row & bit)
        continue;
      Val a = result[row], b = result[row | bit];
      for (bool isHigh : {false, true})
        result[isHigh ? row | bit : row] = shuffleLanes(
            a, b, llvm::map_to_vector(llvm::seq(width), [&](int64_t i) {
              return source(i, isHigh);
            }));
    }
  };
  for (int64_t bit = block / 2; bit >= 1; bit /= 2)
    round(bit, [&](int64_t lane, bool isHigh) {
      return (lane % 2) * width + lane / block * block + lane % block / 2 +
             (isHigh ? block / 2 : 0);
    });
  for (int64_t bit = block; bit < numRows; bit *= 2)
    round(bit, [&](int64_t lane, bool isHigh) {
      return (lane & bit ? width : 0) + (lane & ~bit) + (isHigh ? bit : 0);
    });
  return result;
}
