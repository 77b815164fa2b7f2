import { timeAll } from './filters/contenders.js';
import { floorRow } from './filters/floor.js';
import { convolution, makePicture, type Operation, SIZES } from './filters/work.js';
import { printTable, type Suite } from './harness.js';

const BLUR: Operation = { name: 'blur', sigma: 4 };
const SHRINK = { name: 'resize', width: 1280, height: 720, kernel: 'lanczos3' } as const;

export default {
  summary: 'the filters at 4K, beside sharp, OpenCV and PyTorch',
  async run(gpu) {
    const picture = makePicture(SIZES['4K'], 4);
    const resident = true;
    const rows = await timeAll(gpu, [
      { title: 'blur, sigma 4', picture, operation: BLUR, goals: { sharp: 15, OpenCV: 6 } },
      { title: '7x7 convolution', picture, operation: convolution(7), goals: { sharp: 40, OpenCV: 6 } },
      { title: 'to 720p, Lanczos 3', picture, operation: SHRINK, goals: { sharp: 8 } },
      { title: 'to 720p, Lanczos 3, RGB', picture: makePicture(picture, 3), operation: SHRINK, goals: { sharp: 3 } },
      { title: 'blur, on the GPU', picture, operation: BLUR, resident, goals: { PyTorch: 6 } },
      { title: 'convolution, on the GPU', picture, operation: convolution(7), resident, goals: { PyTorch: 4 } },
      {
        title: 'to 720p, bicubic, on the GPU',
        picture,
        operation: { ...SHRINK, kernel: 'catmull-rom' },
        resident,
        goals: { PyTorch: 2 },
      },
    ]);
    printTable('Filters on a 4K picture, from Buffer to Buffer or on the GPU', [...rows, await floorRow(gpu, picture)]);
  },
} satisfies Suite;
