//===- Scheduler.c - The threads of a simulated launch --------------------===//
//
// Each thread is a fiber, which runs until a barrier, a shuffle or an atomic
// access. A few blocks are alive at once. The order in which blocks start,
// warps take turns and lanes run follows from the seed.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include "Simulator.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

enum {
  kResidentBlocks = 4,
  /// Not a multiple of a page, so that the stacks use all of the cache.
  kStackBytes = (256 << 10) + 3 * kCacheLine,
  /// A launch hangs if so many atomic accesses go by with nothing written.
  kMaxIdlePolls = 1 << 22,
};

typedef struct Lane {
  TkSimThread registers;
  Fiber fiber;
  /// The shuffle that it waits at, and then its result.
  int32_t site;
  uint32_t members, value, source;
  uint64_t received;
} Lane;

/// Each mask has a bit for a lane.
typedef struct Warp {
  uint32_t alive, ready, shuffling;
  Lane lanes[kWarpSize];
} Warp;

typedef struct ThreadBlock {
  _Alignas(256) char shared[kMaxSharedBytes];
  Warp warps[kMaxBlockThreads / kWarpSize];
  uint32_t alive, waiting;
  int32_t barrier;
  char stacks[kMaxBlockThreads][kStackBytes] __attribute__((aligned(64)));
} ThreadBlock;

static struct {
  const Launch *launch;
  uint32_t threads, warps;
  /// Blocks start in the order first, first + step, ... modulo their number.
  uint64_t blocks, started, next, step;
  uint64_t random;
  ThreadBlock *resident;

  /// What is running.
  ThreadBlock *block;
  Warp *warp;
  Lane *lane;
  Fiber scheduler;
  TkError *fault;
  bool hasFault;

  /// The last atomic access, and what its word held before.
  const uint32_t *polled;
  uint32_t polledValue, idlePolls;
} sim;

