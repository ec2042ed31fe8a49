const PARTS = { key: /"[^"\n]*"(?=: )|^\w+(?= = )|^\[.+\]$/gm, punctuation: /^ *[[\]{}],?$|[[{,]$/gm };

/** Colours JSON and TOML with highlights, which add nothing to the pages' size and leave the text as it is. */
export function colourConfig(blocks: Iterable<HTMLElement>): void {
  if (!CSS.highlights) return;
  const configs = [...blocks].filter(({ textContent }) => /^[[{]/.test(textContent ?? ""));
  const texts = configs.flatMap(({ childNodes }) => [...childNodes].filter((node) => node instanceof Text));
  for (const [name, pattern] of Object.entries(PARTS)) {
    const highlight = new Highlight();
    for (const text of texts) {
      for (const { index: startOffset, 0: match } of text.data.matchAll(pattern)) {
        const endOffset = startOffset + match.length;
        highlight.add(new StaticRange({ startContainer: text, startOffset, endContainer: text, endOffset }));
      }
    }
    CSS.highlights.set(name, highlight);
  }
}
