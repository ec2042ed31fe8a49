// What every page has.
import "./copy-button.ts";
import "./theme-switch.ts";
import "./time-ago.ts";

addEventListener("keydown", (event) => {
  const isTyping = (event.target as Element).closest("input, textarea, select");
  const field = document.querySelector<HTMLInputElement>("[data-shortcut]");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.altKey || isTyping || !field) return;
  event.preventDefault();
  field.focus();
  field.select();
});
