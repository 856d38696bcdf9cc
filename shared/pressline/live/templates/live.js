// The page works without this. It adds the refresh, and keeps your place when you press a button.
const byId = (id) => document.getElementById(id);
const main = byId("main");
let timer, toastTimer, latest = 0, eagerUntil = 0, touched = Date.now();

async function load(address, options) {
  const reply = await fetch(address, options);
  if (reply.status === 401) location.reload();
  return [reply.ok, new DOMParser().parseFromString(await reply.text(), "text/html")];
}

function replace(region, fresh) {
  const focused = region.contains(document.activeElement) ? document.activeElement : null;
  // Someone is choosing from a list, or copying an error.
  const selection = getSelection();
  if (focused?.matches("select") || (!selection.isCollapsed && region.contains(selection.anchorNode))) return;
  if (!fresh || fresh.isEqualNode(region)) return;
  for (const list of region.querySelectorAll("select")) {
    const same = fresh.ownerDocument.getElementById(list.id);
    if (same) same.value = list.value;
  }
  const row = focused?.closest("li[id]");
  const link = focused?.getAttribute("href");
  region.replaceWith(fresh);
  if (!focused) return;
  const sameLink = [...fresh.querySelectorAll("a")].find((a) => a.getAttribute("href") === link);
  (byId(focused.id) ?? sameLink ?? byId(row?.id))?.focus({ preventScroll: true });
}

async function refresh() {
  clearTimeout(timer);
  // A tab that nobody sees reads nothing from the ledger.
  if (document.hidden) return;
  const turn = ++latest;
  const [ok, page] = await load(main.dataset.refresh).catch(() => [false]);
  if (turn !== latest) return;
  byId("stale").hidden = ok;
  if (ok) {
    main.dataset.every = page.getElementById("main").dataset.every;
    for (const region of main.querySelectorAll("[data-live]")) replace(region, page.getElementById(region.id));
  }
  timer = setTimeout(refresh, secondsToWait() * 1000);
}

function secondsToWait() {
  if (Date.now() < eagerUntil) return 1;
  // A page left open on a desk must not use up the rows that D1 allows the runners for the day.
  return Date.now() - touched > 5 * 60 * 1000 ? 60 : main.dataset.every;
}

function tell(ok, ...words) {
  const toast = byId("toast");
  toast.className = ok ? "" : "failed";
  toast.replaceChildren(...words);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), ok ? 8000 : 20000);
}

document.addEventListener("submit", async (event) => {
  const address = event.submitter?.getAttribute("formaction");
  if (!address?.startsWith("/live/do/")) return;
  event.preventDefault();
  try {
    const [ok, page] = await load(address, { method: "POST", body: new URLSearchParams(new FormData(event.target)) });
    tell(ok, ...page.getElementById("said").childNodes);
  } catch {
    tell(false, "There was no clear answer. See whether it took effect before you try again.");
  }
  eagerUntil = Date.now() + 8000;
  refresh();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && byId("search") && !event.target.matches("input, select")) {
    event.preventDefault();
    byId("search").focus();
  }
});

if ("refresh" in main.dataset) {
  timer = setTimeout(refresh, secondsToWait() * 1000);
  for (const sign of ["pointermove", "keydown", "visibilitychange"]) {
    document.addEventListener(sign, () => (touched = Date.now()));
  }
  document.addEventListener("visibilitychange", refresh);
}

// The link that `pressline live` prints has its token in the fragment, which no server or log sees.
function logInByLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (byId("login")) {
    byId("token").value = token;
    byId("login").submit();
  }
}
logInByLink();
addEventListener("hashchange", logInByLink);