/// SplitMix64.
static uint64_t nextRandom(void) {
  uint64_t z = sim.random += 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

static uint32_t laneBit(void) { return 1U << (sim.lane - sim.warp->lanes); }

static void yield(void) { tkrt_sim_switch(&sim.lane->fiber, sim.scheduler); }

/// Ends the launch, from within a thread.
static void fault(const char *problem) {
  const TkSimThread *thread = &sim.lane->registers;
  tkrt_report(sim.fault, TK_DEVICE_ERROR,
              "%s, in thread (%u, %u, %u) of block (%u, %u, %u)", problem,
              thread->tid[0], thread->tid[1], thread->tid[2], thread->ctaid[0],
              thread->ctaid[1], thread->ctaid[2]);
  sim.hasFault = true;
  yield();
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static void faultAt(const char *problem, const void *address, int64_t bytes,
                    int32_t access) {
  static const char *const kNames[] = {"load", "store", "atomic access"};
  TkError text;
  tkrt_report(&text, TK_DEVICE_ERROR, "%s: %s of %" PRId64 " bytes at %p",
              problem, kNames[access], bytes, address);
  fault(text.message);
}

static bool isInside(const void *address, int64_t bytes, const void *array,
                     int64_t arrayBytes) {
  return bytes <= arrayBytes &&
         addressOf(address) - addressOf(array) <= (uint64_t)arrayBytes - bytes;
}

/// The word around an address: a narrower atomic access touches all of it.
static const uint32_t *wordAt(const void *address) {
  return (const uint32_t *)((const char *)address - addressOf(address) % 4);
}

static void finishAccess(const void *address, int64_t bytes, int64_t alignment,
                         int32_t access) {
  if (addressOf(address) & (alignment - 1))
    faultAt("misaligned address", address, bytes, access);
  if (access == TK_SIM_STORE)
    sim.idlePolls = 0;
  if (access != TK_SIM_ATOMIC)
    return;

  yield();
  if (sim.polled && *sim.polled != sim.polledValue)
    sim.idlePolls = 0;
  if (++sim.idlePolls > kMaxIdlePolls)
    fault("deadlock: every thread waits for memory that none writes");
  sim.polled = wordAt(address);
  sim.polledValue = *sim.polled;
}

void tkrt_sim_access_shared(const void *address, int64_t bytes,
                            int64_t alignment, int32_t access,
                            const void *array, int64_t arrayBytes) {
  if (!isInside(address, bytes, array, arrayBytes))
    faultAt("outside shared memory", address, bytes, access);
  finishAccess(address, bytes, alignment, access);
}

static char *stackOf(ThreadBlock *block, const Warp *warp, const Lane *lane) {
  return block
      ->stacks[(warp - block->warps) * kWarpSize + (lane - warp->lanes)];
}

void tkrt_sim_access(const void *address, int64_t bytes, int64_t alignment,
                     int32_t access) {
  if (access == TK_SIM_ATOMIC && bytes < 4) {
    address = wordAt(address);
    bytes = 4;
  }
  if (!tkrt_sim_is_device_memory(addressOf(address), bytes) &&
      !isInside(address, bytes, sim.block->shared,
                sim.launch->kernel->sharedBytes) &&
      !isInside(address, bytes, stackOf(sim.block, sim.warp, sim.lane),
                kStackBytes))
    faultAt("outside device memory", address, bytes, access);
  finishAccess(address, bytes, alignment, access);
}

//===----------------------------------------------------------------------===//
// Barriers and shuffles
//===----------------------------------------------------------------------===//

void tkrt_sim_barrier(int32_t site) {
  ThreadBlock *block = sim.block;
  if (block->alive < sim.threads)
    fault("divergent barrier: other threads of the block have exited");
  if (block->waiting++ > 0 && block->barrier != site)
    fault("divergent barrier: other threads of the block wait at another");
  block->barrier = site;
  sim.warp->ready &= ~laneBit();
  if (block->waiting == sim.threads) {
    block->waiting = 0;
    for (uint32_t i = 0; i < sim.warps; ++i)
      block->warps[i].ready = block->warps[i].alive;
  }
  yield();
}

/// Carries out the shuffle of `members` if all that are alive have reached it.
static void tryShuffle(Warp *warp, uint32_t members) {
  uint32_t lanes = members & warp->alive;
  if (lanes & ~warp->shuffling)
    return;
  int32_t site = warp->lanes[__builtin_ctz(lanes)].site;
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    Lane *lane = &warp->lanes[__builtin_ctz(rest)];
    if (lane->site != site || lane->members != members)
      fault("divergent shuffle: other lanes of the warp wait at another");
    lane->received |= lanes >> lane->source & 1
                          ? warp->lanes[lane->source].value
                          : kPoison * 0x01010101U;
  }
  warp->shuffling &= ~lanes;
  warp->ready |= lanes;
}

uint64_t tkrt_sim_shuffle(int32_t site, int32_t mode, uint32_t members,
                          uint32_t value, uint32_t offset, uint32_t bounds) {
  Lane *lane = sim.lane;
  if (!(members & laneBit()))
    fault("divergent shuffle: the lane is not one of its members");

  // As the PTX manual defines shfl.sync.
  int32_t self = lane - sim.warp->lanes, step = offset % kWarpSize;
  int32_t segment = bounds >> 8 & (kWarpSize - 1);
  int32_t limit = (self & segment) | (bounds % kWarpSize & ~segment);
  int32_t source = mode == TK_SIM_UP     ? self - step
                   : mode == TK_SIM_DOWN ? self + step
                   : mode == TK_SIM_BFLY ? self ^ step
                                         : (self & segment) | (step & ~segment);
  bool isValid = mode == TK_SIM_UP ? source >= limit : source <= limit;

  lane->site = site;
  lane->members = members;
  lane->value = value;
  lane->source = isValid ? source : self;
  lane->received = (uint64_t)isValid << 32;
  sim.warp->ready &= ~laneBit();
  sim.warp->shuffling |= laneBit();
  tryShuffle(sim.warp, members);
  yield();
  return lane->received;
}

//===----------------------------------------------------------------------===//
// Threads and blocks
//===----------------------------------------------------------------------===//

static void delinearize(uint64_t number, const uint32_t *shape,
                        uint32_t *position) {
  bool isFlat = number < shape[0];
  position[0] = isFlat ? number : number % shape[0];
  position[1] = isFlat ? 0 : number / shape[0] % shape[1];
  position[2] = isFlat ? 0 : number / shape[0] / shape[1];
}

/// Gives `block` the next position in the grid, and returns its registers.
static TkSimThread takeBlock(ThreadBlock *block) {
  TkSimThread registers = {.shared = block->shared};
  memcpy(registers.ntid, sim.launch->block, sizeof registers.ntid);
  memcpy(registers.nctaid, sim.launch->grid, sizeof registers.nctaid);
  delinearize(sim.next, registers.nctaid, registers.ctaid);
  sim.next = (sim.next + sim.step) % sim.blocks;
  ++sim.started;
  memset(block->shared, kPoison, sim.launch->kernel->sharedBytes);
  return registers;
}

static void runThread(void) {
  sim.launch->kernel->run(&sim.lane->registers, sim.launch->parameters);
  Warp *warp = sim.warp;
  if (sim.block->waiting)
    fault("divergent barrier: a thread exits while others wait at one");
  --sim.block->alive;
  sim.idlePolls = 0;
  warp->alive &= ~laneBit();
  warp->ready &= warp->alive;
  for (uint32_t rest = warp->shuffling; rest; rest &= rest - 1)
    tryShuffle(warp, warp->lanes[__builtin_ctz(rest)].members);
  yield();
}

static void startBlock(ThreadBlock *block) {
  TkSimThread registers = takeBlock(block);
  block->alive = sim.threads;
  block->waiting = 0;
  for (uint32_t i = 0; i < sim.threads; ++i) {
    Warp *warp = &block->warps[i / kWarpSize];
    Lane *lane = &warp->lanes[i % kWarpSize];
    warp->ready = warp->alive = UINT32_MAX >> (kWarpSize - 1 - i % kWarpSize);
    warp->shuffling = 0;
    lane->registers = registers;
    delinearize(i, registers.ntid, lane->registers.tid);
    lane->fiber =
        tkrt_sim_create_fiber(block->stacks[i] + kStackBytes, runThread);
  }
}

/// Lets each lane that is ready run once.
static void stepWarp(Warp *warp) {
  uint32_t order = nextRandom() % kWarpSize, ready = warp->ready;
  sim.warp = warp;
  for (uint32_t i = 0; i < kWarpSize && !sim.hasFault; ++i) {
    if (!(ready >> (i ^ order) & 1))
      continue;
    sim.lane = &warp->lanes[i ^ order];
    tkrt_sim_switch(&sim.scheduler, sim.lane->fiber);
  }
}

/// Lets some warp of `block` run ahead for a while, if any is ready.
static bool stepBlock(ThreadBlock *block) {
  uint32_t first = nextRandom() % sim.warps;
  sim.block = block;
  for (uint32_t i = 0; block->alive && i < sim.warps; ++i) {
    Warp *warp = &block->warps[(first + i) % sim.warps];
    if (!warp->ready)
      continue;
    for (uint64_t n = nextRandom() % 32 + 1; n && warp->ready; --n)
      stepWarp(warp);
    return true;
  }
  return false;
}

static void runFibers(void) {
  uint32_t live = sim.blocks < kResidentBlocks ? sim.blocks : kResidentBlocks;
  ThreadBlock *blocks[kResidentBlocks];
  for (uint32_t i = 0; i < live; ++i)
    startBlock(blocks[i] = &sim.resident[i]);
  while (live > 0 && !sim.hasFault) {
    ThreadBlock **block = &blocks[nextRandom() % live];
    if (stepBlock(*block))
      continue;
    if ((*block)->alive) {
      tkrt_report(sim.fault, TK_DEVICE_ERROR,
                  "deadlock: the threads of a block wait for each other, at a "
                  "barrier and at a shuffle");
      sim.hasFault = true;
    } else if (sim.started < sim.blocks) {
      startBlock(*block);
    } else {
      *block = blocks[--live];
    }
  }
}

/// Threads that never wait for each other take turns on one fiber.
static void runInTurn(void) {
  TkSimThread *registers = &sim.lane->registers;
  while (sim.started < sim.blocks) {
    *registers = takeBlock(sim.block);
    uint32_t thread = nextRandom() % sim.threads;
    for (uint32_t i = 0; i < sim.threads; ++i) {
      thread = (thread ? thread : sim.threads) - 1;
      delinearize(thread, registers->ntid, registers->tid);
      sim.launch->kernel->run(registers, sim.launch->parameters);
    }
  }
  yield();
}

static bool areCoprime(uint64_t a, uint64_t b) {
  return b ? areCoprime(b, a % b) : a == 1;
}

CUresult tkrt_sim_run(const Launch *launch, TkError *fault) {
  if (!sim.resident) {
    void *memory = mmap(
        NULL, kResidentBlocks * sizeof(ThreadBlock), PROT_READ | PROT_WRITE,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
      return kCudaOutOfMemory;
    // Only the tip of each stack is used, and a huge page would back it all.
    madvise(memory, kResidentBlocks * sizeof(ThreadBlock), MADV_NOHUGEPAGE);
    sim.resident = memory;
  }
  sim.launch = launch;
  sim.threads = launch->block[0] * launch->block[1] * launch->block[2];
  sim.warps = (sim.threads + kWarpSize - 1) / kWarpSize;
  sim.blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
  sim.random = launch->seed;
  sim.next = nextRandom() % sim.blocks;
  do
    sim.step = nextRandom() % sim.blocks;
  while (!areCoprime(sim.blocks, sim.step));
  sim.started = sim.idlePolls = 0;
  sim.polled = NULL;
  sim.fault = fault;
  sim.hasFault = false;

  if (launch->kernel->synchronizes) {
    runFibers();
  } else {
    sim.block = sim.resident;
    sim.warp = sim.block->warps;
    sim.lane = sim.warp->lanes;
    tkrt_sim_switch(
        &sim.scheduler,
        tkrt_sim_create_fiber(sim.block->stacks[0] + kStackBytes, runInTurn));
  }
  return sim.hasFault ? kCudaLaunchFailed : 0;
}
