//===- OneDNN.cpp - oneDNN's primitives behind a C interface --------------===//

#include "PrimitiveCache.h"
#include "tk/OneDNNABI.h"

#include <cstdio>
#include <dnnl_debug.h>
#include <optional>
#include <pthread.h>

#define TK_ONEDNN_VERSION (DNNL_VERSION_MAJOR * 100 + DNNL_VERSION_MINOR)

// Weak and not linked, so that they bind to whichever OpenMP runtime oneDNN
// brings, if it brings one.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" [[gnu::weak]] int omp_get_max_threads();
extern "C" [[gnu::weak]] void omp_set_num_threads(int);
// NOLINTEND(readability-identifier-naming)

using namespace tk::onednn;
using dnnl::memory;

static constexpr auto kF32 = memory::data_type::f32;

//===----------------------------------------------------------------------===//
// Running a primitive
//===----------------------------------------------------------------------===//

namespace {
struct State {
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  PrimitiveCache cache;
};

/// Tiles are already spread over the call's pool. A team of OpenMP threads
/// would only compete with that for the cores.
class WithoutOpenMP {
public:
  WithoutOpenMP() {
    if (hostThreads > 1)
      omp_set_num_threads(1);
  }
  ~WithoutOpenMP() {
    if (hostThreads > 1)
      omp_set_num_threads(hostThreads);
  }

private:
  int hostThreads = omp_get_max_threads ? omp_get_max_threads() : 1;
};
} // namespace

/// Never destroyed: other threads may still be running at exit.
static State &getState() {
  static auto *state = new State;
  return *state;
}

/// A child inherits oneDNN's locks and OpenMP's team, but not their threads.
static bool isForked = false;
[[gnu::constructor]] static void prepareForFork() {
  pthread_atfork(nullptr, nullptr, [] { isForked = true; });
}

static const TkReport *fail(dnnl_status_t status, const char *message) {
  static thread_local TkReport failure;
  failure.status =
      status == dnnl_out_of_memory ? TK_OUT_OF_MEMORY : TK_UNAVAILABLE;
  std::snprintf(failure.error.message, sizeof failure.error.message,
                "oneDNN: %s (%s)", message, dnnl_status2str(status));
  return &failure;
}

static memory wrap(const memory::desc &layout, const void *data) {
  return {layout, getState().engine, const_cast<void *>(data)};
}

using Arguments = std::unordered_map<int, memory>;

namespace {
/// A primitive with its arguments, for one thread to run.
struct Job {
  /// The primitive for `key`, which `describe(attributes, engine)` describes
  /// and whose arguments `bind(primitive)` gives.
  template <typename Describe, typename Bind>
  Job(const PrimitiveCache::Key &key, Describe describe, Bind bind)
      : key(key), stream(getState().engine) {
    State &state = getState();
    primitive = state.cache.get(key, [&] {
      dnnl::primitive_attr attributes;
      attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
      // Or an environment variable could lower the precision.
      attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);
      return describe(attributes, state.engine);
    });
    arguments = bind(*primitive);
    if (!primitive->scratchpad.is_zero())
      arguments[DNNL_ARG_SCRATCHPAD] = {primitive->scratchpad, state.engine};
  }

  void run() {
    primitive->code.execute(stream, arguments);
    stream.wait();
  }

  PrimitiveCache::Key key;
  dnnl::stream stream;
  std::shared_ptr<const Primitive> primitive;
  Arguments arguments;
};
} // namespace

/// Calls `useLibrary` on this thread alone, and reports what it throws.
template <typename Use>
static const TkReport *guard(Use useLibrary) noexcept try {
  WithoutOpenMP serial;
  useLibrary();
  return nullptr;
} catch (const dnnl::error &error) {
  return fail(error.status, error.what());
} catch (const std::bad_alloc &error) {
  return fail(dnnl_out_of_memory, error.what());
} catch (const std::exception &error) {
  return fail(dnnl_runtime_error, error.what());
} catch (...) {
  return fail(dnnl_runtime_error, "unknown exception");
}

