/** What `useDevice` knows of the test in progress, for reports. */
export const running: { test?: string; adapter?: string } = {};
