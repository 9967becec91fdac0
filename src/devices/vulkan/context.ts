import { type Adapter, chooseAdapter } from "./adapter.js";
import { type Commands, create, deviceCommands } from "./api.js";
import { Instance } from "./instance.js";
import { type Handle, pack, stringArray } from "./structs.js";

/** One logical device, with the instance that it belongs to. */
export interface Context {
  readonly instance: Instance;
  readonly adapter: Adapter;
  readonly device: Handle;
  readonly vk: Commands;
}

export function openContext(adapterName: string | undefined, validate: boolean): Context {
  const instance = new Instance(validate);
  try {
    const adapter = chooseAdapter(instance, adapterName);
    const { extensions, structs } = adapter.request;
    const info = pack("VkDeviceCreateInfo", {
      pNext: structs,
      queueCreateInfoCount: 1,
      pQueueCreateInfos: pack("VkDeviceQueueCreateInfo", {
        queueFamilyIndex: adapter.queueFamily,
        queueCount: 1,
        pQueuePriorities: Float32Array.of(1),
      }),
      enabledExtensionCount: extensions.length,
      ppEnabledExtensionNames: stringArray(extensions),
    });
    const device = create("the Vulkan device", (out) => {
      return instance.vk.vkCreateDevice(adapter.handle, info, null, out);
    });
    return { instance, adapter, device, vk: deviceCommands(instance.vk, device) };
  } catch (error) {
    instance.destroy();
    throw error;
  }
}
