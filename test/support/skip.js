/** Skips a mocha test, saying why, unless `condition` holds. */
export function skipUnless(context, condition, reason) {
  if (condition) return;
  const { test: running, currentTest } = context;
  const note = (test) => (test.title += ` (skipped: ${reason})`);
  if (running.type !== 'hook') note(running);
  else if (running.title.startsWith('"before all"')) running.parent.eachTest(note);
  else note(currentTest);
  context.skip();
}

export function needFeature(context, gpu, feature) {
  skipUnless(context, gpu.features.has(feature), `the adapter lacks ${feature}`);
}

export function needLinux(context) {
  skipUnless(context, process.platform === 'linux', 'it applies only to Linux');
}

export function needViews(context, gpu) {
  skipUnless(context, !/^llvmpipe Mesa 2[0-4]/.test(gpu.adapter.driver), 'scoria refuses multiview on this lavapipe');
}

export function needChoiceOfDriver(context) {
  skipUnless(
    context,
    process.env.SCORIA_TEST_TIER !== 'windows',
    "Wine does not pass a child's variables to the driver",
  );
}