template <typename Describe, typename Bind>
static const TkReport *run(const PrimitiveCache::Key &key, Describe describe,
                           Bind bind) {
  return guard([&] { Job(key, describe, bind).run(); });
}

//===----------------------------------------------------------------------===//
// What differs between versions
//===----------------------------------------------------------------------===//

static dnnl::primitive_desc
describeSoftmax(const memory::desc &layout, bool log,
                const dnnl::primitive_attr &attributes,
                const dnnl::engine &engine) {
  auto inference = dnnl::prop_kind::forward_inference;
  auto algorithm =
      log ? dnnl::algorithm::softmax_log : dnnl::algorithm::softmax_accurate;
#if TK_ONEDNN_VERSION >= 300
  return dnnl::softmax_forward::primitive_desc(engine, inference, algorithm,
                                               layout, layout, 1, attributes);
#else
  return dnnl::softmax_v2_forward::primitive_desc(
      {inference, algorithm, layout, layout, 1}, attributes, engine);
#endif
}

static dnnl::primitive_desc
describeMatmul(const memory::desc &a, const memory::desc &b,
               const memory::desc &c, const dnnl::primitive_attr &attributes,
               const dnnl::engine &engine) {
#if TK_ONEDNN_VERSION >= 300
  return dnnl::matmul::primitive_desc(engine, a, b, c, attributes);
#else
  return dnnl::matmul::primitive_desc({a, b, c}, attributes, engine);
#endif
}

//===----------------------------------------------------------------------===//
// Primitives on [outer, length, inner]
//===----------------------------------------------------------------------===//

using Shape = std::array<int64_t, 3>;
using Order = memory::format_tag;

static memory::desc getLayout(Shape shape, Order order) {
  return {{shape.begin(), shape.end()}, kF32, order};
}

static auto bindUnary(const float *x, float *y) {
  return [=](const Primitive &primitive) {
    return Arguments{{DNNL_ARG_SRC, wrap(primitive.source, x)},
                     {DNNL_ARG_DST, wrap(primitive.destination, y)}};
  };
}

static const TkReport *softmax(const float *x, float *y, Shape shape,
                               Order order, bool log) {
  PrimitiveCache::Key key = {TkOneDNNSoftmax, shape[0],       shape[1],
                             shape[2],        int64_t(order), log};
  auto describe = [&](dnnl::primitive_attr &attributes,
                      const dnnl::engine &engine) {
    return describeSoftmax(getLayout(shape, order), log, attributes, engine);
  };
  return guard([&] {
    // Making a job takes as long as a small softmax, and tiles repeat.
    static thread_local std::optional<Job> last;
    if (!last || last->key != key)
      last.emplace(key, describe, bindUnary(x, y));
    last->arguments[DNNL_ARG_SRC].set_data_handle(const_cast<float *>(x));
    last->arguments[DNNL_ARG_DST].set_data_handle(y);
    last->run();
  });
}

static const TkReport *reorder(const float *x, Order from, float *y, Order to,
                               Shape shape) {
  constexpr int64_t kReorder = -1;
  return run(
      {kReorder, shape[0], shape[1], shape[2], int64_t(from), int64_t(to)},
      [&](dnnl::primitive_attr &attributes, const dnnl::engine &engine) {
        return dnnl::reorder::primitive_desc(engine, getLayout(shape, from),
                                             engine, getLayout(shape, to),
                                             attributes);
      },
      bindUnary(x, y));
}

//===----------------------------------------------------------------------===//
// The interface
//===----------------------------------------------------------------------===//

/// The repair of softmax is made for the kernels of AVX2 and later. Without
/// fused multiply-add, their exp alone would use up the error bound.
static bool usesAvx2() {
#ifdef __x86_64__
  dnnl::cpu_isa isa = dnnl::get_effective_cpu_isa();
  return isa != dnnl::cpu_isa::sse41 && isa != dnnl::cpu_isa::avx;
#else
  return false;
#endif
}

