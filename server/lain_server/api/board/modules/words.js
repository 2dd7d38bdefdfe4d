export const NUMBER = new Intl.NumberFormat("en");

export function counted(count, noun, plural = `${noun}s`) {
  return `${NUMBER.format(count)} ${count === 1 ? noun : plural}`;
}

export function ago(moment, now) {
  const seconds = now - moment;
  for (const [size, unit] of [
    [86_400, "d"],
    [3600, "h"],
    [60, "min"],
  ]) {
    if (seconds >= size) return `${Math.floor(seconds / size)} ${unit} ago`;
  }
  return "just now";
}

export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1) || path;
}

/** The end of a path says the most. */
export function tail(text, length) {
  const characters = [...text];
  return characters.length <= length ? text : `…${characters.slice(1 - length).join("")}`;
}
