import assert from 'node:assert/strict';
import { createInstance, driverSources } from '#binding';
import { VulkanError } from 'scoria';
import { assertInvalid } from '../support/device.js';

describe('the marshaller', () => {
  let vulkan;
  let physicalDevice;
  const formatProperties = (args) =>
    vulkan.call('vkGetPhysicalDeviceImageFormatProperties', { physicalDevice, ...args });
  const chained = (pNext) => vulkan.call('vkGetPhysicalDeviceProperties2', { physicalDevice, pProperties: { pNext } });

  before(async () => {
    vulkan = await createInstance(driverSources().at(-1), false);
    [physicalDevice] = vulkan.call('vkEnumeratePhysicalDevices', {}).pPhysicalDevices;
  });
  after(() => vulkan.close());

  it('takes constants by number or by name, and flags as a list', () => {
    const byName = formatProperties({
      format: 'VK_FORMAT_R8G8B8A8_UNORM',
      type: 'VK_IMAGE_TYPE_2D',
      usage: ['VK_IMAGE_USAGE_SAMPLED_BIT', 'VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT'],
    });
    assert.deepEqual(byName, formatProperties({ format: 37, type: 1, usage: 0x14 }));
    assert.ok(byName.pImageFormatProperties.maxExtent.height >= 4096);
  });

  it('reads a chain back beside its head: text, arrays and nested structs', () => {
    const { pProperties } = chained([
      { sType: 'VkPhysicalDeviceIDProperties' },
      { sType: 'VkPhysicalDeviceDriverProperties' },
    ]);
    assert.equal(pProperties.deviceUUID.length, 16);
    assert.match(pProperties.driverName, /^[ -~]+$/);
    assert.ok(pProperties.properties.limits.viewportBoundsRange[0] <= -8192);
  });

  it('names the path of what it cannot fill', async () => {
    await assertInvalid(() => formatProperties({ format: 'VK_FORMAT_NONE' }), 'format');
    await assertInvalid(() => formatProperties({ usage: ['VK_IMAGE_USAGE_SAMPLED_BIT', 4] }), 'usage[1]');
    await assertInvalid(() => formatProperties({ format: 1.5 }), 'format');
    await assertInvalid(() => chained([{ sType: 'VkExtent2D' }]), 'pProperties.pNext[0].sType');
    await assertInvalid(
      () => chained([{ sType: 'VkPhysicalDeviceIDProperties', uuid: 1 }]),
      'pProperties.pNext[0].uuid',
    );
    const tooLong = { sType: 'VkPhysicalDeviceIDProperties', deviceUUID: new Array(17).fill(0) };
    await assertInvalid(() => chained([tooLong]), 'pProperties.pNext[0].deviceUUID');
  });

  it('refuses a handle that is not live, and a chain that contains itself', async () => {
    await assertInvalid(() => formatProperties({ physicalDevice: 9999 }), 'physicalDevice', { message: /live handle/ });
    const loop = { sType: 'VkPhysicalDeviceIDProperties' };
    loop.pNext = [loop];
    assert.throws(() => chained([loop]), /nested too deeply/);
  });

  it("turns the driver's failure into a VulkanError, on either thread", async () => {
    const args = { physicalDevice, format: 'VK_FORMAT_BC1_RGBA_UNORM_BLOCK', type: 1, usage: 0x20 };
    const isRefusal = (error) => error instanceof VulkanError && error.result === 'VK_ERROR_FORMAT_NOT_SUPPORTED';
    assert.throws(() => formatProperties(args), isRefusal);
    await assert.rejects(vulkan.callAsync('vkGetPhysicalDeviceImageFormatProperties', args), isRefusal);
  });
});
