// Runs `<file>.<export>` with a JSON argument, in a process or a worker, and hands back what it returns.
import { isMainThread, parentPort, workerData } from 'node:worker_threads';

const [name, argument] = isMainThread ? [process.argv[2], JSON.parse(process.argv[3])] : workerData;
const [file, program] = name.split('.');
const result = await (await import(`./${file}.js`))[program](argument);
if (isMainThread) console.log(JSON.stringify(result));
else parentPort.postMessage({ result });
