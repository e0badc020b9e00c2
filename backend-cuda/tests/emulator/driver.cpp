// Stands in for the CUDA driver, with just the functions that the backend and the tests' own use of
// cudarc need. It refuses a call in the wrong context, and a copy that leaves an allocation.
//
// To play a machine that is not ready: -DNO_GPU, -DSTUB, -DNO_LIBRARIES, or -DDRIVER_VERSION=12040.
// -DGPU_MIB=256 plays small GPUs, and -DVIRTUAL_GPU ones that cannot map memory.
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
#include <vector>

#include "fibers.h"
#include "streams.h"

#ifndef DRIVER_VERSION
#define DRIVER_VERSION 13000
#endif

#ifndef GPU_MIB
#define GPU_MIB 16384
#endif

struct Context {
  int device;
  Stream default_stream{this};
};

namespace {

enum { SUCCESS = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_IMAGE = 200, INVALID_CONTEXT = 201,
       STUB_LIBRARY = 34, NOT_SUPPORTED = 801, CAPTURE_UNSUPPORTED = 900 };
enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76, CAN_MAP_MEMORY = 102, HAS_POOLS = 115 };
constexpr int ARCHITECTURES[] = {90, 75, 120, 61, 121};
constexpr unsigned MAX_SHARED_BYTES[] = {227 << 10, 64 << 10, 99 << 10, 48 << 10, 99 << 10};
constexpr size_t GPU_BYTES = size_t(GPU_MIB) << 20, GUARD_BYTES = 256, PAGE_BYTES = 2 << 20;
constexpr char UNWRITTEN = char(0xCD), FREED = char(0xDD);
#ifdef VIRTUAL_GPU
constexpr bool IS_VIRTUAL = true;
#else
constexpr bool IS_VIRTUAL = false;
#endif

struct Allocation {
  size_t bytes;
  bool is_pinned;
};

struct Kernel {
  KernelEntry* enter;
  const size_t* parameter_bytes;
  unsigned max_shared_bytes;
};

// Mirrors `Counts` in mod.rs.
thread_local struct Counts {
  size_t waits, events, allocations;
} counts;

// Of kernels and of graphs.
thread_local size_t launches;

thread_local Context* context;
thread_local std::map<Context*, Stream*> per_thread_streams;

// Never destroyed, as a detached thread may be calling while the process ends.
struct Driver {
  std::mutex lock;
  std::map<const char*, Allocation> allocations;
  std::vector<Stream*> streams;
  std::map<int, Context*> primary_contexts;
  size_t gpu_bytes_taken;
}& driver = *new Driver{};

// The allocation that holds this byte.
auto holder(const char* byte) {
  auto after = driver.allocations.upper_bound(byte);
  return after != driver.allocations.begin() && byte < std::prev(after)->first + std::prev(after)->second.bytes ? std::prev(after) : driver.allocations.end();
}

bool is_pageable(const char* start) { return holder(start) == driver.allocations.end(); }
bool overruns(const char* start, size_t bytes) { return !is_pageable(start) && holder(start) != holder(start + bytes - 1); }

int allocate(char** address, size_t bytes, bool is_pinned) {
  if (bytes == 0) return INVALID_VALUE;
  if (bytes > GPU_BYTES - (is_pinned ? 0 : driver.gpu_bytes_taken)) return OUT_OF_MEMORY;
  if (posix_memalign(reinterpret_cast<void**>(address), 256, bytes + GUARD_BYTES)) return OUT_OF_MEMORY;
  std::memset(*address, UNWRITTEN, bytes + GUARD_BYTES);
  driver.allocations[*address] = {bytes, is_pinned};
  if (!is_pinned) driver.gpu_bytes_taken += bytes;
  counts.allocations++;
  return SUCCESS;
}

void release(char* address) {
  const auto [bytes, is_pinned] = driver.allocations.at(address);
  if (!is_pinned) driver.gpu_bytes_taken -= bytes;
  if (std::count(address + bytes, address + bytes + GUARD_BYTES, UNWRITTEN) != GUARD_BYTES) {
    std::fputs("emulated GPU: a write past the end of an allocation\n", stderr);
    std::abort();
  }
  driver.allocations.erase(address);
  std::memset(address, FREED, bytes);
  asm volatile("" ::: "memory");  // or the compiler drops those writes
  std::free(address);
}

Context* new_context(int device) {
  Context* made = new Context{device};
  return driver.streams.push_back(&made->default_stream), made;
}

