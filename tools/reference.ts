// npm run docs: writes docs/api/ from dist/'s declarations and their doc comments. `npm run lint` checks that it is current.
// A method whose generics would hide its meaning gives a plainer form in a `@signature` tag.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { build } from './build/index.js';
import { ROOT } from './project.js';

/** By page: the module, and its declarations. */
const PAGES = {
  'scoria.md': ['scoria', 'index.d.ts'],
  'textures.md': ['scoria/textures', 'textures/index.d.ts'],
  'filters.md': ['scoria/filters', 'filters/index.d.ts'],
  'testing.md': ['scoria/testing', 'testing/index.d.ts'],
};
const { Alias, Class, Function: Callable, Interface, Method, Optional, Type, TypeAlias, Variable } = ts.SymbolFlags;
const GROUPS = [
  ['Functions', Callable],
  ['Classes', Class],
  ['Options and other objects', Interface],
  ['Constants', Variable],
  ['Other types', TypeAlias],
] as const;
const EXPANDED = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseSingleQuotesForStringLiteralType;

const oneLine = (text: string): string =>
  text
    .replace(/\/\*\*[^]*?\*\//g, '')
    .replace(/\s+/g, ' ')
    .replace(/import\(".*?"\)\./g, '')
    .trim();
const codeBlock = (code: string): string => `\`\`\`ts fragment\n${code}\n\`\`\``;
const isOurs = (node: ts.Node): boolean =>
  !/node_modules|generated/.test(node.getSourceFile().fileName.slice(ROOT.length));

class Page {
  /** What the module exports, and then the types that those name. It grows while it is walked. */
  readonly #entries = new Set<ts.Symbol>();
  readonly #exports: ReadonlySet<ts.Symbol>;

  /** `pageOf` is shared, so that a type is described once, on the first page that needs it. */
  constructor(
    private readonly checker: ts.TypeChecker,
    private readonly file: string,
    source: ts.SourceFile,
    private readonly pageOf: Map<ts.Symbol, string>,
  ) {
    this.#exports = new Set(
      checker.getExportsOfModule(checker.getSymbolAtLocation(source)!).map((each) => this.#target(each)),
    );
    for (const symbol of this.#exports) this.#linkTo(symbol);
  }

  write(title: string): string {
    const sections: { symbol: ts.Symbol; text: string }[] = [];
    for (const symbol of this.#entries) sections.push({ symbol, text: this.#describe(symbol) });
    sections.sort((a, b) => a.symbol.name.localeCompare(b.symbol.name, 'en'));
    const groups = GROUPS.flatMap(([heading, flag]) => {
      const members = sections.filter(({ symbol }) => GROUPS.find(([, each]) => symbol.flags & each)?.[1] === flag);
      const index = members.map(({ symbol }) => `[${symbol.name}](${this.#linkTo(symbol)})`).join(', ');
      return members.length > 0 ? [`## ${heading}`, index, ...members.map(({ text }) => text)] : [];
    });
    return `${['<!-- Written by `npm run docs`, from the doc comments in lib/. -->', `# ${title}`, ...groups].join('\n\n')}\n`;
  }

  #target(symbol: ts.Symbol): ts.Symbol {
    return this.checker.getMergedSymbol(symbol.flags & Alias ? this.checker.getAliasedSymbol(symbol) : symbol);
  }

  #linkTo(symbol: ts.Symbol): string {
    if (!this.pageOf.has(symbol)) {
      this.pageOf.set(symbol, this.file);
      this.#entries.add(symbol);
    }
    return `${this.pageOf.get(symbol) === this.file ? '' : this.pageOf.get(symbol)}#${symbol.name.toLowerCase()}`;
  }

  /** The links to scoria's own types that some text names. */
  #linksIn(text: string, scope: ts.Node): Map<string, string> {
    const links = new Map<string, string>();
    for (const [name] of text.matchAll(/\b[A-Z]\w+/g)) {
      const found = this.checker.resolveName(name, scope, Type, false);
      const symbol = found ? this.#target(found) : [...this.#exports].find((each) => each.name === name);
      const isType = symbol && symbol.flags & (Class | Interface | TypeAlias);
      if (isType && symbol.declarations?.every(isOurs)) links.set(name, this.#linkTo(symbol));
    }
    return links;
  }

  #comment(symbol: ts.Symbol): string {
    const own = symbol.declarations?.flatMap((node) => ts.getJSDocCommentsAndTags(node)).find(ts.isJSDoc)?.comment;
    return (ts.getTextOfJSDocComment(own) ?? '').replace(/\s*\n\s*/g, ' ');
  }

  #tags(symbol: ts.Symbol, name: string): string[] {
    const tags = symbol.getJsDocTags(this.checker).filter((tag) => tag.name === name);
    return [...new Set(tags.map(({ text }) => ts.displayPartsToString(text)))];
  }

  /** As it is written, unless that refers to a table in the code; then as the compiler works it out. */
  #typeText(type: ts.Type, written: ts.TypeNode | undefined, flags = EXPANDED): string {
    const text = written && oneLine(written.getText());
    const isPlain = text && !/\b(typeof|keyof)\b|\w\['/.test(text);
    const literals = type.isUnion() && type.types.every((each) => each.isLiteral());
    if (isPlain || (text && !literals && flags !== EXPANDED)) return text;
    return literals && !(flags === EXPANDED && type.aliasSymbol)
      ? type.types.map((each) => this.checker.typeToString(each, undefined, flags)).join(' | ')
      : oneLine(this.checker.typeToString(type, undefined, flags));
  }

  #row(property: ts.Symbol): string {
    const [node] = property.declarations as [ts.PropertySignature];
    const declared = this.checker.getTypeOfSymbol(property);
    const type = this.#typeText(property.flags & Optional ? declared.getNonNullableType() : declared, node.type);
    const [link] = this.#linksIn(type, node).values();
    const name = `\`${property.name}${property.flags & Optional ? '?' : ''}\``;
    const cells = [name, link ? `[\`${type}\`](${link})` : `\`${type}\``, this.#comment(property)];
    return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  }

  #callable(symbol: ts.Symbol): string[] {
    const [node] = symbol.declarations as [ts.Declaration];
    const written = (symbol.declarations ?? []).map((each) =>
      oneLine(each.getText()).replace(/^(export |declare |function )+|;$/g, ''),
    );
    const plainer = this.#tags(symbol, 'signature');
    const signatures = [...new Set(plainer.length > 0 ? plainer : written)].join('\n');
    const links = [...this.#linksIn(signatures, node)].map(([name, link]) => `[${name}](${link})`).join(', ');
    const comment = `${this.#comment(symbol)}${links && ` See ${links}.`}`.trim();
    return [codeBlock(signatures), comment, ...this.#tags(symbol, 'example').map(codeBlock)];
  }

  #members(symbol: ts.Symbol): string[] {
    const all = this.checker.getPropertiesOfType(this.checker.getDeclaredTypeOfSymbol(symbol));
    const members = all.filter(
      ({ name, declarations = [] }) =>
        /^[a-z]/i.test(name) &&
        declarations.some(
          (node) =>
            isOurs(node) && !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier),
        ),
    );
    const rows = members.filter(({ flags }) => !(flags & Method)).map((each) => this.#row(each));
    const methods = members.filter(({ flags }) => flags & Method);
    return [
      rows.length > 0 ? ['| Name | Type | Meaning |', '| - | - | - |', ...rows].join('\n') : '',
      ...methods.flatMap((method) => [`#### ${symbol.name}.${method.name}`, ...this.#callable(method)]),
    ];
  }

  #definition(symbol: ts.Symbol): string {
    const [node] = symbol.declarations as [ts.TypeAliasDeclaration | ts.VariableDeclaration];
    // The registry's lists of names are long, and differ from one Vulkan SDK to the next.
    if (!isOurs(node)) return 'It is generated from the Vulkan registry, `vk.xml`.';
    const isAlias = ts.isTypeAliasDeclaration(node);
    const type = isAlias ? this.checker.getDeclaredTypeOfSymbol(symbol) : this.checker.getTypeOfSymbol(symbol);
    const text = this.#typeText(type, node.type, EXPANDED | ts.TypeFormatFlags.InTypeAlias);
    this.#linksIn(text, node);
    const parameters =
      isAlias && node.typeParameters ? `<${node.typeParameters.map(({ name }) => name.text).join(', ')}>` : '';
    return `\`${isAlias ? `type ${symbol.name}${parameters} =` : `const ${symbol.name}:`} ${text}\``;
  }

  #describe(symbol: ts.Symbol): string {
    const body =
      symbol.flags & Callable
        ? this.#callable(symbol)
        : [
            this.#comment(symbol),
            ...this.#tags(symbol, 'example').map(codeBlock),
            ...(symbol.flags & (Class | Interface) ? this.#members(symbol) : [this.#definition(symbol)]),
          ];
    return [`### ${symbol.name}`, ...body].filter(Boolean).join('\n\n');
  }
}

