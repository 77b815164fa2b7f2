// Fits TypeDoc to scoria's declarations, and keeps its pages short enough to read. typedoc.config.js has the settings.
import type { Application, Context, DeclarationReflection, SignatureReflection } from 'typedoc';
import { Comment, Converter, ReflectionKind as Kind, TypeScript as ts } from 'typedoc';
import { MarkdownTheme, type MarkdownThemeContext } from 'typedoc-plugin-markdown';

/** Extensions add options to the core's interfaces with `declare module`, which TypeDoc misses behind a re-export. */
function includeAugmentations({ programs }: Context): void {
  const checker = programs[0].getTypeChecker();
  const resolveAlias = checker.getAliasedSymbol.bind(checker);
  checker.getAliasedSymbol = (alias) => checker.getMergedSymbol(resolveAlias(alias));
}

/** Keeps types as they are written. Otherwise `Image` would become `Image<'r8unorm' | …>`, with every format. */
function onSignature(context: Context, signature: SignatureReflection, node?: ts.Node): void {
  if (!node || !ts.isFunctionLike(node)) return;
  if (node.type) signature.type = context.converter.convertType(context, node.type);
  for (const parameter of signature.parameters ?? []) {
    const written = node.parameters.find(({ name }) => name.getText() === parameter.name)?.type;
    if (written) parameter.type = context.converter.convertType(context, written);
  }
  for (const parameter of signature.typeParameters ?? []) parameter.type = parameter.default = undefined;
}

/** Does the same for properties. Only a type that is taken from a table in the code has its names spelt out. */
function onDeclaration(context: Context, declaration: DeclarationReflection): void {
  if (declaration.kindOf(Kind.Module) && declaration.name === 'index') declaration.name = 'scoria';
  const node = context.getSymbolFromReflection(declaration)?.declarations?.[0] as ts.HasType | undefined;
  if (!node?.type) return;
  if (!/keyof|typeof|\['/.test(node.type.getText())) {
    if (declaration.kindOf(Kind.Property)) declaration.type = context.converter.convertType(context, node.type);
  } else if (ts.isTypeAliasDeclaration(node) && !node.typeParameters) {
    (declaration.comment ??= new Comment()).modifierTags.add('@useDeclaredType');
    // A union that remembers coming from `keyof` would be printed as that.
    Object.assign(context.checker.getTypeFromTypeNode(node.type), { origin: undefined });
  }
}

/** Users call no constructor and no method that a symbol names, and to them a getter is a property. */
function simplifyMembers({ project }: Context): void {
  for (const member of project.getReflectionsByKind(Kind.SomeMember) as DeclarationReflection[]) {
    const { getSignature: getter, name, parent } = member;
    const hasNoClass = parent?.kindOf(Kind.Module);
    if (hasNoClass || member.kindOf(Kind.Constructor) || name.startsWith('[')) project.removeReflection(member);
    else if (getter) Object.assign(member, { kind: Kind.Property, type: getter.type, comment: getter.comment });
  }
}

class Theme extends MarkdownTheme {
  override getRenderContext(...args: Parameters<MarkdownTheme['getRenderContext']>): MarkdownThemeContext {
    const context = super.getRenderContext(...args);
    const { signatureTitle } = context.partials;
    context.partials.signatureReturns = context.partials.inheritance = context.partials.hierarchy = () => '';
    // A method whose generics would hide its meaning gives a plainer form in a `@signature` tag.
    context.partials.signatureTitle = (signature, options) => {
      const plainer = signature.comment?.getTag('@signature')?.content[0].text;
      return plainer ? `> \`${plainer}\`` : signatureTitle(signature, options);
    };
    return context;
  }
}

export function load({ converter, renderer }: Application): void {
  converter.on(Converter.EVENT_BEGIN, includeAugmentations);
  converter.on(Converter.EVENT_CREATE_SIGNATURE, onSignature);
  converter.on(Converter.EVENT_CREATE_DECLARATION, onDeclaration);
  // Late, so that typedoc-plugin-missing-exports has added the types that are named but not exported.
  converter.on(Converter.EVENT_RESOLVE_BEGIN, simplifyMembers, -200);
  renderer.defineTheme('scoria', Theme);
}
