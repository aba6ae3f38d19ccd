//===- Processor.c - The processor's features and floating-point mode -----===//

#include "Runtime.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <xmmintrin.h>

#define TK_AARCH64_FEATURE(...)

enum {
  Leaf1C,
  Leaf7B,
  Leaf7C,
  Leaf7D,
  Leaf7Sub1A,
  Leaf7Sub1D,
  Avx10Version,
  ExtendedC,
  kNumReports
};

static void readReports(uint64_t reports[]) {
  unsigned a, b, c, d;
  if (__get_cpuid(1, &a, &b, &c, &d))
    reports[Leaf1C] = c;
  if (__get_cpuid_count(7, 0, &a, &b, &c, &d)) {
    reports[Leaf7B] = b;
    reports[Leaf7C] = c;
    reports[Leaf7D] = d;
  }
  if (__get_cpuid_count(7, 1, &a, &b, &c, &d)) {
    reports[Leaf7Sub1A] = a;
    reports[Leaf7Sub1D] = d;
  }
  // One bit for each version up to the processor's.
  if (__get_cpuid_count(0x24, 0, &a, &b, &c, &d))
    reports[Avx10Version] = (UINT64_C(2) << (b & 31)) - 1;
  if (__get_cpuid(0x80000001, &a, &b, &c, &d))
    reports[ExtendedC] = c;

  // Wide registers are usable only if the operating system saves them.
  enum { kAvxState = 0x06, kAvx512State = 0xe6 };
  unsigned saved = 0;
  if (reports[Leaf1C] & bit_OSXSAVE)
    __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if ((saved & kAvxState) != kAvxState)
    reports[Leaf1C] &= ~(uint64_t)bit_AVX;
  if ((saved & kAvx512State) != kAvx512State)
    reports[Leaf7B] &= ~(uint64_t)bit_AVX512F;
}

uint64_t tkrt_enter_code(void) {
  unsigned hostMode = _mm_getcsr();
  if ((hostMode & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK)
    _mm_setcsr(_MM_MASK_MASK);
  return hostMode;
}

void tkrt_leave_code(uint64_t hostMode) {
  _mm_sfence();
  if ((hostMode & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK)
    _mm_setcsr(hostMode);
}

#else
#include <sys/auxv.h>

#define TK_X86_FEATURE(...)

enum { HwCap, HwCap2, kNumReports };

static void readReports(uint64_t reports[]) {
  reports[HwCap] = getauxval(AT_HWCAP);
  reports[HwCap2] = getauxval(AT_HWCAP2);
}

uint64_t tkrt_enter_code(void) {
  uint64_t hostMode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(hostMode));
  if (hostMode)
    __asm__ volatile("msr fpcr, xzr");
  return hostMode;
}

void tkrt_leave_code(uint64_t hostMode) {
  if (hostMode)
    __asm__ volatile("msr fpcr, %0" : : "r"(hostMode));
}
#endif

static const struct {
  enum TkFeature id;
  const char *name;
  int report, bit;
} features[] = {
#define TK_FEATURE(ID, NAME, REPORT, BIT) {TkFeature##ID, NAME, REPORT, BIT},
#include "tk/Features.def"
};
enum { kNumFeatures = sizeof features / sizeof *features };

static uint64_t available;

static void findAvailable(void) {
  uint64_t reports[kNumReports] = {0};
  readReports(reports);
  for (size_t i = 0; i < kNumFeatures; ++i)
    available |= (reports[features[i].report] >> features[i].bit & 1)
                 << features[i].id;
}

TkStatus tkrt_check_processor(const TkLibrary *library, TkError *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, findAvailable);
  uint64_t missing = library->features & ~available;
  if (!missing)
    return TK_OK;

  tkrt_report(error, TK_UNAVAILABLE,
              "the program was compiled for %s, but this processor lacks",
              library->chip);
  for (size_t i = 0; error && i < kNumFeatures; ++i)
    if (missing >> features[i].id & 1)
      tkrt_append(error, " %s", features[i].name);
  return TK_UNAVAILABLE;
}
