// Times and verifies each case NAME:LENGTH[:ROW] on the command line, and prints a line of JSON.
#include "peers.cuh"

__device__ u32 spun;

__global__ void spin(u32 rounds) {
  u32 state = rounds;
  for (u32 round = 0; round < rounds; round++) state = mix(state);
  spun = state;
}

void holdUp() { spin<<<1, 1>>>(30000); }

int main(int count, char **arguments) {
  for (int index = 1; index < count; index++) {
    char name[32];
    int length = 0, row = 0;
    if (std::sscanf(arguments[index], "%31[^:]:%d:%d", name, &length, &row) < 2 || length < 1) {
      fail("a case is NAME:LENGTH or NAME:LENGTH:ROW");
    }
    const Case wanted{name, length, row > 0 ? row : length};
    Result result;
    if (!scanPeer(wanted, result) && !radixPeer(wanted, result) && !mergePeer(wanted, result) &&
        !segmentedPeer(wanted, result)) {
      fail("there is no such peer");
    }
    std::string sums;
    for (u32 sum : result.checksums) sums += (sums.empty() ? "" : ",") + std::to_string(sum);
    std::printf("{\"ms\":%g,\"checksums\":[%s]}\n", result.ms, sums.c_str());
  }
}
