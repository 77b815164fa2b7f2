// npm start [-- arguments]
import { launch } from './launch.js';
import { main } from './project.js';

main(() => launch('examples/start.ts'));
