// Connects the controls to what they change, and draws the page.

function showAll() {
  const byHealth = groupBy(hosts.filter(isShown), (host) => host.health);
  for (const entry of byId("tally").children) {
    entry.hidden = !byHealth.has(entry.dataset.state);
    entry.querySelector("b").textContent = byHealth.get(entry.dataset.state)?.length ?? 0;
  }
  showProblems();
  for (const section of document.querySelectorAll("#outliers, #doubts, #versions")) showItems(section);
  showChanges();
  choose(null);
}

function narrow() {
  const text = byId("narrow").value.trim();
  view.narrowed = null;
  byId("narrowed").hidden = !text;
  if (text) fill(byId("narrowed"), narrowTo(text), " ", button("Show all", widen));
  showAll();
}

/** Returns what to tell the reader. */
function narrowTo(text) {
  try {
    const { matched, strangers } = matchHostlist(text);
    view.narrowed = matched;
    const more = strangers.length > 5 ? ` and ${strangers.length - 5} more` : "";
    return [
      ["Narrowed to ", make("code", {}, shortened(text, 90)), `: ${matched.size} of ${counted(hosts.length, "host")}.`],
      strangers.length > 0 && ` Not in this report: ${strangers.slice(0, 5).join(", ")}${more}.`,
    ];
  } catch (error) {
    if (error instanceof HostlistError) return `This hostlist narrows nothing: ${error.message}.`;
    throw error;
  }
}

function widen() {
  byId("narrow").value = "";
  byId("narrow").focus();
  narrow();
}

/** Highlights an item's hosts in the drawing, or none. */
function choose(item) {
  for (const each of [document.querySelector(".current"), item].filter(Boolean)) {
    each.classList.toggle("current", each === item);
    each.querySelector(".choose").setAttribute("aria-pressed", each === item);
  }
  view.chosen = item && new Set(hostsIn(item.dataset.hosts));
  view.exposed = item && new Set(hostsIn(item.dataset.exposed));
  byId("chosen").hidden = !item;
  if (item) {
    fill(
      byId("chosen"),
      make("span", {}, glyph("chosen"), " ", item.querySelector("h3").textContent),
      view.exposed.size > 0 && make("span", {}, glyph("exposed"), ` ${view.exposed.size} exposed`),
      button("Clear", () => choose(null)),
    );
  }
  showMap();
}

function onActionClick({ target }) {
  const item = target.closest(".items > li");
  if (target.matches(".copy")) return copyHostlist(target);
  const isSelecting = !target.matches(".choose") && (target.closest("a, code") || !getSelection().isCollapsed);
  if (!item || isSelecting) return;
  choose(item.matches(".current") ? null : item);
  if (view.chosen) byId("chosen").scrollIntoView({ block: "nearest" });
}

function afterPause(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, 200);
  };
}

byId("actions").addEventListener("click", onActionClick);
byId("check").addEventListener("change", showProblems);
byId("since").addEventListener("input", showChanges);
byId("narrow").addEventListener("input", afterPause(narrow));
byId("search").addEventListener("input", showFound);
byId("finder").addEventListener("keydown", moveAmongFound);
// Safari gives a clicked link no focus, which would close the list under the pointer.
byId("found").addEventListener("mousedown", (event) => event.preventDefault());
byId("drawing").addEventListener("keydown", moveAmongCells);
byId("host").addEventListener("click", ({ target }) => target === byId("host") && target.close());
byId("host").addEventListener("close", ({ target }) => {
  if (!target.open) history.replaceState(null, "", location.href.split("#")[0]);
});
addEventListener("hashchange", showHost);

offerViews();
narrow();
showHost();
