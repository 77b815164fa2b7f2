import { type Device, type DeviceOptions, openDevice } from '../index.js';

export async function withDevice<T>(options: DeviceOptions, use: (gpu: Device) => T | Promise<T>): Promise<T> {
  const gpu = await openDevice(options);
  try {
    return await use(gpu);
  } finally {
    await gpu.dispose();
  }
}
