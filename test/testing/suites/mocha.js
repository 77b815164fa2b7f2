import { defineSuite } from './verdicts.js';

defineSuite(globalThis);
