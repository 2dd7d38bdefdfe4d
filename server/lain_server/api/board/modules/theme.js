// The system's theme, until the person picks the other one.

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let chosen = stored((storage) => storage.getItem("theme"));

export function applyTheme(button) {
  const theme = chosen ?? systemTheme();
  document.documentElement.dataset.theme = theme;
  button.textContent = theme === "dark" ? "Light theme" : "Dark theme";
  prefersDark.onchange = () => applyTheme(button);
}

export function switchTheme(button) {
  const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  chosen = other === systemTheme() ? null : other;
  stored((storage) => (chosen ? storage.setItem("theme", chosen) : storage.removeItem("theme")));
  applyTheme(button);
}

function systemTheme() {
  return prefersDark.matches ? "dark" : "light";
}

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // The browser blocks storage.
  }
}
