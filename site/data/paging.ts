import { href } from "../markup/links.ts";
import { PAGE_SIZE, pager } from "../markup/pager.ts";

export interface ListPage<T> {
  items: T[];
  total: number;
  number: number;
  /** Markup for the links to the other pages. */
  links: string;
}

/** The routes of a paged list at `path`, for a page whose last parameter is `[...page]`. */
export function pagesOf<T, Params extends object>(items: T[], path: string, params?: Params, size = PAGE_SIZE) {
  const last = Math.max(1, Math.ceil(items.length / size));
  return Array.from({ length: last }, (_, index) => {
    const number = index + 1;
    const links = String(pager(number, last, (page) => href(page > 1 ? `${path}${page}/` : path)));
    const page: ListPage<T> = { items: items.slice(index * size, number * size), total: items.length, number, links };
    return { params: { ...(params as Params), page: index > 0 ? String(number) : undefined }, props: { page } };
  });
}

export const pageTitle = (title: string, { number }: ListPage<unknown>): string =>
  number > 1 ? `${title}, page ${number}` : title;
