//===- compare.cpp - The onednn target against the bare primitive ---------===//
//
// The primitive is made once, bound to its memory once, and runs on all of
// OpenMP's threads. tk's time is that of a whole call through the C interface.
//
//===----------------------------------------------------------------------===//

#include "tk/CInterface.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <dnnl.hpp>
#include <random>
#include <string>
#include <thread>

extern "C" const TkLibrary *tk_library();

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using dnnl::memory;

/// The shortest time of a call, in microseconds.
template <typename Call>
static double measure(Call call) {
  // The other side's threads spin for a while before they sleep.
  std::this_thread::sleep_for(10ms);
  double best = INFINITY;
  for (auto end = Clock::now() + 30ms; Clock::now() < end;) {
    auto start = Clock::now();
    call();
    best = std::min<double>(best, (Clock::now() - start) / 1.0us);
  }
  return best;
}

static dnnl::primitive makeSoftmax(const memory &x, bool log) {
  auto inference = dnnl::prop_kind::forward_inference;
  auto algorithm =
      log ? dnnl::algorithm::softmax_log : dnnl::algorithm::softmax_accurate;
#if DNNL_VERSION_MAJOR >= 3
  return dnnl::softmax_forward(
      {x.get_engine(), inference, algorithm, x.get_desc(), x.get_desc(), 1});
#else
  return dnnl::softmax_v2_forward(
      {{inference, algorithm, x.get_desc(), x.get_desc(), 1}, x.get_engine()});
#endif
}

static void compare(const TkFunction &function, memory::dims shape) {
  dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  memory::desc layout(shape, memory::data_type::f32, memory::format_tag::abc);
  memory x(layout, engine), y(layout, engine);
  auto *input = static_cast<float *>(x.get_data_handle());
  auto *output = static_cast<float *>(y.get_data_handle());
  size_t size = layout.get_size() / sizeof(float);
  std::minstd_rand random(size);
  std::uniform_real_distribution<float> logits(-8, 8);
  std::generate_n(input, size, [&] { return logits(random); });

  dnnl::primitive primitive =
      makeSoftmax(x, function.name == std::string("log_softmax"));
  std::unordered_map<int, memory> arguments = {{DNNL_ARG_SRC, x},
                                               {DNNL_ARG_DST, y}};
  auto runDirect = [&] {
    primitive.execute(stream, arguments);
    stream.wait();
  };

  DLTensor in = {input, {kDLCPU, 0}, 3, {kDLFloat, 32, 1}, shape.data(), {}, 0};
  DLTensor out = in;
  out.data = output;
  auto runTk = [&] {
    const DLTensor *ins[] = {&in}, *outs[] = {&out};
    TkError error;
    if (tk_library()->api->call(&function, ins, outs, nullptr, nullptr, &error))
      throw std::runtime_error(error.message);
  };

  runDirect();
  std::vector<float> expected(output, output + size);
  std::fill_n(output, size, NAN);
  runTk();
  for (size_t i = 0; i < size; ++i)
    if (!(std::abs(output[i] / expected[i] - 1) < 1e-3 ||
          std::abs(output[i] - expected[i]) < 1e-6))
      throw std::runtime_error("tk and oneDNN disagree");

  double direct = INFINITY, tk = INFINITY;
  for (int round = 0; round < 5; ++round) {
    direct = std::min(direct, measure(runDirect));
    tk = std::min(tk, measure(runTk));
  }
  std::printf("| %s | %ld x %ld x %ld | %.1f | %.1f | %.2f |\n", function.name,
              shape[0], shape[1], shape[2], direct, tk, tk / direct);
}

int main() {
  const dnnl::version_t *version = dnnl::version();
  std::printf("| op | shape | oneDNN %d.%d, us | tk, us | ratio |\n"
              "|---|---|--:|--:|--:|\n",
              version->major, version->minor);
  const memory::dims shapes[] = {
      {32, 128, 1},   {65536, 10, 1}, {8192, 128, 1}, {4096, 1024, 1},
      {1, 128000, 1}, {64, 32000, 1}, {2, 21, 8192},  {1, 512, 512}};
  const TkLibrary *library = tk_library();
  for (uint32_t i = 0; i < library->num_functions; ++i)
    for (const memory::dims &shape : shapes)
      compare(library->functions[i], shape);
}
