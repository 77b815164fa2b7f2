// Unpacks Debian packages without root. apt works in a folder of its own, so the machine's packages are left alone.
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ensureEntry } from './entry.js';
import { capture, findProgram } from './programs.js';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

/** By `process.arch`: the processor's name in Debian and in a compiler's target, and its dynamic linker. */
export const PROCESSORS: Record<string, Record<'debian' | 'target' | 'linker', string>> = {
  x64: { debian: 'amd64', target: 'x86_64', linker: 'ld-linux-x86-64.so.2' },
  arm64: { debian: 'arm64', target: 'aarch64', linker: 'ld-linux-aarch64.so.1' },
};

export const LIBRARIES = /^(lib|zlib)/;
/** A process has one C and C++ runtime, and Node has already loaded it. */
export const LIBRARIES_BUT_RUNTIME = /^(?!libc6$|libstdc\+\+6$|libgcc-s1$)(lib|zlib)/;

export interface DebianPackages {
  suite: `${'bookworm' | 'trixie' | 'forky'}${'' | '-backports'}`;
  packages: string[];
  /** Which of their dependencies to unpack too; none by default. */
  dependencies?: RegExp;
  /** Source packages, whose upstream archives are unpacked into usr/src/. */
  sources?: string[];
  /** As in `process.arch`. */
  arch?: string;
}

export function hasDebianClient(): boolean {
  return process.arch in PROCESSORS && existsSync(KEYRING) && findProgram('apt-get') !== undefined;
}

async function findMirror(): Promise<string> {
  const format = ['--no-release-info', '--format', '$(REPO_URI) $(RELEASE) $(COMPONENT)'];
  const sources = await capture('apt-get', ['indextargets', ...format]);
  const mirror = /^(\S*debian\S*) (bookworm|trixie|forky|sid|(old|un)?stable|testing) main$/m;
  const [, uri] = mirror.exec(sources) ?? /^(\S+) (bookworm|trixie) main$/m.exec(sources) ?? [];
  if (!uri) throw new Error("apt's settings name no mirror of Debian 12 or later.");
  return uri;
}

async function download(apt: string, request: DebianPackages, architecture: string): Promise<void> {
  const { suite, packages, dependencies, sources } = request;
  await mkdir(join(apt, 'lists/partial'), { recursive: true });
  const suites = [...new Set([suite.replace('-backports', ''), suite])].join(' ');
  const list = `Types: deb${sources ? ' deb-src' : ''}\nURIs: ${await findMirror()}\nSuites: ${suites}\n`;
  await writeFile(join(apt, 'private.sources'), `${list}Components: main\nSigned-By: ${KEYRING}\n`);
  // The machine's proxy settings stay. Its hooks would act on its own state, and only a file can clear them.
  const settings = `
    Dir::Etc { SourceList "/dev/null"; SourceParts "${apt}"; Preferences "/dev/null"; PreferencesParts "/dev/null"; };
    Dir { State "${apt}"; State::Lists "${apt}/lists"; State::Status "/dev/null"; Cache "${apt}"; };
    APT { Architecture "${architecture}"; Architectures "${architecture}"; Install-Recommends "false"; };
    APT::Default-Release "${suite}"; Acquire { Languages "none"; Retries "3"; };\n#clear APT::Update;\n`;
  await writeFile(join(apt, 'apt.conf'), settings);
  const aptGet = (...args: string[]): Promise<string> => capture('apt-get', ['-c', 'apt.conf', ...args], { cwd: apt });
  await aptGet('update', '--error-on=any');
  const plan = dependencies ? await aptGet('install', '--simulate', ...packages) : '';
  const needed = [...plan.matchAll(/^Inst (\S+)/gm)].map(([, name]) => name).filter((name) => dependencies?.test(name));
  await aptGet('download', ...new Set([...packages, ...needed]));
  if (sources) await aptGet('source', '--download-only', ...sources);
}

/** Unpacks packages into `folder`, laid out as they would be under `/`, but with all their libraries in lib/. */
export async function unpackDebian(folder: string, request: DebianPackages): Promise<void> {
  if (!hasDebianClient()) throw new Error(`This needs Debian's apt, to fetch ${request.packages.join(', ')}.`);
  const { debian, target } = PROCESSORS[request.arch ?? process.arch];
  const [apt, lib, src] = ['apt', 'lib', 'usr/src'].map((name) => join(folder, name));
  await download(apt, request, debian);
  for (const made of [lib, src]) await mkdir(made, { recursive: true });
  for (const file of await readdir(apt)) {
    if (file.endsWith('.deb')) await capture('dpkg-deb', ['--extract', join(apt, file), folder]);
    if (/\.orig\.tar\.\w+$/.test(file)) await capture('tar', ['-xf', join(apt, file), '--no-same-owner', '-C', src]);
  }
  await rm(apt, { recursive: true });
  for (const source of ['lib', 'usr/lib'].map((base) => join(folder, base, `${target}-linux-gnu`))) {
    for (const name of await readdir(source).catch(() => [])) await rename(join(source, name), join(lib, name));
  }
}

export function debianEntry(name: string, request: DebianPackages): Promise<string> {
  return ensureEntry(name, (folder) => unpackDebian(folder, request));
}

/** The start of a command that runs a program on the libraries that were unpacked into `folder`, glibc among them. */
export function onLibrariesOf(folder: string, arch: string = process.arch): string[] {
  return [join(folder, 'lib', PROCESSORS[arch].linker), '--library-path', join(folder, 'lib')];
}
