import { timeAll } from './filters/contenders.js';
import { plainLoopRow } from './filters/plain-loop.js';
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
      { title: 'blur, sigma 4', picture, operation: BLUR },
      { title: '7x7 convolution', picture, operation: convolution(7) },
      { title: 'to 720p, Lanczos 3', picture, operation: SHRINK },
      { title: 'to 720p, Lanczos 3, RGB', picture: makePicture(picture, 3), operation: SHRINK },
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
    printTable('Filters on a 4K picture, from Buffer to Buffer or on the GPU', [
      ...rows,
      await plainLoopRow(gpu, picture),
    ]);
  },
} satisfies Suite;
