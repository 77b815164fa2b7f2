import * as runner from 'node:test';
import { defineSuite } from './verdicts.js';

defineSuite(runner);
