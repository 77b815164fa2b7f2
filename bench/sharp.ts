// sharp as the suites time it: on every core, and with no cache to spare it the work of a repeated run.
import { availableParallelism } from 'node:os';
import sharp from 'sharp';

sharp.cache(false);
sharp.concurrency(availableParallelism());

export { sharp };
