import { openDevice } from 'scoria';

const gpu = await openDevice({ imageProcessing: 'qcom' });
const view = gpu.createWeightView({
  filterSize: { width: 3, height: 3 },
  filterCenter: { x: 1, y: 1 },
  numPhases: 1,
  weights: Array(9).fill(1 / 9),
});
console.log(process.arch, gpu.adapter.name, gpu.imageProcessing.path, view.constructor.name);
await gpu.dispose();
