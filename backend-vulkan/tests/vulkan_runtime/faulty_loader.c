// Stands before Vulkan's loader, and fails the call that the variable FAILING_CALL names.

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4 };
typedef void *(*Finder)(void *, const char *);
static Finder find_in_device;
static int (*real_submit)(void *, unsigned, void *, void *), (*real_allocate)(void *, void *, void *, void *);

static int fails(const char *call) { return getenv("FAILING_CALL") && !strcmp(getenv("FAILING_CALL"), call); }

static int submit(void *queue, unsigned count, void *work, void *fence) {
  return fails("submit") ? DEVICE_LOST : real_submit(queue, count, work, fence);
}

static int allocate(void *device, void *info, void *hooks, void *memory) {
  return fails("allocate") ? OUT_OF_DEVICE_MEMORY : real_allocate(device, info, hooks, memory);
}

static void *find(void *device, const char *name) {
  void *found = find_in_device(device, name);
  if (!strcmp(name, "vkQueueSubmit")) return real_submit = found, submit;
  if (!strcmp(name, "vkAllocateMemory")) return real_allocate = found, allocate;
  return found;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
  void *found = ((Finder)dlsym(dlopen(getenv("REAL_LOADER"), RTLD_NOW), __func__))(instance, name);
  return strcmp(name, "vkGetDeviceProcAddr") ? found : (find_in_device = found, find);
}
