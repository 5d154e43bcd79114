// The URL's fragment holds the open host and the narrowing, so that Back, a reload and a link all keep them.

const asked = (name) => new URLSearchParams(location.hash.slice(1)).get(name);

/** This page's address with these changes. Null takes a part away. */
function addressWith(changes) {
  const parts = Object.entries({ hosts: asked("hosts"), host: asked("host"), ...changes });
  const fragment = String(new URLSearchParams(parts.filter(([, value]) => value !== null)));
  return location.href.split("#")[0] + (fragment && `#${fragment}`);
}

/** A step in the browser's history, or with `isAmendment` a change to the last one. */
function go(changes, isAmendment = false) {
  const address = addressWith(changes);
  if (address !== location.href) history[isAmendment ? "replaceState" : "pushState"](null, "", address);
  followAddress();
}

/** The page's own links know nothing of the narrowing, and would drop it. */
function followLink(event) {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const host = new URLSearchParams(link.hash.slice(1)).get("host");
  if (host !== null) {
    event.preventDefault();
    if (!byId("host").open) view.opener = link.closest("#found") ? byId("search") : link;
    go({ host });
  } else if (asked("hosts") !== null) {
    event.preventDefault();
    byId(link.hash.slice(1)).scrollIntoView();
  }
}
