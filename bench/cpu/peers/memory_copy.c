//===- memory_copy.c - memcpy on all threads ------------------------------===//

#include <omp.h>
#include <string.h>

void copy(char *to, const char *from, size_t bytes) {
#pragma omp parallel
  {
    size_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
    size_t begin = bytes * thread / threads;
    size_t end = bytes * (thread + 1) / threads;
    memcpy(to + begin, from + begin, end - begin);
  }
}
