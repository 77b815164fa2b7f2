/** What `useDevice` knows of the test in progress, for reports. */
export const running: { test?: string; adapter?: string } = {};

const said = new Set<string>();

export function sayOnce(text: string): void {
  if (!said.has(text)) console.error(`scoria/testing: ${text}`);
  said.add(text);
}
