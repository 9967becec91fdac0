// Tensor cores and asynchronous copies on the host. The positions are those of the PTX ISA's
// "Matrix Fragments for mma.m16n8k16", and the rules those of its `ldmatrix` and `cp.async`.
#include <deque>
#include <vector>

namespace host {
alignas(16) static char dynamicShared[227 * 1024];
static void demand(bool holds, const char* rule) { if (!holds) { fprintf(stderr, "%s\n", rule); exit(1); } }
static char* shared(unsigned address) { return dynamicShared + int(address); }

struct Everyone { unsigned of[32]; };
static Everyone gather(unsigned own) {
  const ull* seen = meet(~0u, own);
  Everyone all;
  for (int l = 0; l < 32; l++) all.of[l] = seen[l];
  return all;
}

static void ldmatrix(std::vector<unsigned*> registers, unsigned address, bool transposed) {
  const Everyone rows = gather(address);
  const unsigned lane = self % 32;
  for (unsigned matrix = 0; matrix < registers.size(); matrix++) {
    unsigned short pair[2];
    for (unsigned i = 0; i < 2; i++) {
      unsigned row = lane / 4, column = lane % 4 * 2 + i;
      if (transposed) std::swap(row, column);
      demand(rows.of[8 * matrix + row] % 16 == 0, "ldmatrix: a row is misaligned");
      memcpy(pair + i, shared(rows.of[8 * matrix + row]) + 2 * column, 2);
    }
    memcpy(registers[matrix], pair, 4);
  }
  meet(~0u, 0);
}

static void mma(float (&c)[4], std::vector<unsigned> a, std::vector<unsigned> b) {
  float A[16][16], B[16][8];
  for (int i = 0; i < 8; i++) {
    const Everyone as = gather(a[i / 2]), bs = gather(b[i / 2 % 2]);
    for (int lane = 0; lane < 32; lane++) {
      const int groupID = lane >> 2, threadID_in_group = lane % 4, shift = i % 2 * 16;
      const int row = i < 2 || (4 <= i && i < 6) ? groupID : groupID + 8;
      A[row][threadID_in_group * 2 + (i & 1) + (i >= 4 ? 8 : 0)] = wide(as.of[lane] >> shift);
      if (i < 4) B[threadID_in_group * 2 + (i & 1) + (i >= 2 ? 8 : 0)][groupID] = wide(bs.of[lane] >> shift);
    }
  }
  for (int i = 0; i < 4; i++) {
    const int row = self % 32 / 4 + (i >= 2 ? 8 : 0), column = self % 4 * 2 + (i & 1);
    for (int k = 0; k < 16; k++) c[i] += A[row][k] * B[k][column];
  }
}

// A copy spoils its target at once, and fills it as late as it may.
struct Copy { char* to; const void* from; unsigned bytes, read; };
static std::vector<Copy> uncommitted[1024];
static std::deque<std::vector<Copy>> groups[1024];
static void copy(unsigned to, const void* from, unsigned bytes, unsigned read) {
  demand(to % bytes == 0 && ull(from) % bytes == 0 && read <= bytes, "cp.async: misaligned, or too long");
  memset(shared(to), 0x7e, bytes);
  uncommitted[self].push_back({shared(to), from, bytes, read});
}
} // namespace host

static unsigned __cvta_generic_to_shared(const void* place) { return (const char*)place - host::dynamicShared; }

#define LDMATRIX(suffix, transposed) \
  static void ptx_ldmatrix_sync_aligned_m8n8_x2##suffix##_shared_b16(unsigned& x, unsigned& y, unsigned at) { host::ldmatrix({&x, &y}, at, transposed); } \
  static void ptx_ldmatrix_sync_aligned_m8n8_x4##suffix##_shared_b16(unsigned& x, unsigned& y, unsigned& z, unsigned& w, unsigned at) { host::ldmatrix({&x, &y, &z, &w}, at, transposed); }
LDMATRIX(, false) LDMATRIX(_trans, true)

#define A_AND_B unsigned a0, unsigned a1, unsigned a2, unsigned a3, unsigned b0, unsigned b1
static void ptx_mma_sync_aligned_m16n8k16_row_col_f32_f16_f16_f32(float& c0, float& c1, float& c2, float& c3, A_AND_B) {
  float c[4] = {c0, c1, c2, c3};
  host::mma(c, {a0, a1, a2, a3}, {b0, b1});
  c0 = c[0], c1 = c[1], c2 = c[2], c3 = c[3];
}
static void ptx_mma_sync_aligned_m16n8k16_row_col_f16_f16_f16_f16(unsigned& c01, unsigned& c23, A_AND_B) {
  float c[4] = {host::wide(c01), host::wide(c01 >> 16), host::wide(c23), host::wide(c23 >> 16)};
  host::mma(c, {a0, a1, a2, a3}, {b0, b1});
  c01 = host::narrow(c[0]) | unsigned(host::narrow(c[1])) << 16;
  c23 = host::narrow(c[2]) | unsigned(host::narrow(c[3])) << 16;
}

template <unsigned Bytes> void ptx_cp_async(unsigned to, const void* from, unsigned read = Bytes) { host::copy(to, from, Bytes, read); }
static void ptx_cp_async_commit_group() { host::groups[host::self].push_back(std::move(host::uncommitted[host::self])); }
static void ptx_cp_async_wait_group(unsigned pending) {
  for (auto& groups = host::groups[host::self]; groups.size() > pending; groups.pop_front()) {
    for (auto [to, from, bytes, read] : groups.front()) memcpy(memset(to, 0, bytes), from, read);
  }
}
