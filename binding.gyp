# The shipped build, run by prebuildify. Sources and flags come from tools/build/recipe.ts.
{
  'variables': { 'recipe': 'node tools/run.js recipe' },
  'targets': [{
    'target_name': 'scoria',
    'sources': ['<!@(<(recipe) sources)'],
    'include_dirs': ['native', '<!@(<(recipe) includes)'],
    'cflags_cc!': ['-fno-exceptions', '-fno-rtti'],
    'cflags_cc': ['<!@(<(recipe) compile)'],
    # Only the errors matter here; the development build shows warnings, and none from other projects' headers.
    'cflags': ['-w'],
    'libraries': ['<!@(<(recipe) link)'],
    'ldflags': ["-Wl,-rpath,'$$ORIGIN'"],
    # On macOS and Windows, gyp reads these in place of `cflags`.
    'xcode_settings': { 'OTHER_CPLUSPLUSFLAGS': ['<!@(<(recipe) compile)'], 'MACOSX_DEPLOYMENT_TARGET': '14.0' },
    'msvs_settings': { 'VCCLCompilerTool': { 'AdditionalOptions': ['<!@(<(recipe) compile)'] } },
    'defines!': ['_HAS_EXCEPTIONS=0'],
  }],
}
