// Injected into every entry point. The bundler makes a chunk for each set of entry points that share a file, so this
// keeps the library in one, which Node loads far sooner than many.
import '../../lib/index.js';