Stream* new_stream() { return driver.streams.emplace_back(new Stream{context}); }

Stream* resolve(Stream* handle) {
  if (handle != reinterpret_cast<Stream*>(2)) return handle ? handle : &context->default_stream;
  Stream*& own = per_thread_streams[context];
  return own = own ? own : new_stream();
}

// A function is a kernel in one context.
using Function = std::pair<const Kernel*, const Context*>;
using Step = std::function<void()>;

struct KernelNode {
  const Function* function;
  unsigned grid[3], block[3], shared_bytes;
  char** parameters;
};

struct MemsetNode {
  char* to;
  size_t pitch;
  unsigned byte, element_bytes;
  size_t width, height;
};

int prepare(const KernelNode& node, Step& step) {
  const auto [kernel, own_context] = *node.function;
  if (own_context != context) return INVALID_CONTEXT;
  if (node.grid[0] == 0 || node.block[0] > 1024 || node.shared_bytes > kernel->max_shared_bytes) return INVALID_VALUE;
  if (!kernel->enter) return step = [] {}, SUCCESS;
  std::string args(node.parameters[0], kernel->parameter_bytes[0]), launch(node.parameters[1], kernel->parameter_bytes[1]);
  step = [=, enter = kernel->enter]() mutable {
    void* copies[] = {args.data(), launch.data()};
    run_grid(enter, node.grid[0], node.block[0], node.shared_bytes, copies);
  };
  return SUCCESS;
}

}  // namespace

#define LOCK std::lock_guard guard(driver.lock)
#define IN_CONTEXT LOCK; if (!context) return INVALID_CONTEXT
#define ON_STREAM IN_CONTEXT; stream = resolve(stream); if (stream->context != context) return INVALID_CONTEXT

extern "C" {

// Not CUDA's: what the calling thread has asked of the driver.
Counts emulated_counts() { return counts; }
size_t emulated_launches() { return launches; }

#ifdef NO_GPU
int cuInit(unsigned) { return NO_DEVICE; }
#elif defined(STUB)
int cuInit(unsigned) { return STUB_LIBRARY; }
#else
int cuInit(unsigned) { return SUCCESS; }
#endif
// The real NVRTC asks any driver that it finds for this, and crashes if there is no such function.
int cuGetExportTable(const void**, const void*) { return NOT_SUPPORTED; }
int cuDriverGetVersion(int* version) { return *version = DRIVER_VERSION, SUCCESS; }
int cuGetErrorString(int, const char** text) { return *text = "refused by the emulator", SUCCESS; }
int cuGetErrorName(int code, const char** text) { return cuGetErrorString(code, text); }

int cuDeviceGetCount(int* count) { return *count = std::size(ARCHITECTURES), SUCCESS; }
int cuDeviceGet(int* device, int ordinal) { return *device = ordinal, SUCCESS; }
int cuDeviceGetName(char* name, int room, int) { return std::snprintf(name, room, "Emulated GPU"), SUCCESS; }
int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const int architecture = ARCHITECTURES[device];
  if (attribute == CAN_MAP_MEMORY || attribute == HAS_POOLS) return *value = !IS_VIRTUAL, SUCCESS;
  return *value = attribute == CAPABILITY_MAJOR ? architecture / 10 : attribute == CAPABILITY_MINOR ? architecture % 10 : 1, SUCCESS;
}

int cuDeviceTotalMem_v2(size_t* bytes, int) { return *bytes = GPU_BYTES, SUCCESS; }
int cuMemGetInfo_v2(size_t* free, size_t* total) { LOCK; return *total = GPU_BYTES, *free = GPU_BYTES - driver.gpu_bytes_taken, SUCCESS; }

int cuDevicePrimaryCtxRetain(Context** retained, int device) {
  LOCK;
  Context*& primary = driver.primary_contexts[device];
  return *retained = primary = primary ? primary : new_context(device), SUCCESS;
}
int cuDevicePrimaryCtxRelease_v2(int) { return SUCCESS; }
int cuCtxCreate_v4(Context** made, void*, unsigned, int device) { LOCK; return context = *made = new_context(device), SUCCESS; }
int cuCtxDestroy_v2(Context*) { return context = nullptr, SUCCESS; }
int cuCtxGetCurrent(Context** current) { return *current = context, SUCCESS; }
int cuCtxSetCurrent(Context* current) { return context = current, SUCCESS; }
int cuCtxSynchronize() {
  IN_CONTEXT;
  for (Stream* stream : driver.streams)
    if (stream->context == context) stream->run_all();
  return counts.waits++, SUCCESS;
}

