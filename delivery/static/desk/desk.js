// Live regions, keyboard shortcuts and reply boxes. Templates opt in with data attributes.
"use strict";

const REFRESH_MS = 4000;
const all = (selector) => [...document.querySelectorAll(selector)];

const parsed = async (response) => new DOMParser().parseFromString(await response.text(), "text/html").body;

async function fragment(parameter, value) {
  const url = new URL(location);
  url.searchParams.set(parameter, value);
  // A redirect means that the session has ended.
  const response = await fetch(url, { redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  return parsed(response);
}

// [data-live] regions are fetched again and brought up to date; [data-reloads] renews the whole page.
const title = document.title;
function showCount() {
  const count = Number(document.querySelector("[data-count]")?.dataset.count);
  document.title = count ? `(${count}) ${title}` : title;
}

// A node stays if the fresh page has its like, and so keeps its focus, caret and scroll position.
// A link or a control never turns into another under someone's hand.
function identity(node) {
  if (!node.matches) return node.nodeName;
  const value = node.matches("[type=checkbox], [type=radio], button, option") && node.value;
  return [node.nodeName, ...["id", "href", "name"].map((name) => node.getAttribute(name)), value].join();
}

function morph(node, fresh) {
  if (node.isEqualNode(fresh) || node.nodeName === "TEXTAREA") return;
  if (!node.matches) return void (node.data = fresh.data);
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || node.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
    else node.removeAttribute(name);
  }
  const spare = Map.groupBy(node.childNodes, identity);
  const children = [...fresh.childNodes].map((child) => {
    const like = spare.get(identity(child))?.shift();
    if (like) morph(like, child);
    return like ?? child;
  });
  for (const gone of [...spare.values()].flat()) gone.remove();
  // Moving a node takes its focus, so the text between elements gives way.
  let next = node.firstChild;
  for (const child of children) {
    while (child.parentNode === node && child.matches && next !== child && !next.matches) next = next.nextSibling;
    if (child === next) next = next.nextSibling;
    else node.insertBefore(child, next);
  }
}

function update(region, fresh) {
  if ("reloads" in region.dataset && fresh?.dataset.version !== region.dataset.version) location.reload();
  if (!fresh) return;
  const wasAtEnd = region.scrollHeight - region.scrollTop - region.clientHeight < 40;
  const within = (selector) => [...region.querySelectorAll(selector)];
  const focused = region.contains(document.activeElement) && document.activeElement;
  const ticks = within("[type=checkbox]:checked").map(identity);
  const edited = within("textarea").filter((box) => box.value !== box.defaultValue);
  morph(region, fresh);
  if (wasAtEnd && "follow" in region.dataset) region.scrollTop = region.scrollHeight;
  // Rows that have moved up or down a list are new nodes.
  for (const box of within("[type=checkbox]")) box.checked ||= ticks.includes(identity(box));
  if (focused && focused !== document.activeElement) {
    within("a, [type=checkbox]").find((each) => identity(each) === identity(focused))?.focus({ preventScroll: true });
  }
  for (const box of edited) if (!box.isConnected) showLeftOver(box.value);
}

const fromTemplate = (id) => document.getElementById(id).content.firstChild.cloneNode(true);

function showLeftOver(text) {
  const card = fromTemplate("left-over");
  card.querySelector("p").textContent = text;
  document.getElementById("left-over").before(card);
}

function show(page) {
  for (const region of all("[data-live]")) update(region, page.querySelector(`#${region.id}`));
  showCount();
  noteAttached();
  document.getElementById("offline").hidden = true;
}

let actions = 0;
async function refresh() {
  try {
    const before = actions;
    const page = await fragment("live", "1");
    if (before === actions && !sending) show(page); // else it may be older than what is on screen
  } catch {
    document.getElementById("offline").hidden = false;
  }
  setTimeout(refresh, REFRESH_MS);
}

if (all("[data-live]").length) setTimeout(refresh, REFRESH_MS);
function scrollToEnds() {
  for (const region of all("[data-follow]")) region.scrollTop = region.scrollHeight;
}
scrollToEnds();
showCount();

// [data-keep] boxes survive a reload, and another form on the page being sent.
// The attribute's value names the text that is being edited, so an edit never returns over a newer draft.
const keyOf = (box) => `desk:${location.pathname}:${box.id}:${box.dataset.keep}`;
const ATTACHED = `desk:${location.pathname}:attached`;
// What was sent is forgotten only once the server has answered with a message, so an ended session loses nothing.
const SENT = "desk:sent";
if (document.querySelector(".messagelist")) {
  for (const key of JSON.parse(sessionStorage.getItem(SENT) ?? "[]")) sessionStorage.removeItem(key);
}
sessionStorage.removeItem(SENT);
for (const box of all("[data-keep]")) {
  const kept = sessionStorage.getItem(keyOf(box));
  if (kept && kept !== box.value) {
    box.value = kept;
    box.closest("details")?.setAttribute("open", "");
  }
}
document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-keep]")) sessionStorage.setItem(keyOf(target), target.value);
});

