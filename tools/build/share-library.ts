// Injected into every entry point. The bundler makes a chunk for each set of entry points that share a file, so this
// keeps what an import of scoria needs in one, which Node loads far sooner than many.
import '../../lib/index.js';
