#!/bin/sh
# Runs tools/<name>.ts, first installing the npm packages that a fresh or updated clone lacks.
set -e
cd -P "$(dirname "$0")/.."
(
  # Two commands that start at once take turns.
  if command -v flock >/dev/null; then flock 9; fi
  cmp -s package-lock.json node_modules/.installed-lock && exit
  npm install --no-save --ignore-scripts --include=dev --no-global --no-dry-run --no-audit --no-fund --loglevel=error >&2
  rm -f node_modules/.installed-lock
  cp package-lock.json node_modules/.installed-lock
) 9<tools/run.sh
# Without the type checker's `paths`, so that `scoria` means dist/.
export TSX_TSCONFIG_PATH="$PWD/tsconfig.base.json"
name=$1
shift
exec node --import tsx "tools/$name.ts" "$@"
