// The report's HTML: a head, and then a section for each failure.

export const PICTURES = ['actual', 'golden', 'difference'] as const;

export interface Section {
  readonly id: string;
  readonly test: string | undefined;
  readonly adapter: string | undefined;
  readonly time: string;
  readonly golden: string;
  readonly problem: string;
  /** File names, beside the page. */
  readonly pictures: Partial<Record<(typeof PICTURES)[number], string>>;
}

const CAPTIONS = { actual: 'Actual', golden: 'Golden', difference: 'Difference: red fails, yellow is tolerated' };

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
  body { max-width: 80rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
  section { border-top: 1px solid #8886; padding: 0.5rem 0 1.5rem; }
  h2 { font-size: 1.15rem; margin-bottom: 0; }
  small, figcaption { opacity: 0.75; }
  div { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1rem; }
  figure { margin: 0; }
  img { width: 100%; image-rendering: pixelated; background: repeating-conic-gradient(#aaa 0 25%, #ddd 0 50%) 0 0 / 16px 16px; }`;

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const SECTION_END = '</section>\n';

export function sectionStart(id: string): string {
  return `<section id="${id}">`;
}

export function renderSection({ id, test, adapter, time, golden, problem, pictures }: Section): string {
  const figures = PICTURES.flatMap((kind) => {
    const name = pictures[kind] && escape(pictures[kind]);
    if (!name) return [];
    return `<figure><a href="${name}"><img src="${name}" alt="${kind}" loading="lazy"></a><figcaption>${CAPTIONS[kind]}</figcaption></figure>`;
  });
  return `${sectionStart(id)}
<h2>${escape(test ?? golden)}</h2>
<small>${escape([golden, adapter, time].filter(Boolean).join(' · '))}</small>
<p>${escape(problem)}</p>
<div>${figures.join('\n')}</div>
${SECTION_END}`;
}

/** Its length is the same for any count, so that it can be written over. */
export function renderHead(failures: number): string {
  const title = `${failures || 'No'} golden ${failures === 1 ? 'image fails' : 'images fail'}`.padEnd(32);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${title}</title>
<style>${STYLE}
</style>
<h1>${title}</h1>
`;
}

/** The count that `renderHead` was given, or undefined for any other text. */
export function failuresInHead(head: string): number | undefined {
  const failures = Number(/<title>(\d+)/.exec(head)?.[1] ?? 0);
  return head === renderHead(failures) ? failures : undefined;
}
