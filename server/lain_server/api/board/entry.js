// Inline in the page: take the secrets out of the address, get past the guard, load the board.

const form = document.getElementById("sign-in");
const secrets = new Map();

function remember(name, value) {
  secrets.set(name, value);
  try {
    sessionStorage.setItem(name, value);
  } catch {
    // With storage blocked, the secret lasts until the page is reloaded.
  }
}

function recall(name) {
  try {
    return secrets.get(name) ?? sessionStorage.getItem(name);
  } catch {
    return null;
  }
}

function takeSecrets() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of ["token", "key"]) {
    // Anything else could not be sent in a header.
    if (/^[ -~]+$/.test(given.get(name) ?? "")) remember(name, given.get(name));
  }
  history.replaceState(null, "", location.pathname + location.search);
}

function credentials() {
  const [token, key] = [recall("token"), recall("key")];
  return { ...(token && { "Lain-Token": token }), ...(key && { Authorization: `Bearer ${key}` }) };
}

async function enter() {
  const asking = fetch("board/pass", { method: "POST", headers: credentials() });
  const response = await asking.catch(() => null);
  form.hidden = Boolean(response?.ok);
  if (response?.ok) return (await import("./board/main.js")).start(credentials);
  const wrongKey = recall("key") ? "That key was not accepted." : "";
  const refusal = response?.status === 401 ? wrongKey : "The coordinator does not answer.";
  document.getElementById("refusal").textContent = refusal;
  form.elements.key.select();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  form.hidden = true;
  remember("key", form.elements.key.value);
  enter();
});
// A link pasted into this tab changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.reload());
takeSecrets();
enter();
