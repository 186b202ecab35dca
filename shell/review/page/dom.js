export const $ = selector => document.querySelector(selector);

// make builds an element. Children that are strings stay text, whatever they hold.
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(child => child != null));
  return element;
}

export const number = count => count.toLocaleString("en");

export function say(text, failed = false) {
  $("#status").textContent = text;
  $("#status").classList.toggle("failed", failed);
}
