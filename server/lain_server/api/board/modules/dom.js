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

/** Stands for what `build` makes, which is built again only when `inputs` have changed. */
export function lazy(tag, key, inputs, build) {
  const stub = h(tag, { "data-key": key, "data-lazy": "" });
  return Object.assign(stub, { inputs: JSON.stringify(inputs), build });
}

function built(node) {
  if (node.build) {
    const real = Object.assign(node.build(), { inputs: node.inputs });
    real.dataset.key = node.dataset.key;
    return real;
  }
  for (const stub of node.querySelectorAll?.("[data-lazy]") ?? []) stub.replaceWith(built(stub));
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
    if (!kept) return built(node);
    if (!node.build) return patch(kept, node);
    if (kept.inputs === node.inputs) return kept;
    return Object.assign(patch(kept, built(node)), { inputs: node.inputs });
  });
  for (const node of [...present.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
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
  for (const { name, value } of model.attributes) node.setAttribute(name, value);
  patchChildren(node, model);
  return node;
}

function identity(node) {
  return `${node.nodeName} ${node.dataset?.action} ${node.dataset?.key}`;
}
