// Builds elements and words. Strings only ever become text nodes and attribute values.

const byId = (id) => document.getElementById(id);

/** Children may be nested in arrays, and those that are null or false are left out. */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) element.append(child);
  return element;
}

function button(text, onClick, attributes = {}) {
  const element = make("button", attributes, text);
  element.addEventListener("click", onClick);
  return element;
}

const row = (values, tag = "td") => make("tr", {}, values.map((value) => make(tag, {}, value)));
const table = (headings, rows, kind = "") =>
  make("div", { class: "wide" }, make("table", { class: kind }, row(headings, "th"), rows));

/** Hands entries to `show` a page at a time, and returns the button that asks for more. */
function pager(entries, pageSize, show) {
  let shown = 0;
  const more = button("", next, { class: "more" });
  function next() {
    const end = Math.max(pageSize, shown * 3);
    entries.slice(shown, end).forEach((entry) => show(entry));
    shown = Math.min(end, entries.length);
    more.textContent = `Show more (${entries.length - shown} not shown)`;
    more.hidden = shown === entries.length;
  }
  next();
  return more;
}

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const minute = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 16).replace("T", " ");
const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** Both ends are kept: NVLink domains, for one, may differ only at the end of a UUID. */
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most / 3)}…${text.slice(-most / 2)}` : text);

function groupBy(entries, keyOf) {
  const groups = new Map();
  for (const entry of entries) {
    const key = keyOf(entry);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(entry);
  }
  return groups;
}
