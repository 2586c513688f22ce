// Builds the page's elements. Text is only ever added as text, never as markup.

/** An element with these attributes and children. Children that are false or absent are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** The Markdown that the protos' comments use: paragraphs, lists and `code`. */
export function prose(markdown = "") {
  const inline = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
  const item = (line) => element("li", {}, inline(line.slice(2)));
  return markdown
    .split("\n\n")
    .filter(Boolean)
    .map((block) =>
      block.startsWith("- ") ? element("ul", {}, block.split("\n").map(item)) : element("p", {}, inline(block)),
    );
}
