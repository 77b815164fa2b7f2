export const PICTURES = ['actual', 'golden', 'difference'] as const;

export interface Section {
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

function renderSection({ test, adapter, time, golden, problem, pictures }: Section): string {
  const figures = PICTURES.flatMap((kind) => {
    const name = pictures[kind] && escape(pictures[kind]);
    if (!name) return [];
    return `<figure><a href="${name}"><img src="${name}" alt="${kind}" loading="lazy"></a><figcaption>${CAPTIONS[kind]}</figcaption></figure>`;
  });
  return `<section>
<h2>${escape(test ?? golden)}</h2>
<small>${escape([golden, adapter, time].filter(Boolean).join(' · '))}</small>
<p>${escape(problem)}</p>
<div>${figures.join('\n')}</div>
</section>`;
}

export function renderPage(sections: readonly Section[]): string {
  const title = `${sections.length || 'No'} golden ${sections.length === 1 ? 'image fails' : 'images fail'}`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>${title}</title>
<style>${STYLE}
</style>
<h1>${title}</h1>
${sections.map(renderSection).join('\n')}
</html>
`;
}
