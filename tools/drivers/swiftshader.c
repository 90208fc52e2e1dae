/* SwiftShader, as a Vulkan driver that Blender accepts.
 *
 * Blender refuses a device that lacks some features which only its own engines and interface use.
 * This driver reports them, and takes them out again when the device is created. So it is good for
 * PostFX's passes in the background, and not for EEVEE, Workbench or a window. */

#include <dlfcn.h>
#include <string.h>
#include <vulkan/vulkan.h>

static void *swiftshader(const char *symbol)
{
  return dlsym(dlopen("/usr/lib/chromium/libvk_swiftshader.so", RTLD_NOW), symbol);
}

static struct {
  PFN_vkVoidFunction vkGetPhysicalDeviceFeatures, vkGetPhysicalDeviceFeatures2, vkCreateDevice;
} real;

#define REAL(name) ((PFN_##name)real.name)

static void set_core_features(VkPhysicalDeviceFeatures *features, VkBool32 value)
{
  features->dualSrcBlend = value;
  features->geometryShader = value;
  features->logicOp = value;
  features->multiViewport = value;
}

static void set_chained_features(VkBaseOutStructure *link, VkBool32 value)
{
  for (; link; link = link->pNext) {
    switch (link->sType) {
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
        set_core_features(&((VkPhysicalDeviceFeatures2 *)link)->features, value);
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
        ((VkPhysicalDeviceVulkan11Features *)link)->shaderDrawParameters = value;
        break;
      case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
        ((VkPhysicalDeviceVulkan12Features *)link)->shaderOutputLayer = value;
        ((VkPhysicalDeviceVulkan12Features *)link)->shaderOutputViewportIndex = value;
        break;
      default:
        break;
    }
  }
}

static void our_vkGetPhysicalDeviceFeatures(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures *features)
{
  REAL(vkGetPhysicalDeviceFeatures)(gpu, features);
  set_core_features(features, VK_TRUE);
}

static void our_vkGetPhysicalDeviceFeatures2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *features)
{
  REAL(vkGetPhysicalDeviceFeatures2)(gpu, features);
  set_chained_features((VkBaseOutStructure *)features, VK_TRUE);
}

static VkResult our_vkCreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *request,
                                   const VkAllocationCallbacks *allocator, VkDevice *device)
{
  if (request->pEnabledFeatures) {
    set_core_features((VkPhysicalDeviceFeatures *)request->pEnabledFeatures, VK_FALSE);
  }
  set_chained_features((VkBaseOutStructure *)request->pNext, VK_FALSE);
  return REAL(vkCreateDevice)(gpu, request, allocator, device);
}

/* The two functions that Vulkan's loader looks for. */

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *wanted)
{
  PFN_vkVoidFunction function = ((PFN_vkGetInstanceProcAddr)swiftshader(__func__))(instance, wanted);
#define INTERCEPT(name) \
  if (function && strcmp(wanted, #name) == 0) { \
    real.name = function; \
    return (PFN_vkVoidFunction)our_##name; \
  }
  INTERCEPT(vkGetPhysicalDeviceFeatures)
  INTERCEPT(vkGetPhysicalDeviceFeatures2)
  INTERCEPT(vkCreateDevice)
  return function;
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
  VkResult (*negotiate)(uint32_t *) = swiftshader(__func__);
  return negotiate(version);
}
