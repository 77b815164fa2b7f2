// The first program to use Vulkan starts Wine's desktop, which keeps that program's pipes open. Were it a test's child,
// the test would wait on them for ever, so mocha goes first.
import { listAdapters } from 'scoria';

await listAdapters();
