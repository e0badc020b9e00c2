// Stands in for the CUDA driver, with just the functions that the backend says it uses. All work
// is done at once. It refuses a call with no context, and a copy outside an allocation.
//
// To play a machine that is not ready: -DNO_GPU, -DNO_POOLS, or -DDRIVER_VERSION=12040.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <map>
#include <mutex>
#include <string>

#include "fibers.h"

#ifndef DRIVER_VERSION
#define DRIVER_VERSION 13000
#endif

namespace {

enum { SUCCESS = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_IMAGE = 200, INVALID_CONTEXT = 201 };
constexpr int CAPABILITY_MAJOR = 75;
constexpr int ARCHITECTURES[] = {90, 75, 120, 61};
constexpr size_t MOST_BYTES = size_t(16) << 30, GUARD_BYTES = 256;
constexpr char UNWRITTEN = char(0xCD);

thread_local const int* context;

std::mutex& lock = *new std::mutex;
std::map<char*, size_t>& allocations = *new std::map<char*, size_t>;
size_t bytes_allocated;

bool is_allocated(const char* start, size_t bytes) {
  std::lock_guard guard(lock);
  auto after = allocations.upper_bound(const_cast<char*>(start));
  return after != allocations.begin() && start + bytes <= std::prev(after)->first + std::prev(after)->second;
}

int copy(char* to, const char* from, size_t bytes, bool to_device, bool from_device) {
  if (!context) return INVALID_CONTEXT;
  if ((to_device && !is_allocated(to, bytes)) || (from_device && !is_allocated(from, bytes))) return INVALID_VALUE;
  return std::memcpy(to, from, bytes), SUCCESS;
}

void does_nothing(Machine*, void**) {}

}  // namespace

#define NEEDS_CONTEXT if (!context) return INVALID_CONTEXT

extern "C" {

// Not CUDA's: lets a test measure scratch.
size_t emulated_bytes_allocated() { return bytes_allocated; }

#ifdef NO_GPU
int cuInit(unsigned) { return NO_DEVICE; }
#else
int cuInit(unsigned) { return SUCCESS; }
#endif
int cuDriverGetVersion(int* version) { return *version = DRIVER_VERSION, SUCCESS; }
int cuGetErrorString(int, const char** text) { return *text = "refused by the emulator", SUCCESS; }

int cuDeviceGetCount(int* count) { return *count = std::size(ARCHITECTURES), SUCCESS; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, SUCCESS; }
int cuDeviceGetName(char* name, int room, int) { return std::snprintf(name, room, "Emulated GPU"), SUCCESS; }
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  return *value = attribute == CAPABILITY_MAJOR ? ARCHITECTURES[device] / 10 : ARCHITECTURES[device] % 10, SUCCESS;
}

int cuDevicePrimaryCtxRetain(const int** retained, int device) { return *retained = ARCHITECTURES + device, SUCCESS; }
int cuCtxGetCurrent(const int** current) { return *current = context, SUCCESS; }
int cuCtxSetCurrent(const int* current) { return context = current, SUCCESS; }

// A stream is its context, so that using it under another is caught.
int cuStreamCreate(const int** stream, unsigned) { NEEDS_CONTEXT; return *stream = context, SUCCESS; }
int cuStreamSynchronize(const int* stream) { return stream == context ? SUCCESS : INVALID_CONTEXT; }
int cuStreamDestroy_v2(const int* stream) { return cuStreamSynchronize(stream); }

#ifndef NO_POOLS
int cuMemPoolCreate(const int** pool, const void*) { NEEDS_CONTEXT; return *pool = context, SUCCESS; }
#endif
int cuMemPoolSetAttribute(void*, int, void*) { return SUCCESS; }

int cuMemAllocFromPoolAsync(char** address, size_t bytes, void*, void*) {
  NEEDS_CONTEXT;
  if (bytes == 0) return INVALID_VALUE;
  if (bytes > MOST_BYTES || posix_memalign(reinterpret_cast<void**>(address), 256, bytes + GUARD_BYTES)) return OUT_OF_MEMORY;
  std::memset(*address, UNWRITTEN, bytes + GUARD_BYTES);
  std::lock_guard guard(lock);
  allocations[*address] = bytes;
  bytes_allocated += bytes;
  return SUCCESS;
}

int cuMemFreeAsync(char* address, void*) {
  std::lock_guard guard(lock);
  const char* end = address + allocations.at(address);
  if (!context || std::count(end, end + GUARD_BYTES, UNWRITTEN) != GUARD_BYTES) {
    std::fputs("emulated GPU: a free with no context, or a write past the end of an allocation\n", stderr);
    std::abort();
  }
  allocations.erase(address);
  return std::free(address), SUCCESS;
}

int cuMemHostAlloc(void** address, size_t bytes, unsigned) { NEEDS_CONTEXT; return posix_memalign(address, 4096, bytes) ? OUT_OF_MEMORY : SUCCESS; }
int cuMemFreeHost(void* address) { return std::free(address), SUCCESS; }

int cuMemcpyHtoDAsync_v2(char* to, const char* from, size_t bytes, void*) { return copy(to, from, bytes, true, false); }
int cuMemcpyDtoHAsync_v2(char* to, const char* from, size_t bytes, void*) { return copy(to, from, bytes, false, true); }
int cuMemcpyDtoDAsync_v2(char* to, const char* from, size_t bytes, void*) { return copy(to, from, bytes, true, true); }
int cuMemsetD8Async(char* to, unsigned char byte, size_t bytes, void*) {
  NEEDS_CONTEXT;
  return is_allocated(to, bytes) ? std::memset(to, byte, bytes), SUCCESS : INVALID_VALUE;
}

// Real machine code, from the real NVRTC, loads as a kernel that does nothing.
int cuModuleLoadData(KernelEntry** module, const char* image) {
  NEEDS_CONTEXT;
  if (std::memcmp(image, "\177ELF", 4) == 0) return *module = does_nothing, SUCCESS;
  size_t size;
  std::memcpy(&size, image + 8, sizeof size);
  // The file stays open, so that no later library has the same path.
  const int file = memfd_create("kernel", MFD_CLOEXEC);
  if (write(file, image + 8 + sizeof size, size) != ssize_t(size)) return INVALID_IMAGE;
  void* library = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  return library ? *module = reinterpret_cast<KernelEntry*>(dlsym(library, "enter")), SUCCESS : INVALID_IMAGE;
}
int cuModuleGetFunction(KernelEntry** function, KernelEntry* module, const char*) { return *function = module, SUCCESS; }

int cuLaunchKernel(KernelEntry* kernel, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned, unsigned,
                   const int* stream, void** parameters, void**) {
  if (stream != context) return INVALID_CONTEXT;
  if (blocks == 0 || threads > 1024) return INVALID_VALUE;
  return run_grid(kernel, blocks, threads, parameters), SUCCESS;
}
}
