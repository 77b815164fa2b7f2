import { timeAll } from './filters/contenders.js';
import { timeFiles } from './filters/files.js';
import { convolution, makePicture, type Operation, type Picture, SIZES, type Work } from './filters/work.js';
import { printTable, type Suite } from './harness.js';

function scaled({ width, height }: Picture, factor: number, resident = false): Operation {
  const kernel = resident ? 'catmull-rom' : 'lanczos3';
  return { name: 'resize', width: Math.round(width * factor), height: Math.round(height * factor), kernel };
}

function atSize(size: string, picture: Picture, resident: boolean): Work[] {
  const operations: [string, Operation][] = [
    ['blur, sigma 4', { name: 'blur', sigma: 4 }],
    ['7x7 convolution', convolution(7)],
    ['to a third', scaled(picture, 1 / 3, resident)],
  ];
  return operations.map(([name, operation]) => ({
    title: `${size} ${name}${resident ? ', on the GPU' : ''}`,
    picture,
    operation,
    resident,
  }));
}

function atOtherSettings(picture: Picture): Work[] {
  const operations: [string, Operation][] = [
    ...[1, 16, 50].map((sigma): [string, Operation] => [`blur, sigma ${sigma}`, { name: 'blur', sigma }]),
    ...[3, 15].map((side): [string, Operation] => [`${side}x${side} convolution`, convolution(side)]),
    ...[0.025, 0.125, 0.75].map((factor): [string, Operation] => [`scaled by ${factor}`, scaled(picture, factor)]),
  ];
  // sharp enlarges with another kernel and a slight shift, so its result passes the check only on a smooth picture.
  const smooth = makePicture(picture, 4, 16);
  return [
    ...operations.map(([name, operation]) => ({ title: `1080p ${name}`, picture, operation })),
    { title: '1080p scaled by 2', picture: smooth, operation: scaled(picture, 2) },
  ];
}

export default {
  summary: 'the filters at other sizes and settings, and from file to file',
  async run(gpu) {
    const sizes = (['256x256', '1080p', '8K'] as const).map((size) => [size, makePicture(SIZES[size], 4)] as const);
    const works = [
      ...sizes.flatMap(([size, picture]) => atSize(size, picture, false)),
      ...atOtherSettings(sizes[1][1]),
      ...sizes.flatMap(([size, picture]) => atSize(size, picture, true)),
    ];
    printTable('Filters at other sizes and settings', await timeAll(gpu, works));
    await timeFiles(gpu);
  },
} satisfies Suite;
