// Runs a kernel's threads as fibres, one threadgroup at a time.
#include <ucontext.h>

#include <cstdio>
#include <cstring>
#include <memory>
#include <vector>

namespace stand_in {
constexpr unsigned WIDTH = 32;
constexpr size_t STACK_BYTES = 1 << 22;

struct Meeting {
  unsigned active;
  unsigned lane;
  const char (*values)[16];
};

enum class State { ready, meeting, at_barrier, done };

struct Fibre {
  ucontext_t context;
  std::unique_ptr<char[]> stack{new char[STACK_BYTES]};
  State state;
  int line;
  char value[16];
};

using Entry = void (*)(const unsigned* group, unsigned index);

static std::vector<std::unique_ptr<Fibre>> fibres;
static ucontext_t scheduler;
static unsigned current, active, group[3];
static char values[WIDTH][16];
static Entry entry;

static void pause(State state) {
  fibres[current]->state = state;
  swapcontext(&fibres[current]->context, &scheduler);
}

void wait_for_threadgroup() { pause(State::at_barrier); }

void reach(int line) { fibres[current]->line = line; }

Meeting meet(const void* value, int size) {
  std::memcpy(fibres[current]->value, value, size);
  pause(State::meeting);
  return {active, current % WIDTH, values};
}

bool fails_spuriously() {
  static unsigned calls;
  return calls++ % 3 == 0;
}

static void start() {
  entry(group, current);
  pause(State::done);
}

static void resume(unsigned index) {
  current = index;
  swapcontext(&scheduler, &fibres[index]->context);
}

// Of the lanes that wait to meet, those earliest in the source go on, so the others are caught up.
static bool release_earliest(unsigned first, unsigned end) {
  int earliest = 0;
  active = 0;
  for (unsigned index = first; index < end; index++) {
    const Fibre& fibre = *fibres[index];
    if (fibre.state != State::meeting || (active && fibre.line > earliest)) continue;
    if (fibre.line < earliest) active = 0;
    earliest = fibre.line;
    active |= 1u << (index - first);
    std::memcpy(values[index - first], fibre.value, sizeof fibre.value);
  }
  for (unsigned index = first; index < end; index++) {
    if (active >> (index - first) & 1) resume(index);
  }
  return active != 0;
}

static void run_threadgroup(unsigned threads) {
  for (unsigned index = 0; index < threads; index++) {
    Fibre& fibre = *fibres[index];
    getcontext(&fibre.context);
    fibre.context.uc_stack = {fibre.stack.get(), 0, STACK_BYTES};
    makecontext(&fibre.context, start, 0);
    fibre.state = State::ready;
  }
  for (bool running = true; running;) {
    running = false;
    for (unsigned first = 0; first < threads; first += WIDTH) {
      const unsigned end = first + WIDTH < threads ? first + WIDTH : threads;
      for (unsigned index = first; index < end; index++) {
        if (fibres[index]->state == State::done) continue;
        running = true;
        resume(index);
      }
      while (release_earliest(first, end)) {}
    }
  }
}

void run(Entry kernel, const unsigned* groups, unsigned threads) {
  entry = kernel;
  while (fibres.size() < threads) fibres.emplace_back(new Fibre);
  for (group[2] = 0; group[2] < groups[2]; group[2]++) {
    for (group[1] = 0; group[1] < groups[1]; group[1]++) {
      for (group[0] = 0; group[0] < groups[0]; group[0]++) run_threadgroup(threads);
    }
  }
}
}

// Clang calls these to convert half, and the system's runtime library may not have them.
extern "C" float __gnu_h2f_ieee(unsigned short bits) {
  const int exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size = __builtin_ldexpf(exponent ? fraction + 1024 : fraction, (exponent ? exponent : 1) - 25);
  if (exponent == 31) {
    const unsigned pattern = 0x7f800000 | fraction << 13;
    std::memcpy(&size, &pattern, 4);
  }
  return bits >> 15 ? -size : size;
}

extern "C" unsigned short __gnu_f2h_ieee(float value) {
  unsigned pattern;
  std::memcpy(&pattern, &value, 4);
  const unsigned sign = pattern >> 31 << 15, payload = pattern >> 13 & 1023;
  const float size = __builtin_fabsf(value);
  if (size != size) return sign | 0x7c00 | (payload ? payload : 512);
  if (size >= 65520) return sign | 0x7c00;
  const int exponent = size < 0x1p-14f ? -14 : __builtin_ilogbf(size);
  return sign | (((exponent + 14) << 10) + int(__builtin_rintf(__builtin_ldexpf(size, 10 - exponent))));
}

// The sanitiser calls these at undefined behaviour. The first fault is kept for the host to read.
struct Position {
  const char* file;
  unsigned line;
};

static char fault[512];

extern "C" const char* stand_in_fault() { return fault; }

#define REPORTS(kind) \
  extern "C" void __ubsan_handle_##kind(const Position* at) { \
    if (!fault[0]) std::snprintf(fault, sizeof fault, "%s:%u: " #kind, at->file, at->line); \
  }

REPORTS(add_overflow) REPORTS(sub_overflow) REPORTS(mul_overflow) REPORTS(negate_overflow)
REPORTS(divrem_overflow) REPORTS(shift_out_of_bounds) REPORTS(type_mismatch_v1)
