// npm run build [-- --sanitize]
import { parseArgs } from 'node:util';
import { build } from './build/index.js';
import { main } from './project.js';

main(() => build(parseArgs({ options: { sanitize: { type: 'boolean' } } }).values));