/** With `check` it writes nothing, and gives 1 if a page is out of date. */
export async function writeReference(check: boolean): Promise<number> {
  await build();
  const pathOf = (entry: string): string => join(ROOT, 'dist', entry);
  const { options } = ts.convertCompilerOptionsFromJson(
    (JSON.parse(readFileSync(join(ROOT, 'tsconfig.base.json'), 'utf8')) as { compilerOptions: object }).compilerOptions,
    ROOT,
  );
  const program = ts.createProgram(
    Object.values(PAGES).map(([, entry]) => pathOf(entry)),
    options,
  );
  const pageOf = new Map<ts.Symbol, string>();
  let status = 0;
  for (const [name, [title, entry]] of Object.entries(PAGES)) {
    const text = new Page(program.getTypeChecker(), name, program.getSourceFile(pathOf(entry))!, pageOf).write(title);
    const file = join(ROOT, 'docs/api', name);
    if (existsSync(file) && readFileSync(file, 'utf8').replaceAll('\r\n', '\n') === text) continue;
    if (check) {
      console.error(`docs/api/${name} is out of date; run \`npm run docs\`.`);
      status = 1;
    } else {
      mkdirSync(join(ROOT, 'docs/api'), { recursive: true });
      writeFileSync(file, text);
    }
  }
  return status;
}
