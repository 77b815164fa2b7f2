// Vulkan's constants. Import this as a namespace, not through the index: only then does the bundle shed the unused.
export * from './generated/constants.js';
