# The shipped build, run by prebuildify. Sources and flags come from tools/build/recipe.ts.
{
  'variables': { 'recipe': 'sh tools/run.sh recipe' },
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
  }],
}