// Forms under [data-in-place] are sent without leaving the page, unless their button [data-leaves] it.
// A second press would be refused as someone else's action, which would only confuse.
let sending = false;
addEventListener("pageshow", () => {
  sending = false;
  for (const note of all("[data-while-sending]")) note.hidden = true;
});
document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post") return;
  if (sending) return event.preventDefault();
  sending = true;
  const box = form.querySelector("[data-keep]");
  if ((submitter ?? form).closest("[data-in-place]") && !submitter?.matches("[data-leaves]")) {
    event.preventDefault();
    await sendInPlace(form, submitter, box).catch(() => toast(fromTemplate("no-reply")));
    sending = false;
  } else {
    if (box) sessionStorage.setItem(SENT, JSON.stringify([keyOf(box), "takesSources" in form.dataset && ATTACHED]));
    form.querySelector("[data-while-sending]")?.removeAttribute("hidden");
    setTimeout(() => { sending = false; }, 5000);
  }
});

async function sendInPlace(form, submitter, box) {
  const body = new FormData(form, submitter);
  const typed = box?.value;
  if (submitter?.matches("[data-takes-ticks]")) for (const tick of all("[name=closes]:checked")) body.append(tick.name, tick.value);
  const response = await fetch(location.href, { method: "POST", body });
  actions += 1;
  if (new URL(response.url).pathname !== location.pathname) return location.assign(response.url);
  const page = await parsed(response);
  const told = page.querySelector(".messagelist");
  if (!told) throw new Error(response.statusText);
  if (response.ok && box) {
    // The next line may have been begun while this one was on its way.
    const rest = box.value.startsWith(typed) ? box.value.slice(typed.length) : box.value;
    box.defaultValue = "";
    box.value = rest;
    sessionStorage.setItem(keyOf(box), rest);
    if ("takesSources" in form.dataset) for (const source of ticked()) source.checked = false;
  }
  show(page);
  if (response.ok && box) scrollToEnds();
  toast(told);
}

function toast(told) {
  document.querySelector(".messagelist")?.remove();
  told.classList.add("toast");
  document.body.append(told);
  told.addEventListener("click", () => told.remove());
  if (!told.querySelector(":scope > :not(.success)")) setTimeout(() => told.remove(), REFRESH_MS);
}

// [data-inserts] puts its value into a box, at the caret. [data-ticks] ticks every box of a name.
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-inserts], [data-ticks]");
  if (button?.dataset.ticks) for (const box of document.getElementsByName(button.dataset.ticks)) box.checked = true;
  if (!button?.dataset.inserts) return;
  const box = document.getElementById(button.dataset.inserts);
  box.setRangeText(button.value, box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
});

function enterIn(box, event) {
  const withModifier = event.ctrlKey || event.metaKey;
  if (event.shiftKey || !(withModifier || "sends" in box.dataset)) return;
  event.preventDefault();
  const { finish, answer } = box.form.elements;
  box.form.requestSubmit((withModifier && finish) || (event.altKey && answer) || undefined);
}

function step(by) {
  const rows = all("[data-row]");
  rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(document.activeElement) + by))]?.focus();
}

// What cannot be undone takes its key and then Enter, so typing outside a box never sends anything.
let armed = null;
document.addEventListener("focusout", (event) => { if (event.target === armed) armed = null; });

document.addEventListener("keydown", (event) => {
  // Safari ends the composition before the confirming Enter arrives, and only its keyCode tells.
  if (event.isComposing || event.keyCode === 229) return;
  const { target } = event;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) {
    if (event.key === "Escape") target.blur();
    if (event.key === "Enter" && target.matches("textarea")) enterIn(target, event);
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target === armed && !["Enter", "Shift", "Tab"].includes(event.key)) {
    event.preventDefault();
    target.blur();
  }
  const key = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  const control = all("[data-key]").find((each) => each.dataset.key === key);
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches("summary")) {
    control.parentElement.open = true;
    control.parentElement.querySelector("textarea, input[type=text], button, a").focus();
  } else if (control.matches("textarea, input:not([type=checkbox])")) control.focus();
  else if ("confirm" in control.dataset) (armed = control).focus();
  else control.click();
});

// Attached sources survive a new search and a reload, and go with a reply or an edited draft.
const ticked = () => all("[name=source]:checked");
function noteAttached() {
  const badge = document.getElementById("attached");
  if (!badge) return;
  const count = new Set(ticked().map((box) => box.value)).size;
  badge.querySelector("b").textContent = count;
  badge.hidden = !count;
  sessionStorage.setItem(ATTACHED, JSON.stringify(ticked().map((box) => [box.value, box.closest("article").outerHTML])));
}

for (const [token, article] of JSON.parse(sessionStorage.getItem(ATTACHED) ?? "[]")) {
  const find = () => all("[name=source]").find((box) => box.value === token);
  if (!find()) document.getElementById("found")?.append(new DOMParser().parseFromString(article, "text/html").body.firstChild);
  if (find()) find().checked = true;
}
document.addEventListener("change", noteAttached);
noteAttached();
document.addEventListener("formdata", ({ target, formData }) => {
  if (!("takesSources" in target.dataset)) return;
  formData.delete("source");
  for (const box of ticked()) formData.append("source", box.value);
});

document.getElementById("find")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const results = await fragment("find", event.target.elements.find.value);
    const found = document.getElementById("found");
    found.replaceChildren(...found.querySelectorAll("article:has(:checked)"), ...results.children);
  } catch {
    document.getElementById("offline").hidden = false;
  }
});

for (const button of all("[data-copy]")) {
  button.addEventListener("click", () => {
    const box = document.getElementById(button.dataset.copy);
    box.select();
    navigator.clipboard?.writeText(box.value).then(() => { button.textContent = button.dataset.done; });
  });
}
