// Filters and pages the lists that the page already holds as HTML.

const ITEMS_PER_PAGE = 12;

const hostsIn = (numbers) => (numbers ? numbers.split(" ").map((number) => hosts[number]) : []);

function showItems(section, isWanted = () => true) {
  const list = section.querySelector(".items");
  const items = [...list.children];
  const concernsShown = ({ dataset }) => [...hostsIn(dataset.hosts), ...hostsIn(dataset.exposed)].some(isShown);
  const wanted = items.filter((item) => isWanted(item) && (!view.narrowed || concernsShown(item)));
  // What is only beyond the first page is still printed.
  for (const item of items) item.hidden = true;
  for (const item of wanted) {
    item.hidden = false;
    item.classList.add("later");
  }
  section.querySelector(".more")?.remove();
  list.after(pager(wanted, ITEMS_PER_PAGE, (item) => item.classList.remove("later")));
  const members = [...new Set(wanted.flatMap((item) => hostsIn(item.dataset.hosts)))].filter(isShown);
  if (section.querySelector(".count")) showCount(section, wanted.length, items.length, members);
  const empty = section.querySelector(".empty");
  empty.hidden = wanted.length > 0;
  if (items.length) empty.textContent = "None concerns these hosts.";
  return members;
}

function showProblems() {
  const [{ value, id }] = byId("check").selectedOptions;
  const isWanted = (item) => (id === "only-new" ? item.querySelector(".new") : !value || item.dataset.title === value);
  const members = showItems(byId("problems"), isWanted);
  if (!byId("troubled")) return;
  byId("troubled").hidden = members.length < 2;
  fill(byId("troubled"), hostlists(`All ${counted(members.length, "host")}`, members));
}

function showCount(section, shown, all, members) {
  const title = section.querySelector("h2").firstChild.textContent.trim();
  fill(section.querySelector(".count"), countButton(shown === all ? all : `${shown} of ${all}`, title, members));
}

function offerLongHostlists() {
  for (const count of document.querySelectorAll(".many")) {
    fill(count, countButton(count.textContent, count.textContent, hostsIn(count.dataset.hosts)));
  }
}

/** The text stays selected, for a browser that keeps its clipboard from pages. */
async function copyHostlist(copy) {
  const code = copy.previousElementSibling;
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    copy.textContent = "Copied";
  } catch {
    copy.textContent = "Selected";
  }
  setTimeout(() => (copy.textContent = "Copy"), 1500);
}