int cuStreamCreate(Stream** stream, unsigned) { IN_CONTEXT; return *stream = new_stream(), SUCCESS; }
int cuStreamSynchronize(Stream* stream) { ON_STREAM; return stream->is_captured ? CAPTURE_UNSUPPORTED : (stream->run_all(), counts.waits++, SUCCESS); }
int cuStreamDestroy_v2(Stream* stream) { ON_STREAM; return stream->run_all(), SUCCESS; }
int cuStreamWaitEvent(Stream* stream, const Event* event, unsigned) {
  ON_STREAM;
  stream->is_captured |= event->stream && event->stream->is_captured;
  return stream->push([at = *event] { at.reach(); }), SUCCESS;
}

// A capture gives no graph, and only the stream that began it leaves it.
int cuStreamBeginCapture_v2(Stream* stream, int) { ON_STREAM; return stream->is_captured = true, SUCCESS; }
int cuStreamEndCapture(Stream* stream, void** graph) { ON_STREAM; return stream->is_captured = false, *graph = nullptr, SUCCESS; }
int cuStreamIsCapturing(Stream* stream, int* status) { ON_STREAM; return *status = stream->is_captured, SUCCESS; }

int cuEventCreate(Event** event, unsigned) { IN_CONTEXT; return *event = new Event{context}, counts.events++, SUCCESS; }
int cuEventDestroy_v2(Event* event) { return delete event, SUCCESS; }
int cuEventRecord(Event* event, Stream* stream) {
  ON_STREAM;
  return event->context == context ? *event = {context, stream, stream->queued}, SUCCESS : INVALID_CONTEXT;
}

int cuMemAlloc_v2(char** address, size_t bytes) { IN_CONTEXT; return allocate(address, bytes, false); }
int cuMemFree_v2(char* address) { IN_CONTEXT; return release(address), SUCCESS; }

// A handle of memory is its address, and is mapped there.
thread_local char* newest_handle;
int cuMemGetAllocationGranularity(size_t* bytes, const void*, int) { return *bytes = PAGE_BYTES, IS_VIRTUAL ? NOT_SUPPORTED : SUCCESS; }
int cuMemCreate(char** handle, size_t bytes, const void*, size_t) {
  IN_CONTEXT;
  const int error = IS_VIRTUAL ? NOT_SUPPORTED : bytes % PAGE_BYTES ? INVALID_VALUE : allocate(&newest_handle, bytes, false);
  return *handle = newest_handle, error;
}
int cuMemAddressReserve(char** address, size_t, size_t, char*, size_t) { return *address = newest_handle, SUCCESS; }
int cuMemMap(char* address, size_t, size_t, char* handle, size_t) { return address == handle ? SUCCESS : INVALID_VALUE; }
int cuMemSetAccess(char*, size_t, const void*, size_t) { return SUCCESS; }
int cuMemRelease(char*) { return SUCCESS; }
int cuMemUnmap(char* address, size_t bytes) { IN_CONTEXT; return driver.allocations.at(address).bytes == bytes ? release(address), SUCCESS : INVALID_VALUE; }
int cuMemAddressFree(char*, size_t) { return SUCCESS; }

int cuMemAllocAsync(char** address, size_t bytes, Stream* stream) {
  ON_STREAM;
  return bytes ? allocate(address, bytes, false) : (*address = nullptr, SUCCESS);
}
int cuMemFreeAsync(char* address, Stream* stream) {
  ON_STREAM;
  if (!address) return SUCCESS;
  // A free runs as early as it may, which is when it does the most harm.
  if (stream->work.empty()) release(address);
  else stream->push([address] { release(address); });
  return SUCCESS;
}

int cuMemHostAlloc(char** address, size_t bytes, unsigned) { IN_CONTEXT; return allocate(address, bytes, true); }
int cuMemFreeHost(char* address) { IN_CONTEXT; return release(address), SUCCESS; }
int cuPointerGetAttributes(unsigned, int*, unsigned** kind, const char* address) { IN_CONTEXT; return **kind = !is_pageable(address), SUCCESS; }

