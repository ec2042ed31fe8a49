import GithubSlugger from "github-slugger";
import MarkdownIt, { type Token } from "markdown-it";

export interface Rendered {
  html: string;
  /** The text of the first paragraph. */
  opening: string;
  /** `body` is the text from a heading to the next one. */
  headings: { level: number; id: string; text: string; body: string }[];
}

interface Rendering {
  /** Where a link leads on the site. */
  resolve: (target: string) => string;
  /** A stranger's text: its images become links, and its headings rank below the page's and share no id with it. */
  isForeign?: boolean;
}

/** Raw HTML stays text, and markdown-it refuses script addresses, so the output needs no sanitising. */
const markdown = new MarkdownIt({ html: false });

const FOREIGN_ID = "readme-";

/** What can scroll must be reachable by keyboard. */
const focusable = (html: string): string =>
  html
    .replaceAll("<pre>", '<pre tabindex="0">')
    .replaceAll("<table>", '<div class="scroll" tabindex="0"><table>')
    .replaceAll("</table>", "</table></div>");

const textOf = (inline: Token | undefined): string =>
  inline?.children?.map(({ type, content }) => (type === "softbreak" ? " " : content)).join("") ?? "";

export function renderMarkdown(source: string, rendering: Rendering): Rendered {
  const tokens = markdown.parse(source, {});
  const slugger = new GithubSlugger();
  const headings: Rendered["headings"] = [];
  const outer: number[] = [];

  for (const [index, token] of tokens.entries()) {
    if (token.type === "heading_open") {
      // A heading is one level below the one that it falls under, however many its author skipped.
      const written = Number(token.tag.slice(1));
      while ((outer.at(-1) ?? 0) >= written) outer.pop();
      const level = Math.min(6, outer.push(written) + (rendering.isForeign ? 2 : 0));
      const text = textOf(tokens[index + 1]);
      const id = (rendering.isForeign ? FOREIGN_ID : "") + slugger.slug(text);
      for (const tag of [token, tokens[index + 2] as Token]) tag.tag = `h${level}`;
      token.attrSet("id", id);
      headings.push({ level, id, text, body: "" });
    }
    const section = headings.at(-1);
    if (section && token.content && tokens[index - 1]?.type !== "heading_open") {
      section.body += `${textOf(token) || token.content}\n`;
    }
    if (token.type === "th_open" || token.type === "td_open") alignByClass(token);
    if (token.type === "th_open" && !tokens[index + 1]?.content) {
      for (const tag of [token, tokens[index + 2] as Token]) tag.tag = "td";
    }
    if (token.children) redirect(token.children, rendering);
  }
  const opening = textOf(tokens.find((_, index) => tokens[index - 1]?.type === "paragraph_open"));
  return { html: focusable(markdown.renderer.render(tokens, markdown.options, {})), opening, headings };
}

/** The content security policy allows no `style` attribute. */
function alignByClass(cell: Token): void {
  const alignment = cell.attrGet("style");
  cell.attrs = alignment ? [["class", String(alignment).replace("text-align:", "align-")]] : null;
}

function redirect(inline: Token[], { resolve, isForeign }: Rendering): void {
  let isInLink = false;
  for (const token of inline) {
    if (token.type === "link_close") isInLink = false;
    if (token.type === "link_open") {
      isInLink = true;
      const target = String(token.attrGet("href"));
      token.attrSet(
        "href",
        target.startsWith("#") ? `#${isForeign ? FOREIGN_ID : ""}${target.slice(1)}` : resolve(target),
      );
      if (isForeign) token.attrSet("rel", "nofollow ugc");
    }
    if (token.type !== "image") continue;
    const source = resolve(String(token.attrGet("src")));
    token.attrSet("src", source);
    if (!isForeign) continue;
    // Loading it would tell a third party who reads the page.
    const { escapeHtml } = markdown.utils;
    const label = escapeHtml(token.content || "image");
    token.type = "html_inline";
    token.content = isInLink ? label : `<a href="${escapeHtml(source)}" rel="nofollow ugc">${label}</a>`;
  }
}

/** Resolves the links of a stranger's file against its folder. Only web and mail addresses are kept. */
export const linksFrom =
  (folder: string) =>
  (target: string): string => {
    const url = URL.canParse(target, folder) ? new URL(target, folder) : undefined;
    return url && /^(https?|mailto):$/.test(url.protocol) ? url.href : folder;
  };
