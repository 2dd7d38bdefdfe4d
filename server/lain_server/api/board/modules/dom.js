// Build elements from data, and bring the page in line with them. No text is ever read as markup.

const SVG = "http://www.w3.org/2000/svg";
// Control and direction characters could make one name look like another.
const INVISIBLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export const byId = (id) => document.getElementById(id);
export const h = (tag, ...rest) => fill(document.createElement(tag), ...rest);
export const svg = (tag, ...rest) => fill(document.createElementNS(SVG, tag), ...rest);

/** Elements that stay are kept, and with them focus, selection and scroll positions. */
export function render(container, ...children) {
  const focused = document.activeElement;
  const hadFocus = container.contains(focused);
  patchChildren(container, h("div", {}, children));
  if (hadFocus && document.activeElement !== focused) {
    (focused.isConnected ? focused : container).focus({ preventScroll: true });
  }
}

/** As `render`, but only when the `inputs` of what `build` gives have changed. */
export function renderIfNew(container, inputs, build) {
  const basis = JSON.stringify(inputs);
  if (container.basis !== basis) render(container, build());
  container.basis = basis;
}

/** A child that is built only when its `inputs` have changed. Its parent must come from `list`. */
export function lazy(key, inputs, build) {
  return { key, inputs: JSON.stringify(inputs), build };
}

/** For long lists, of which one refresh changes little. */
export function list(tag, attributes, items) {
  return Object.assign(h(tag, { ...attributes, "data-list": items.length }), { items });
}

function built(node) {
  for (const each of [node, ...(node.querySelectorAll?.("[data-list]") ?? [])]) {
    if (each.items) patchItems(each, each.items);
  }
  return node;
}

function fill(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child) element.append(String(child).replace(INVISIBLE, "\ufffd"));
  }
  return element;
}

function patchChildren(parent, model) {
  const present = Map.groupBy(parent.childNodes, identity);
  const wanted = [...model.childNodes].map((node) => {
    const kept = present.get(identity(node))?.shift();
    return kept ? patch(kept, node) : built(node);
  });
  for (const node of [...present.values()].flat()) node.remove();
  arrange(parent, wanted);
}

function patchItems(parent, items) {
  const present = parent.drawn ?? new Map();
  parent.drawn = new Map();
  const wanted = items.map(({ key, inputs, build }) => {
    const kept = present.get(key);
    present.delete(key);
    const isSame = kept?.inputs === inputs;
    const node = isSame ? kept.node : kept ? patch(kept.node, build()) : built(build());
    parent.drawn.set(key, { node, inputs });
    return node;
  });
  for (const { node } of present.values()) node.remove();
  arrange(parent, wanted);
}

function arrange(parent, nodes) {
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function patch(node, model) {
  if (node.isEqualNode(model)) return node;
  if (node instanceof Text) return Object.assign(node, { data: model.data });
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  if (model.items) patchItems(node, model.items);
  else patchChildren(node, model);
  return node;
}

function identity(node) {
  if (node instanceof Text) return "text";
  const [action, key] = [node.getAttribute("data-action"), node.getAttribute("data-key")];
  return `${node.nodeName} ${action} ${key} ${node.hasAttribute("data-list")}`;
}
