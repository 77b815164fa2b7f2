// Unpacks Debian packages without root. apt runs on private lists, so the machine's own packages are left alone.
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ensureEntry } from './entry.js';
import { capture, findProgram } from './programs.js';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

/** Each processor's name in a compiler's target, by its name in `process.arch`. */
export const PROCESSORS: Record<string, string> = { x64: 'x86_64', arm64: 'aarch64' };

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

async function download(apt: string, { suite, packages, dependencies, sources, arch }: DebianPackages): Promise<void> {
  await mkdir(join(apt, 'lists/partial'), { recursive: true });
  const suites = [...new Set([suite.replace('-backports', ''), suite])].join(' ');
  const list = `Types: deb${sources ? ' deb-src' : ''}\nURIs: ${await findMirror()}\nSuites: ${suites}\n`;
  await writeFile(join(apt, 'private.sources'), `${list}Components: main\nSigned-By: ${KEYRING}\n`);
  const architecture = arch === 'x64' ? 'amd64' : arch;
  // A file, since only a file can clear the machine's hooks, which would act on the machine's own state.
  const settings = `
    Dir::Etc { SourceList "/dev/null"; SourceParts "${apt}"; Preferences "/dev/null"; PreferencesParts "/dev/null"; };
    Dir { State "${apt}"; State::Lists "${apt}/lists"; State::Status "/dev/null"; Cache "${apt}"; };
    APT { Architecture "${architecture}"; Architectures "${architecture}"; Install-Recommends "false"; };
    APT::Default-Release "${suite}"; Acquire { Languages "none"; Retries "3"; };
    ${['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'].map((hook) => `#clear APT::Update::${hook};\n`).join('')}`;
  await writeFile(join(apt, 'apt.conf'), settings);
  const aptGet = (...args: string[]): Promise<string> => capture('apt-get', ['-c', 'apt.conf', ...args], { cwd: apt });
  await aptGet('update', '--error-on=any');
  const plan = dependencies ? await aptGet('install', '--simulate', ...packages) : '';
  const needed = [...plan.matchAll(/^Inst (\S+)/gm)].map(([, name]) => name).filter((name) => dependencies?.test(name));
  await aptGet('download', ...new Set([...packages, ...needed]));
  if (sources) await aptGet('source', '--download-only', ...sources);
}

/** Unpacks packages into `folder`, laid out as they would be under `/`, but with all their libraries in lib/. */
export async function unpackDebian(folder: string, { arch = process.arch, ...request }: DebianPackages): Promise<void> {
  if (!hasDebianClient()) throw new Error(`This needs Debian's apt, to fetch ${request.packages.join(', ')}.`);
  const [apt, lib, src] = ['apt', 'lib', 'usr/src'].map((name) => join(folder, name));
  await download(apt, { ...request, arch });
  for (const made of [lib, src]) await mkdir(made, { recursive: true });
  for (const file of await readdir(apt)) {
    if (file.endsWith('.deb')) await capture('dpkg-deb', ['--extract', join(apt, file), folder]);
    if (/\.orig\.tar\.\w+$/.test(file)) await capture('tar', ['-xf', join(apt, file), '--no-same-owner', '-C', src]);
  }
  await rm(apt, { recursive: true });
  for (const source of ['lib', 'usr/lib'].map((base) => join(folder, base, `${PROCESSORS[arch]}-linux-gnu`))) {
    for (const name of await readdir(source).catch(() => [])) await rename(join(source, name), join(lib, name));
  }
}

export function debianEntry(name: string, request: DebianPackages): Promise<string> {
  return ensureEntry(name, (folder) => unpackDebian(folder, request));
}
