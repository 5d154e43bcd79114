// Draws the fleet in the view that the reader picked.

const GROUPS_PER_PAGE = 48;
const CELLS_AT_FIRST = 1500; // groups start closed once so many are drawn

const VIEWS = [
  {
    name: hosts.some(isInLeafGroup) ? "Fabric" : "Switches",
    groupsOf: bySwitch,
    isKnown: hosts.some((host) => host.fabric.length),
  },
  { name: "Domains", groupsOf: byDomain, isKnown: hosts.some((host) => host.domain) },
  { name: "Racks", groupsOf: byRack, isKnown: hosts.some((host) => host.rack) },
  ...data.layouts.map((layout) => ({
    name: `Blocks: ${layout.name}`,
    groupsOf: () => byBlock(layout),
    notes: [`block sizes ${layout.sizes.join(", ")}`, ...layout.notes],
  })),
];
let picked = VIEWS.find((each) => each.isKnown) ?? VIEWS[0];

function offerViews() {
  for (const each of VIEWS) {
    each.button = button(each.name, () => {
      picked = each;
      showMap();
    });
    byId("views").append(each.button);
  }
}

function showMap() {
  for (const each of VIEWS) each.button.setAttribute("aria-pressed", each === picked);
  const groups = picked.groupsOf(hosts.filter(isShown));
  const drawing = fill(
    byId("drawing"),
    groups.length ? drawGroups(groups, { cells: CELLS_AT_FIRST }) : make("p", { class: "empty" }, "No host to draw."),
    picked.notes && make("ul", { class: "quiet" }, picked.notes.map((note) => make("li", {}, note))),
  );
  drawing.classList.toggle("choosing", Boolean(view.chosen));
  drawing.classList.toggle("named", hasRoomForNames());
  drawing.scrollTop = 0;
  const first = drawing.querySelector(".chosen")?.closest(".leaf");
  if (first) drawing.scrollTop = first.offsetTop - drawing.clientHeight / 2;
}

function drawGroups(groups, budget) {
  const element = make("div", { class: "groups" });
  const more = pager(groups, GROUPS_PER_PAGE, (group) =>
    element.append(group.children ? drawBranch(group, budget) : drawLeaf(group, budget)),
  );
  return [element, !more.hidden && more];
}

function drawLeaf(group, budget) {
  budget.cells -= group.hosts.length;
  const { name, hosts: members } = group;
  const total = members.length > 0 && make("span", { class: "total" }, countButton(members.length, name, members));
  const element = make("div", { class: "group leaf" }, make("p", {}, total, caption(group)));
  element.append(...cellGrid(group.hosts, group.fillers?.()).filter(Boolean));
  element.classList.toggle("placeholder", Boolean(group.isPlaceholder));
  element.classList.toggle("broad", group.hosts.length > (hasRoomForNames() ? 24 : 96));
  return element;
}

function drawBranch(group, budget) {
  const all = countButton(counted(group.hosts.length, "host"), group.name, group.hosts);
  const total = make("span", { class: "total" }, tallyOf(group), all);
  const summary = make("summary", {}, caption(group), total);
  const element = make("details", { class: "group" }, summary);
  const drawChildren = (within) => element.append(...drawGroups(group.children, within).filter(Boolean));
  if (budget.cells > 0) {
    element.open = true;
    drawChildren(budget);
  } else {
    element.addEventListener("toggle", () => drawChildren({ cells: CELLS_AT_FIRST }), { once: true });
  }
  return element;
}

function caption({ name, note, isRest, isPlaceholder }) {
  const aside = note && make("span", { class: "quiet", title: note }, isPlaceholder ? note : shortened(note, 26));
  return [make(isRest ? "span" : "b", { title: name }, shortened(name, 36)), " ", aside];
}
