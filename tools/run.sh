#!/bin/sh
# Runs tools/<name>.ts, first installing the npm packages that a fresh or updated clone lacks.
set -e
cd "$(dirname "$0")/.."
if ! cmp -s package-lock.json node_modules/.installed-lock; then
  npm install --no-save --ignore-scripts --include=dev --no-dry-run --no-audit --no-fund --loglevel=error >&2
  rm -f node_modules/.installed-lock
  cp package-lock.json node_modules/.installed-lock
fi
name=$1
shift
exec node --import tsx "tools/$name.ts" "$@"
