// What a kernel needs of the scheduler. The driver passes it in, so kernels link to nothing.
#pragma once

struct Dim {
  unsigned x;
};

struct Machine {
  Dim thread, block, grid;
  // Waits for the whole block, and gives whether any thread voted.
  bool (*sync_block)(bool vote);
  // Waits for the whole warp, and gives the value that each lane passed.
  const unsigned* (*exchange)(unsigned value);
  // Lets other threads run. With `is_waiting`, it counts towards a hang.
  void (*pause)(bool is_waiting);
  // The block's copy of the variable that `key` names, or with none, of the memory given at the launch.
  void* (*shared)(const void* key, unsigned long bytes);
};

using KernelEntry = void(Machine* machine, void** parameters);

// One thread at a time may call it.
void run_grid(KernelEntry* kernel, unsigned blocks, unsigned threads, unsigned shared_bytes, void** parameters);
