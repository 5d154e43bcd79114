// Filters and pages the lists that the page already holds as HTML.

const ITEMS_PER_PAGE = 12;

const hostsIn = (numbers) => (numbers ? numbers.split(" ").map((number) => hosts[number]) : []);

function showItems(section, isWanted = () => true) {
  const list = section.querySelector(".items");
  const items = [...list.children];
  const concernsShown = ({ dataset }) => [...hostsIn(dataset.hosts), ...hostsIn(dataset.exposed)].some(isShown);
  const wanted = items.filter((item) => isWanted(item) && (!view.narrowed || concernsShown(item)));
  for (const item of items) item.hidden = true;
  section.querySelector(".more")?.remove();
  list.after(pager(wanted, ITEMS_PER_PAGE, reveal));
  showCount(section, wanted.length, items.length);
  const empty = section.querySelector(".empty");
  empty.hidden = wanted.length > 0;
  if (items.length) empty.textContent = "None concerns these hosts.";
}

function reveal(item) {
  item.hidden = false;
  item.classList.remove("later");
}

function showProblems() {
  const check = byId("check").value;
  showItems(byId("problems"), (item) => !check || item.dataset.title === check);
}

function showCount(section, shown, all) {
  section.querySelector(".count").textContent = shown === all ? all : `${shown} of ${all}`;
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
