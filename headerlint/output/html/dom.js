// Building blocks. Strings become text nodes, so nothing from a report is ever read as markup.

const byId = (id) => document.getElementById(id);
const figure = (number) => number.toLocaleString("en-US");
const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

function button(attributes, onClick, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", onClick);
  return node;
}

/** A sentence with what it quotes in backticks set as code. */
function prose(text) {
  return text.split(/`([^`]+)`/).map((piece, i) => (i % 2 ? element("code", {}, piece) : piece));
}

/** A path with its folder muted, which may wrap after a slash. */
function pathLabel(path) {
  const folders = path.split("/");
  const name = folders.pop();
  const pieces = folders.flatMap((folder) => [`${folder}/`, element("wbr", {})]);
  return element("span", { class: "path" }, element("span", { class: "muted" }, pieces), name);
}

const swatch = (status) => element("span", { class: `swatch ${status}`, "aria-hidden": "true" });

/** Shows a long list a page at a time, which keeps the document small however large the tree. */
function showPaged(container, moreButton, items, pageSize, build, atLeast = 0) {
  let shown = 0;
  const addPage = () => {
    const nodes = items.slice(shown, shown + pageSize).map(build);
    container.append(...nodes);
    shown += nodes.length;
    moreButton.hidden = shown === items.length;
    moreButton.textContent = `Show more (${figure(items.length - shown)} left)`;
    return nodes;
  };
  moreButton.onclick = () => addPage()[0].querySelector("summary, button")?.focus();
  container.replaceChildren();
  do addPage();
  while (shown < Math.min(atLeast, items.length));
}
