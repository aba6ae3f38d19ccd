// Preloaded, it makes oneDNN fail in the way that FAILURE names.

#include <cstdlib>
#include <cstring>
#include <stdexcept>

extern "C" int dnnl_primitive_execute() { // NOLINT(readability-*)
  const char *failure = std::getenv("FAILURE");
  if (std::strcmp(failure, "exception") == 0)
    throw std::length_error("too long");
  constexpr int kOutOfMemory = 1;
  return kOutOfMemory;
}
