// One file, so that all the parts share one build and one browser.
import "./parts/api.ts";
import "./parts/official-api.ts";
import "./parts/every-page.ts";
import "./parts/search.ts";
import "./parts/server-page.ts";
import "./parts/reach.ts";
import "./parts/install.ts";
import "./parts/compare.ts";
import "./parts/lists.ts";
import "./parts/stack.ts";
import "./parts/submit.ts";
