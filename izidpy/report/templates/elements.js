"use strict";
// Every text reaches the document through append(), which never reads it as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function element(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function shape(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// A number that arrives already rounded: "d" is whole, "f" has two decimals, "p" four, and "g"
// four digits.
function formatted(value, format = "g") {
  if (value === null) return "";
  const size = Math.abs(value);
  if (size === Infinity) return value > 0 ? "∞" : "-∞";
  if (format !== "d" && size > 0 && (size < 1e-4 || size >= 1e9)) return value.toExponential();
  const decimals = { f: 2, p: 4 }[format];
  return value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals ?? 8 });
}
