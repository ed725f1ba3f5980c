#include <stdio.h>
#include <vulkan/vulkan.h>

void list_devices() {
    VkInstanceCreateInfo wish = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;
    VkPhysicalDevice device;
    VkPhysicalDeviceProperties properties;
    uint32_t count = 1;
    if (vkCreateInstance(&wish, nullptr, &instance) || vkEnumeratePhysicalDevices(instance, &count, &device) < 0 || !count)
        return;
    vkGetPhysicalDeviceProperties(device, &properties);
    printf("Vulkan0: %s\n", properties.deviceName);
}
