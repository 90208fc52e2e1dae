/* Stands in for the kernel's driver of an Iris Xe, so that Mesa's `iris` loads and compiles shaders.
 *
 * Debian's mesa-drm-shim has no shim for Intel. Preload this one before its shim for AMD,
 * which makes the render node appear; every request to that node is answered here. Nothing is
 * executed. A buffer is a range of one sparse file, and its handle is its first page. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <i915_drm.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#define INTEL 0x8086
#define TIGER_LAKE_GT2 0x9a49
#define SUBSLICES 6 /* of 16 execution units each */
#define PAGE 4096ull
#define OUR_OFFSETS (1ull << 50) /* this bit marks an offset into `buffers` */

static int buffers;
static atomic_uint pages_taken = 1, objects_made = 1;

__attribute__((constructor)) static void open_buffers(void)
{
  buffers = memfd_create("buffers", MFD_CLOEXEC);
  if (ftruncate(buffers, 1ull << 42) != 0) {
    abort();
  }
}

/* A query comes twice: first for the answer's length, and then with room for it. */
static void answer_query(struct drm_i915_query_item *item)
{
  const struct drm_i915_query_topology_info topology = {
      .max_slices = 1, .max_subslices = SUBSLICES, .max_eus_per_subslice = 16,
      .subslice_offset = 1, .subslice_stride = 1, .eu_offset = 2, .eu_stride = 2};
  uint8_t masks[2 + 2 * SUBSLICES] = {1, (1 << SUBSLICES) - 1}; /* slices, subslices, units */
  memset(masks + 2, 0xff, 2 * SUBSLICES);

  if (item->query_id != DRM_I915_QUERY_TOPOLOGY_INFO) {
    item->length = -EINVAL;
    return;
  }
  if (item->length > 0) {
    memcpy(mempcpy((void *)item->data_ptr, &topology, sizeof topology), masks, sizeof masks);
  }
  item->length = sizeof topology + sizeof masks;
}

/* Any request that is not listed succeeds, and changes nothing. */
static void answer(unsigned number, void *argument)
{
#define REQUEST(name, type) \
  for (struct type *it = argument; it && number == _IOC_NR(DRM_IOCTL_##name); it = NULL)

  REQUEST(VERSION, drm_version) {
    char *texts[] = {it->name, it->date, it->desc};
    for (int i = 0; i < 3 && texts[i]; i++) {
      memcpy(texts[i], "i915", 4);
    }
    it->name_len = it->date_len = it->desc_len = 4;
    it->version_major = 1;
  }
  REQUEST(GET_CAP, drm_get_cap) { it->value = 1; }
  REQUEST(SYNCOBJ_CREATE, drm_syncobj_create) { it->handle = objects_made++; }
  REQUEST(I915_GETPARAM, drm_i915_getparam) {
    *it->value = it->param == I915_PARAM_CHIPSET_ID             ? TIGER_LAKE_GT2 :
                 it->param == I915_PARAM_CS_TIMESTAMP_FREQUENCY ? 19200000 :
                 it->param == I915_PARAM_MMAP_GTT_VERSION       ? 5 :
                                                                  1; /* it has every feature */
  }
  REQUEST(I915_QUERY, drm_i915_query) {
    for (unsigned i = 0; i < it->num_items; i++) {
      answer_query((struct drm_i915_query_item *)it->items_ptr + i);
    }
  }
  REQUEST(I915_GEM_GET_APERTURE, drm_i915_gem_get_aperture) { it->aper_size = 1ull << 32; }
  REQUEST(I915_GEM_CONTEXT_CREATE, drm_i915_gem_context_create) { it->ctx_id = objects_made++; }
  REQUEST(I915_GEM_CONTEXT_GETPARAM, drm_i915_gem_context_param) {
    it->value = it->param == I915_CONTEXT_PARAM_GTT_SIZE ? 1ull << 48 : 1;
  }
  REQUEST(I915_GEM_CREATE, drm_i915_gem_create) {
    it->handle = atomic_fetch_add(&pages_taken, it->size / PAGE + 1);
  }
  REQUEST(I915_GEM_CREATE_EXT, drm_i915_gem_create_ext) {
    it->handle = atomic_fetch_add(&pages_taken, it->size / PAGE + 1);
  }
  REQUEST(I915_GEM_MMAP_OFFSET, drm_i915_gem_mmap_offset) { it->offset = OUR_OFFSETS | it->handle * PAGE; }
  REQUEST(I915_GEM_MADVISE, drm_i915_gem_madvise) { it->retained = 1; }
}

int ioctl(int file, unsigned long request, ...)
{
  va_list arguments;
  va_start(arguments, request);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);

  if (_IOC_TYPE(request) == DRM_IOCTL_BASE) {
    answer(_IOC_NR(request), argument);
    return 0;
  }
  __typeof__(ioctl) *next = dlsym(RTLD_NEXT, __func__);
  return next(file, request, argument);
}

void *mmap64(void *address, size_t length, int protection, int flags, int file, off64_t offset)
{
  __typeof__(mmap64) *next = dlsym(RTLD_NEXT, __func__);
  return next(address, length, protection, flags, offset & OUR_OFFSETS ? buffers : file, offset & ~OUR_OFFSETS);
}

/* Mesa asks libdrm which card is on the bus. It loads libdrm privately, out of RTLD_NEXT's reach. */
int drmGetDevice2(int file, uint32_t flags, drmDevicePtr *device)
{
  __typeof__(drmGetDevice2) *next = dlsym(dlopen("libdrm.so.2", RTLD_NOW), __func__);
  int error = next(file, flags, device);
  if (error == 0) {
    (*device)->deviceinfo.pci->vendor_id = INTEL;
    (*device)->deviceinfo.pci->device_id = TIGER_LAKE_GT2;
  }
  return error;
}