int64_t tkrt_onednn_offers(int64_t kind) {
  if (isForked)
    return false;
  switch (kind) {
  case TkOneDNNSoftmax:
    return usesAvx2();
  case TkOneDNNSparseMatmul:
    return TK_ONEDNN_VERSION >= 309;
  default:
    return kind == TkOneDNNMatmul;
  }
}

const TkReport *tkrt_onednn_softmax(const float *x, float *y, int64_t outer,
                                    int64_t length, int64_t inner,
                                    int64_t log) {
  Shape shape = {outer, length, inner};
  if (inner == 1 || TK_ONEDNN_VERSION >= 304)
    return softmax(x, y, shape, Order::abc, log);

  // Older versions take a hundred times as long for a column as for a row.
  std::unique_ptr<float[]> rows(
      new (std::nothrow) float[outer * length * inner]);
  if (!rows)
    return fail(dnnl_out_of_memory, "could not allocate a transposed tile");
  const TkReport *failure =
      reorder(x, Order::abc, rows.get(), Order::acb, shape);
  if (!failure)
    failure = softmax(rows.get(), rows.get(), shape, Order::acb, log);
  return failure ? failure
                 : reorder(rows.get(), Order::acb, y, Order::abc, shape);
}

const TkReport *tkrt_onednn_matmul(const float *a, const float *b, float *c,
                                   int64_t m, int64_t n, int64_t k,
                                   int64_t aRowStride, int64_t aColumnStride,
                                   int64_t bRowStride, int64_t bColumnStride,
                                   int64_t cRowStride) {
  return run(
      {TkOneDNNMatmul, m, n, k, aRowStride, aColumnStride, bRowStride,
       bColumnStride, cRowStride},
      [&](dnnl::primitive_attr &attributes, const dnnl::engine &engine) {
        dnnl::post_ops accumulate;
        accumulate.append_sum();
        attributes.set_post_ops(accumulate);
        return describeMatmul({{m, k}, kF32, {aRowStride, aColumnStride}},
                              {{k, n}, kF32, {bRowStride, bColumnStride}},
                              {{m, n}, kF32, {cRowStride, 1}}, attributes,
                              engine);
      },
      [&](const Primitive &matmul) {
        return Arguments{{DNNL_ARG_SRC, wrap(matmul.source, a)},
                         {DNNL_ARG_WEIGHTS, wrap(matmul.weights, b)},
                         {DNNL_ARG_DST, wrap(matmul.destination, c)}};
      });
}

const TkReport *tkrt_onednn_sparse_matmul(const int32_t *offsets,
                                          const int32_t *columns,
                                          const float *values, const float *b,
                                          float *c, int64_t m, int64_t n,
                                          int64_t k, int64_t entries) {
#if TK_ONEDNN_VERSION >= 309
  return run(
      {TkOneDNNSparseMatmul, m, n, k, entries},
      [&](dnnl::primitive_attr &attributes, const dnnl::engine &engine) {
        auto s32 = memory::data_type::s32;
        auto rowMajor = memory::format_tag::ab;
        return describeMatmul(
            memory::desc::csr({m, k}, kF32, entries, s32, s32),
            {{k, n}, kF32, rowMajor}, {{m, n}, kF32, rowMajor}, attributes,
            engine);
      },
      [&](const Primitive &matmul) {
        memory a(matmul.source, getState().engine,
                 {const_cast<float *>(values), const_cast<int32_t *>(columns),
                  const_cast<int32_t *>(offsets)});
        return Arguments{{DNNL_ARG_SRC, a},
                         {DNNL_ARG_WEIGHTS, wrap(matmul.weights, b)},
                         {DNNL_ARG_DST, wrap(matmul.destination, c)}};
      });
#else
  return fail(dnnl_unimplemented, "sparse matmul needs version 3.9");
#endif
}
