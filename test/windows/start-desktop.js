// The first program to use Vulkan starts Wine's desktop, which keeps that program's pipes open. If that were a test's
// child process, the test would wait on those pipes for ever. So mocha itself uses Vulkan first.
import { listAdapters } from 'scoria';

await listAdapters();
