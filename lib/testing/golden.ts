// Checks a picture against a PNG that was approved earlier.
import { AssertionError } from 'node:assert';
import { resolve } from 'node:path';
import { types } from 'node:util';
import {
  checkBoolean,
  checkInteger,
  checkNumber,
  checkOptions,
  checkPath,
  checkString,
  expected,
  isRecord,
} from '../base/check.js';
import { compare, type Criteria, isIdentical } from './compare.js';
import { type LayerOption, type Picture, readRaster } from './picture.js';
import { readPng, writePng } from './png.js';
import { clearFailure, type Failure, recordFailure } from './report.js';
import { type Rgba, toRgba } from './rgba.js';
import { running } from './running.js';

/** The options of `expectGolden`. */
export interface GoldenOptions extends LayerOption {
  /** How many 8-bit levels each channel may be off. Default: 2, which covers drivers' rounding. */
  tolerance?: number;
  /** How many pixels may be further off. Default: 0. */
  maxDifferingPixels?: number;
  /** Also lets pass what pixelmatch finds hard to see, or an antialiased edge. Its `threshold` is 0 to 1; default 0.1. */
  perceptual?: boolean | { threshold?: number };
  /** Where failures are written. Default: the variable `SCORIA_REPORT_DIR`, or else `scoria-report`. */
  reportDirectory?: string;
}

const OPTIONS = ['layer', 'tolerance', 'maxDifferingPixels', 'perceptual', 'reportDirectory'];

const isSet = (variable: string): boolean => !/^(|0|false)$/i.test(process.env[variable] ?? '');
const isMissing = (error: NodeJS.ErrnoException): boolean => error.code === 'ENOENT';
const sizeText = ({ width, height }: Rgba): string => `${width}x${height}`;

function checkPngPath(golden: string | URL): string {
  const path = checkPath(golden, 'golden');
  if (/\.png$/i.test(path)) return resolve(path);
  throw expected('golden', 'the path or file URL of a .png', path);
}

function checkCriteria({ tolerance = 2, perceptual = false }: GoldenOptions): Criteria {
  const { threshold = 0.1 } = isRecord(perceptual) ? checkOptions(perceptual, 'perceptual', ['threshold']) : {};
  const isPerceptual = isRecord(perceptual) || checkBoolean(perceptual, 'perceptual');
  return {
    tolerance: checkNumber(tolerance, 'tolerance', 0, 255),
    threshold: isPerceptual ? checkNumber(threshold, 'perceptual.threshold', 0, 1) : undefined,
  };
}

/** `golden` is an error if it could not be read. */
async function findFailure(
  actual: Rgba,
  golden: Rgba | Error,
  criteria: Criteria,
  allowed: number,
): Promise<Failure | undefined> {
  if (types.isNativeError(golden)) {
    return {
      problem: isMissing(golden) ? 'The golden does not exist.' : `The golden cannot be read: ${golden.message}`,
      actual,
    };
  }
  if (isIdentical(actual, golden)) return undefined;
  if (sizeText(actual) !== sizeText(golden)) {
    return { problem: `The picture is ${sizeText(actual)}, but the golden is ${sizeText(golden)}.`, actual, golden };
  }
  const comparison = await compare(actual, golden, criteria);
  const { differences } = comparison;
  if (differences.count <= allowed) return undefined;
  const how = criteria.threshold === undefined ? `by more than ${criteria.tolerance}` : 'visibly';
  const worst = differences.describeWorst((x, y) => {
    const at = (y * actual.width + x) * 4;
    return [actual.data.subarray(at, at + 4), golden.data.subarray(at, at + 4)];
  });
  const problem = `${differences.describeExtent(actual.width * actual.height, how, allowed)}. The worst: ${worst}.`;
  return { problem, actual, golden, difference: comparison.draw() };
}

/**
 * Rejects unless a picture matches a PNG, whose path is relative to the working directory. A failure writes the
 * pictures and an HTML report. With `SCORIA_UPDATE_GOLDENS=1`, and outside CI, it writes the PNG instead.
 * The PNG of a picture with several layers holds them all, one below another, unless `layer` picks one.
 * @example await expectGolden(frame, 'test/golden/scene.png');
 */
export async function expectGolden(picture: Picture, golden: string | URL, options: GoldenOptions = {}): Promise<void> {
  const path = checkPngPath(golden);
  const criteria = checkCriteria(checkOptions(options, '', OPTIONS));
  const allowed = checkInteger(options.maxDifferingPixels ?? 0, 'maxDifferingPixels');
  const { reportDirectory = process.env.SCORIA_REPORT_DIR || 'scoria-report' } = options;
  const entry = { folder: resolve(checkString(reportDirectory, 'reportDirectory')), path, ...running };
  const [raster, stored] = await Promise.all([
    readRaster(picture, options.layer),
    readPng(path).catch((error: Error) => error),
  ]);
  const actual = toRgba(raster);
  const inCi = isSet('CI');
  if (isSet('SCORIA_UPDATE_GOLDENS') && !inCi) {
    if (types.isNativeError(stored) || !isIdentical(actual, stored)) {
      await writePng(path, actual);
      console.error(`scoria/testing: wrote ${path}`);
    }
    return clearFailure(entry);
  }
  const failure = await findFailure(actual, stored, criteria, allowed);
  if (!failure) return clearFailure(entry);
  const { layers, height } = raster;
  const stacking = layers > 1 ? ` Its ${layers} layers lie one below another, each ${height / layers} rows high.` : '';
  const problem = failure.problem + stacking;
  const files = await recordFailure(entry, { ...failure, problem }).catch(
    (error: Error) => `No report was written: ${error.message}`,
  );
  const remedy = `To accept this picture, run with SCORIA_UPDATE_GOLDENS=1${inCi ? ', but not in CI, which never writes goldens' : ''}.`;
  // A golden that cannot be read may be right, so nothing advises replacing it.
  const isUnreadable = types.isNativeError(stored) && !isMissing(stored);
  throw new AssertionError({ message: `${path}: ${problem}\n${files}${isUnreadable ? '' : `\n${remedy}`}` });
}
