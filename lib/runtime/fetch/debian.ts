// Unpacks Debian packages without root. apt runs on private lists, so the machine's own packages are left alone.
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { capture, findProgram } from './programs.js';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

export const DEBIAN_ARCHITECTURES: Record<string, { name: string; triplet: string }> = {
  x64: { name: 'amd64', triplet: 'x86_64-linux-gnu' },
  arm64: { name: 'arm64', triplet: 'aarch64-linux-gnu' },
};

export const LIBRARIES = /^(lib|zlib)/;
/** A process has one C and C++ runtime, and Node has already loaded it. */
export const LIBRARIES_BUT_RUNTIME = /^(?!libc6$|libstdc\+\+6$|libgcc-s1$)(lib|zlib)/;

export interface DebianPackages {
  suite: 'bookworm' | 'bookworm-backports' | 'trixie' | 'trixie-backports';
  packages: string[];
  /** Which of their dependencies to unpack too; none by default. */
  dependencies?: RegExp;
  /** As in `process.arch`. */
  arch?: string;
}

export function hasDebianClient(): boolean {
  return process.arch in DEBIAN_ARCHITECTURES && existsSync(KEYRING) && findProgram('apt-get') !== undefined;
}

async function findMirror(): Promise<string> {
  const format = ['--no-release-info', '--format', '$(REPO_URI) $(RELEASE) $(COMPONENT)'];
  const sources = await capture('apt-get', ['indextargets', ...format]);
  const mirror = /^(\S*debian\S*) (bookworm|trixie|forky|sid|(old|un)?stable|testing) main$/m;
  const [, uri] = mirror.exec(sources) ?? /^(\S+) (bookworm|trixie) main$/m.exec(sources) ?? [];
  if (!uri) throw new Error("apt's settings name no mirror of Debian 12 or later.");
  return uri;
}

async function download(
  apt: string,
  { suite, packages, dependencies, arch = process.arch }: DebianPackages,
): Promise<string[]> {
  await mkdir(join(apt, 'lists/partial'), { recursive: true });
  const mirror = await findMirror();
  const suites = new Set([suite.replace('-backports', ''), suite]);
  const sources = [...suites].map((name) => `deb [signed-by=${KEYRING}] ${mirror} ${name} main\n`);
  await writeFile(join(apt, 'sources.list'), sources.join(''));
  const settings = {
    'Dir::Etc::SourceList': join(apt, 'sources.list'),
    'Dir::Etc::SourceParts': '/dev/null',
    'Dir::Etc::Preferences': '/dev/null',
    'Dir::Etc::PreferencesParts': '/dev/null',
    'Dir::State': apt,
    'Dir::State::Lists': join(apt, 'lists'),
    'Dir::State::Status': '/dev/null',
    'Dir::Cache': apt,
    'APT::Architecture': DEBIAN_ARCHITECTURES[arch].name,
    'APT::Architectures': DEBIAN_ARCHITECTURES[arch].name,
    'APT::Install-Recommends': 'false',
    'Acquire::Languages': 'none',
    'Acquire::Retries': '3',
  };
  // A file, since only a file can clear the machine's hooks, which would act on the machine's own state.
  const lines = Object.entries(settings).map(([key, value]) => `${key} "${value}";`);
  const hooks = ['Pre-Invoke', 'Post-Invoke', 'Post-Invoke-Success'].map((hook) => `#clear APT::Update::${hook};`);
  await writeFile(join(apt, 'apt.conf'), [...lines, ...hooks, '#clear APT::Default-Release;', ''].join('\n'));
  const aptGet = (...args: string[]): Promise<string> =>
    capture('apt-get', ['--config-file', join(apt, 'apt.conf'), ...args], { cwd: apt });

  await aptGet('update', '--error-on=any');
  const wanted = new Set(packages);
  if (dependencies) {
    const plan = await aptGet('install', '--simulate', '--target-release', suite, ...packages);
    for (const [, name] of plan.matchAll(/^Inst (\S+)/gm)) if (dependencies.test(name)) wanted.add(name);
  }
  await aptGet('download', '--target-release', suite, ...wanted);
  return (await readdir(apt)).filter((name) => name.endsWith('.deb')).map((name) => join(apt, name));
}

/** Unpacks packages into `folder`, laid out as they would be under `/`. */
export async function unpackDebian(folder: string, request: DebianPackages): Promise<void> {
  if (!hasDebianClient()) throw new Error(`This needs Debian's apt, to fetch ${request.packages.join(', ')}.`);
  const apt = join(folder, 'apt');
  for (const file of await download(apt, request)) await capture('dpkg-deb', ['--extract', file, folder]);
  await rm(apt, { recursive: true });
}

/** Moves the unpacked libraries, from Debian's two folders for them, into lib/. */
export async function gatherLibraries(folder: string, arch: string = process.arch): Promise<void> {
  await mkdir(join(folder, 'lib'), { recursive: true });
  for (const base of ['lib', 'usr/lib']) {
    const source = join(folder, base, DEBIAN_ARCHITECTURES[arch].triplet);
    if (!existsSync(source)) continue;
    for (const name of await readdir(source)) await rename(join(source, name), join(folder, 'lib', name));
  }
}
