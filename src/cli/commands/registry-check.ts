import { requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import { reviewOf } from "../../review/decide/review.ts";
import { gatherFromGit } from "../../review/gather/gather.ts";
import { reviewText } from "../../review/report/terminal.ts";
import { type Outcome, progress } from "../outcome.ts";

export async function run(options: {
  base: string;
  author?: string;
  authorId?: number;
  root?: string;
  allowNetwork?: boolean;
}): Promise<Outcome> {
  const { base, author, authorId, allowNetwork } = options;
  const root = requireRegistryRoot(options.root);
  const review = reviewOf(
    await gatherFromGit(root, { base, author, authorId, allowNetwork, now: new Date(), onProgress: progress }),
  );
  return { json: review, text: () => reviewText(review), failed: review.verdict === "fail" };
}
