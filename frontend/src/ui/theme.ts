const STORAGE_KEY = "stepwell.theme";
const root = document.documentElement;

root.dataset.theme = localStorage.getItem(STORAGE_KEY) ?? "system";

/** Switching back to what the system prefers follows the system again. */
export function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const shown = root.dataset.theme === "system" ? system : root.dataset.theme;
  const next = shown === "dark" ? "light" : "dark";
  root.dataset.theme = next === system ? "system" : next;
  localStorage.setItem(STORAGE_KEY, root.dataset.theme);
}
