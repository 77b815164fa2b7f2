// Lets a library that was built for Debian 13's C and C++ runtimes load into a Node that runs on Debian 12's.
// The validation layer needs only a few of the newer symbols, and can do without each, so its imports are edited.
import { readFile, rm, writeFile } from 'node:fs/promises';

const NEWER_VERSIONS = ['GLIBC_2.38', 'GLIBCXX_3.4.32', 'CXXABI_1.3.15'];
/** Without this prefix, each is the older function, which differs only in not reading "0b". */
const C23_PREFIX = '__isoc23_';
/** A marker that is never called, and a function that is called only to end the process. */
const OPTIONAL_SYMBOLS = ['_ZSt21ios_base_library_initv', '__cxa_call_terminate'];

// Numbers and offsets are those of little-endian ELF64.
const SECTION_TYPES = { symbols: 11, neededVersions: 0x6ffffffe, symbolVersions: 0x6fffffff };
const SECTION_HEADER_BYTES = 64;
const SYMBOL_BYTES = 24;
const WEAK_VERSION = 2;
const ANY_VERSION = 1;
const WEAK_FUNCTION = 0x22;

function readSections(elf: Buffer): { type: number; bytes: Buffer; link: number }[] {
  return Array.from({ length: elf.readUInt16LE(60) }, (_, index) => {
    const header = elf.subarray(Number(elf.readBigUInt64LE(40)) + index * SECTION_HEADER_BYTES);
    const [offset, size] = [24, 32].map((at) => Number(header.readBigUInt64LE(at)));
    return { type: header.readUInt32LE(4), bytes: elf.subarray(offset, offset + size), link: header.readUInt32LE(40) };
  });
}

/** The records of a list in which each holds the distance to the next at byte 12. */
function* chain(record: Buffer): Generator<Buffer> {
  yield record;
  if (record.readUInt32LE(12) !== 0) yield* chain(record.subarray(record.readUInt32LE(12)));
}

export async function backportLibrary(path: string): Promise<void> {
  const elf = await readFile(path);
  const sections = readSections(elf);
  const [symbols, neededVersions, symbolVersions] = Object.values(SECTION_TYPES).map(
    (wanted) => sections.filter(({ type }) => type === wanted)[0],
  );
  const strings = sections[symbols.link].bytes;
  const nameAt = (offset: number): string => strings.toString('latin1', offset, strings.indexOf(0, offset));

  const newer = [...chain(neededVersions.bytes)]
    .flatMap((library) => [...chain(library.subarray(library.readUInt32LE(8)))])
    .filter((version) => NEWER_VERSIONS.includes(nameAt(version.readUInt32LE(8))));
  for (const version of newer) version.writeUInt16LE(WEAK_VERSION, 4);
  const newerIndices = newer.map((version) => version.readUInt16LE(6));

  for (let index = 0; index < symbols.bytes.length / SYMBOL_BYTES; index++) {
    if (!newerIndices.includes(symbolVersions.bytes.readUInt16LE(2 * index))) continue;
    symbolVersions.bytes.writeUInt16LE(ANY_VERSION, 2 * index);
    const symbol = symbols.bytes.subarray(index * SYMBOL_BYTES);
    const name = nameAt(symbol.readUInt32LE(0));
    if (name.startsWith(C23_PREFIX)) symbol.writeUInt32LE(symbol.readUInt32LE(0) + C23_PREFIX.length);
    else if (OPTIONAL_SYMBOLS.includes(name)) symbol.writeUInt8(WEAK_FUNCTION, 4);
    else throw new Error(`${path} needs ${name}, which older systems lack.`);
  }
  // Never in place: conda's files are hard links into its own cache.
  await rm(path);
  await writeFile(path, elf);
}
