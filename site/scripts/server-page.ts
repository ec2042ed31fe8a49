import "./client-tabs.ts";
import "./tool-list.ts";
