/** A longer list would take a page's first view past 100 KB, so its descriptions and parameters get a page of their own. */
export const hasToolsPage = ({ token_cost = 0 }: { token_cost?: number }): boolean => token_cost > 50_000;
