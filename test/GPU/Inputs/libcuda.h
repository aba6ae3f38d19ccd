// What tests set and read in the stand-in for NVIDIA's driver.

#ifndef TK_TEST_LIBCUDA_H
#define TK_TEST_LIBCUDA_H

#include <stdint.h>

enum { kCreatedStream = 0xC0 };

typedef struct StandIn {
  /// The call that brings `countdown` to 0 returns `failure`.
  int countdown, failure;
  int hasPools, isCaptureBlocking;
  int contexts, allocations;
  /// The device of the last launch.
  int lastDevice;
  /// The stream that is being captured, in the global mode, and one that no
  /// longer exists.
  uintptr_t captured, destroyed;
  /// Each is a name, and "@" and the stream unless that is the default one.
  char calls[1 << 16];
} StandIn;

extern StandIn standIn;

/// Adds to the calls.
void note(const char *name, uintptr_t stream);

#endif // TK_TEST_LIBCUDA_H