int cuMemcpyAsync(char* to, const char* from, size_t bytes, Stream* stream) {
  ON_STREAM;
  if (bytes == 0) return SUCCESS;
  if (overruns(to, bytes) || overruns(from, bytes)) return INVALID_VALUE;
  stream->push([=] { std::memcpy(to, from, bytes); });
  // The driver is done with pageable memory when it returns.
  if (is_pageable(to) || is_pageable(from)) stream->run_all();
  return SUCCESS;
}
int cuMemcpyHtoDAsync_v2(char* to, const char* from, size_t bytes, Stream* stream) { return cuMemcpyAsync(to, from, bytes, stream); }
int cuMemcpyDtoHAsync_v2(char* to, const char* from, size_t bytes, Stream* stream) { return cuMemcpyAsync(to, from, bytes, stream); }
int cuMemcpyDtoDAsync_v2(char* to, const char* from, size_t bytes, Stream* stream) { return cuMemcpyAsync(to, from, bytes, stream); }
int cuMemsetD8Async(char* to, unsigned char byte, size_t bytes, Stream* stream) {
  ON_STREAM;
  if (bytes > 0 && (is_pageable(to) || overruns(to, bytes))) return INVALID_VALUE;
  return stream->push([=] { std::memset(to, byte, bytes); }), SUCCESS;
}

// Real machine code, from the real NVRTC, loads as a kernel that does nothing.
int cuLibraryLoadData(Kernel** kernel, const char* image, void*, void*, unsigned, void*, void*, unsigned) {
  if (std::memcmp(image, "\177ELF", 4) == 0) return *kernel = new Kernel{}, SUCCESS;
  size_t size;
  std::memcpy(&size, image + 8, sizeof size);
  // The file stays open, so that no later library has the same path.
  const int file = memfd_create("kernel", MFD_CLOEXEC);
  if (write(file, image + 8 + sizeof size, size) != ssize_t(size)) return INVALID_IMAGE;
  void* library = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  if (!library) return INVALID_IMAGE;
  *kernel = new Kernel{reinterpret_cast<KernelEntry*>(dlsym(library, "enter")), static_cast<size_t*>(dlsym(library, "parameter_bytes"))};
  return SUCCESS;
}
#ifndef NO_LIBRARIES
int cuLibraryGetKernel(Kernel** kernel, Kernel* library, const char*) { return *kernel = library, SUCCESS; }
#endif
int cuKernelSetAttribute(int, unsigned shared_bytes, Kernel* kernel, int device) {
  return shared_bytes <= MAX_SHARED_BYTES[device] ? kernel->max_shared_bytes = shared_bytes, SUCCESS : INVALID_VALUE;
}

int cuKernelGetFunction(Function** function, const Kernel* kernel) { IN_CONTEXT; return *function = new Function{kernel, context}, SUCCESS; }

struct LaunchConfig {
  unsigned grid[3], block[3], shared_bytes;
  Stream* stream;
};

int cuLaunchKernelEx(const LaunchConfig* config, const Function* function, char** parameters, void**) {
  Stream* stream = config->stream;
  ON_STREAM;
  Step step;
  const int error = prepare({function, {config->grid[0]}, {config->block[0]}, config->shared_bytes, parameters}, step);
  if (!error) stream->push(step), launches++;
  return error;
}

// A graph is a list, and runs in the order in which its nodes were added.
using Graph = std::vector<Step>;
int cuGraphCreate(Graph** graph, unsigned) { IN_CONTEXT; return *graph = new Graph, SUCCESS; }
int cuGraphAddKernelNode(size_t* node, Graph* graph, const size_t*, size_t, const KernelNode* kernel) {
  IN_CONTEXT;
  return *node = graph->size(), prepare(*kernel, graph->emplace_back());
}
int cuGraphAddMemsetNode(size_t* node, Graph* graph, const size_t*, size_t, const MemsetNode* fill, Context*) {
  IN_CONTEXT;
  return *node = graph->size(), graph->push_back([it = *fill] { std::memset(it.to, it.byte, it.width * it.height); }), SUCCESS;
}
int cuGraphAddDependencies_v2(Graph*, const size_t* from, const size_t* to, const void*, size_t) { return *from + 1 == *to ? SUCCESS : INVALID_VALUE; }
int cuGraphInstantiateWithFlags(Graph** ready, const Graph* graph, size_t) { return *ready = new Graph(*graph), SUCCESS; }
int cuGraphDestroy(Graph* graph) { return delete graph, SUCCESS; }
int cuGraphExecDestroy(Graph* graph) { return delete graph, SUCCESS; }
int cuGraphLaunch(const Graph* graph, Stream* stream) {
  ON_STREAM;
  for (const Step& step : *graph) stream->push(step);
  return launches++, SUCCESS;
}
}
