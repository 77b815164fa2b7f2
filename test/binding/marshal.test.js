import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { addon, createInstance, driverSources } from '#binding';
import { openDevice, UnsupportedError, VulkanError } from 'scoria';
import { assertInvalid } from '../support/device.js';
import { skipUnless } from '../support/skip.js';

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

describe('the marshaller, on a device', () => {
  let vulkan, gpu;
  const open = async (context, features) => {
    const spy = mock.method(addon().Vulkan.prototype, 'start');
    gpu = await openDevice({ features }).catch((error) => {
      skipUnless(context, !(error instanceof UnsupportedError), error.message);
      throw error;
    });
    vulkan = spy.mock.calls[0].this;
  };
  afterEach(() => {
    mock.restoreAll();
    return gpu?.dispose();
  });

  it('returns an address, as a bigint', async function () {
    await open(this, ['bufferDeviceAddress']);
    const SHADER_DEVICE_ADDRESS = 0x2_0000;
    const addresses = [0, 1].map(() => {
      const buffer = vulkan.createBuffer(256, SHADER_DEVICE_ADDRESS, { required: 0, preferred: 0 });
      return vulkan.call('vkGetBufferDeviceAddress', { pInfo: { buffer } }).returnValue;
    });
    assert.deepEqual(
      addresses.map((address) => typeof address),
      ['bigint', 'bigint'],
    );
    assert.ok(addresses[0] !== addresses[1] && addresses.every((address) => address > 0n));
  });

  it("calls a promoted command by its extension's name, where the device has only that", async function () {
    await open(this, ['maintenance5']);
    const { pGranularity } = vulkan.call('vkGetRenderingAreaGranularity', { pRenderingAreaInfo: {} });
    assert.ok(pGranularity.width >= 1);
  });

  it('follows a list of pointers', async function () {
    await open(this, ['accelerationStructure']);
    const geometry = { geometryType: 'VK_GEOMETRY_TYPE_AABBS_KHR', geometry: { aabbs: { stride: 24 } } };
    const sizeOf = (geometries) =>
      vulkan.call('vkGetAccelerationStructureBuildSizesKHR', {
        buildType: 'VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR',
        pBuildInfo: { type: 'VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR', ...geometries },
        pMaxPrimitiveCounts: [1000, 5000],
      }).pSizeInfo.accelerationStructureSize;
    const size = sizeOf({ ppGeometries: [[geometry], [geometry]] });
    assert.equal(size, sizeOf({ pGeometries: [geometry, geometry] }));
    assert.ok(size > sizeOf({ ppGeometries: [[geometry]] }));
  });
});
