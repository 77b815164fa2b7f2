// `npm run docs` writes docs/api/ from dist/'s declarations, which are what users' editors see.
import { OptionDefaults } from 'typedoc';

export default {
  plugin: ['typedoc-plugin-markdown', 'typedoc-plugin-missing-exports', './tools/typedoc-plugin.ts'],
  entryPoints: ['dist/index.d.ts', 'dist/filters/index.d.ts', 'dist/textures/index.d.ts', 'dist/testing/index.d.ts'],
  tsconfig: 'tsconfig.base.json',
  skipErrorChecking: true,
  logLevel: 'Warn',
  validation: { notExported: false },
  blockTags: [...OptionDefaults.blockTags, '@signature'],

  excludeProtected: true,
  excludeNotDocumented: true,
  excludeNotDocumentedKinds: ['Variable'],
  excludeExternals: true,
  // The generated types differ from one Vulkan SDK to the next.
  externalPattern: ['**/node_modules/**', '**/generated/**'],
  placeInternalsInOwningModule: true,

  out: 'docs/api',
  readme: 'none',
  router: 'module',
  theme: 'scoria',
  flattenOutputFiles: true,
  pageTitleTemplates: { module: ({ name }) => (name === 'scoria' ? name : `scoria/${name}`) },
  groupOrder: ['Functions', 'Classes', 'Interfaces', 'Variables', 'Type Aliases', 'Properties', 'Methods'],
  disableSources: true,
  notRenderedTags: [...OptionDefaults.notRenderedTags, '@signature'],
  hidePageHeader: true,
  hideBreadcrumbs: true,
  expandObjects: true,
  expandParameters: true,
  parametersFormat: 'none',
  classPropertiesFormat: 'table',
  interfacePropertiesFormat: 'table',
  typeAliasPropertiesFormat: 'table',
  propertyMembersFormat: 'table',
  typeDeclarationFormat: 'table',
  tableColumnSettings: { hideInherited: true, hideModifiers: true, hideOverrides: true, hideDefaults: true },
};
