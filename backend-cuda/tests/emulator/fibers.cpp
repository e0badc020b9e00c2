// Runs a grid with each CUDA thread as a fiber, in an order drawn from a seed. Many blocks are in
// flight at once, since faults in a look-back show only then.
#include "fibers.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "stacks.h"

namespace {

constexpr unsigned MAX_RESIDENT_BLOCKS = 72;
constexpr size_t STACK_BYTES = (1 << 20) + 4096 + 64, MAX_SHARED_BYTES = 48 << 10;
constexpr long MAX_WAITS_WITHOUT_PROGRESS = 20'000'000;

struct Fiber {
  void* resume;
  enum { READY, BLOCKED, DONE } state;
};

struct Warp {
  unsigned arrived, round, value[2][32];
};

struct alignas(4096) Page {
  char bytes[4096];
};

struct Block {
  unsigned index, live = 0, at_barrier;
  bool has_vote = false, verdict;
  std::vector<Fiber> fibers;
  Warp warps[32];
  std::map<const void*, std::vector<Page>> shared;
  size_t shared_bytes;
};

// One turn for each ready lane of a warp.
struct Round {
  unsigned first_thread, lane_order, lanes_seen;
};

struct Scheduler {
  std::minstd_rand random{1};
  Block blocks[MAX_RESIDENT_BLOCKS];
  Machine machine;
  KernelEntry* kernel;
  void** parameters;
  unsigned threads, launched_bytes;
  long waits;
  void* home;
  Block* block;
  Fiber* fiber;
  Round round;
};

// Never destroyed, as a detached thread may be launching while the process ends.
Scheduler& s = *new Scheduler;

[[noreturn]] void fail(const char* what) {
  std::fprintf(stderr, "emulated GPU: %s, in block %u\n", what, s.block->index);
  std::abort();
}

bool pick_next_lane() {
  while (s.round.lanes_seen < 32) {
    s.machine.thread.x = s.round.first_thread + (s.round.lanes_seen++ ^ s.round.lane_order);
    s.fiber = &s.block->fibers[s.machine.thread.x];
    if (s.fiber->state != Fiber::READY) continue;
    // A stack has mostly left the cache by its next turn.
    const unsigned later = s.round.first_thread + ((s.round.lanes_seen + 2) % 32 ^ s.round.lane_order);
    for (int byte : {0, 64, 128}) __builtin_prefetch(static_cast<char*>(s.block->fibers[later].resume) + byte);
    return true;
  }
  return false;
}

// A lane hands over straight to the next, which halves the switches.
void yield() {
  void** const from = &s.fiber->resume;
  switch_stacks(from, pick_next_lane() ? s.fiber->resume : s.home);
}

void release(unsigned first, unsigned count) {
  for (unsigned t = first; t < first + count; t++) s.block->fibers[t].state = Fiber::READY;
}

bool sync_block(bool vote) {
  if (s.block->live < s.threads) fail("a barrier after a thread has left");
  s.fiber->state = Fiber::BLOCKED;
  s.block->has_vote |= vote;
  if (++s.block->at_barrier == s.threads) s.block->at_barrier = 0, s.block->verdict = std::exchange(s.block->has_vote, false), release(0, s.threads);
  yield();
  return s.block->verdict;
}

const unsigned* exchange(unsigned value) {
  const unsigned thread = s.machine.thread.x;
  Warp& warp = s.block->warps[thread / 32];
  unsigned* values = warp.value[warp.round % 2];
  values[thread % 32] = value;
  s.fiber->state = Fiber::BLOCKED;
  if (++warp.arrived == 32) warp.arrived = 0, warp.round++, release(thread / 32 * 32, 32);
  yield();
  return values;
}

void pause(bool is_waiting) {
  if (is_waiting && ++s.waits > MAX_WAITS_WITHOUT_PROGRESS) fail("a wait that never ends");
  yield();
}

void* shared(const void* key, unsigned long bytes) {
  std::vector<Page>& pages = s.block->shared[key];
  if (pages.empty()) {
    if (key ? (s.block->shared_bytes += bytes) > MAX_SHARED_BYTES : bytes > s.launched_bytes) fail("too much shared memory");
    if (!key) bytes = s.launched_bytes;
    pages.resize(bytes / sizeof(Page) + 1);
    std::fill_n(pages[0].bytes, bytes, 0xCD);
  }
  return pages.data();
}

// A fiber serves one thread after another, so that its stack is made only once.
void serve() {
  for (;;) {
    s.kernel(&s.machine, s.parameters);
    s.fiber->state = Fiber::DONE;
    s.block->live--;
    s.waits = 0;
    yield();
  }
}

void add_fiber(Block& block) {
  void* stack = mmap(nullptr, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) fail("no memory for a stack");
  // Stacks that all end at the same offset in a page would fight over one set of the cache.
  char* top = static_cast<char*>(stack) + STACK_BYTES - block.fibers.size() % 64 * 64;
  block.fibers.push_back({prepare_stack(top, serve), Fiber::DONE});
}

void start(Block& block, unsigned index) {
  while (block.fibers.size() < s.threads) add_fiber(block);
  block.index = index;
  block.live = s.threads;
  block.at_barrier = block.shared_bytes = 0;
  block.shared.clear();
  std::fill_n(block.warps, s.threads / 32, Warp{});
  release(0, s.threads);
}

// Says whether any lane was ready.
bool run_round(unsigned warp, unsigned lane_order) {
  s.round = {warp * 32, lane_order, 0};
  if (!pick_next_lane()) return false;
  switch_stacks(&s.home, s.fiber->resume);
  return true;
}

// Gives each warp a random head start, so that a missing barrier shows.
void advance(Block& block) {
  s.machine.block.x = block.index;
  const unsigned warps = s.threads / 32, warp_order = s.random() % warps, lane_order = s.random() % 32;
  bool any_ran = false;
  for (unsigned w = 0; w < warps; w++)
    for (unsigned rounds = 1 + s.random() % 12; rounds > 0 && run_round((w + warp_order) % warps, lane_order); rounds--) any_ran = true;
  if (!any_ran) fail("a barrier or shuffle that some threads never reach");
}

}  // namespace

void run_grid(KernelEntry* kernel, unsigned blocks, unsigned threads, unsigned shared_bytes, void** parameters) {
  s.kernel = kernel, s.parameters = parameters, s.threads = threads, s.launched_bytes = shared_bytes, s.waits = 0;
  s.machine = {{}, {}, {blocks}, sync_block, exchange, pause, shared};

  // CUDA promises no order in which blocks start.
  std::vector<unsigned> waiting(blocks);
  std::iota(waiting.begin(), waiting.end(), 0);
  std::shuffle(waiting.begin(), waiting.end(), s.random);

  const unsigned resident = std::min(blocks, MAX_RESIDENT_BLOCKS);
  for (unsigned unfinished = blocks; unfinished > 0;) {
    s.block = &s.blocks[s.random() % resident];
    if (s.block->live == 0) {
      if (waiting.empty()) continue;
      start(*s.block, waiting.back());
      waiting.pop_back();
    }
    advance(*s.block);
    unfinished -= s.block->live == 0;
  }
}
