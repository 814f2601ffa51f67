// Live regions, keyboard shortcuts and reply boxes. Templates opt in with data attributes.
"use strict";

const REFRESH_MS = 4000;
const all = (selector) => [...document.querySelectorAll(selector)];

async function fragment(parameter, value) {
  const url = new URL(location);
  url.searchParams.set(parameter, value);
  // A redirect means that the session has ended.
  const response = await fetch(url, { redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html").body;
}

// [data-live] regions are fetched again and swapped when they differ; [data-reloads] renews the whole page.
const title = document.title;
function showCount() {
  const count = Number(document.querySelector("[data-count]")?.dataset.count);
  document.title = count ? `(${count}) ${title}` : title;
}

function swap(region, fresh) {
  if ("reloads" in region.dataset && fresh?.dataset.version !== region.dataset.version) location.reload();
  if (!fresh || region.innerHTML === fresh.innerHTML) return;
  const wasAtEnd = region.scrollHeight - region.scrollTop - region.clientHeight < 40;
  const focused = region.contains(document.activeElement) && document.activeElement.getAttribute("href");
  Object.assign(region.dataset, fresh.dataset);
  region.replaceChildren(...fresh.childNodes);
  if (wasAtEnd) region.scrollTop = region.scrollHeight;
  if (focused) region.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

async function refresh() {
  const offline = document.getElementById("offline");
  try {
    const fresh = await fragment("live", "1");
    for (const region of all("[data-live]")) swap(region, fresh.querySelector(`#${region.id}`));
    showCount();
    offline.hidden = true;
  } catch {
    offline.hidden = false;
  }
  setTimeout(refresh, REFRESH_MS);
}

if (all("[data-live]").length) setTimeout(refresh, REFRESH_MS);
for (const region of all("[data-follow]")) region.scrollTop = region.scrollHeight;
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
  box.addEventListener("input", () => sessionStorage.setItem(keyOf(box), box.value));
  const sent = "takesSources" in box.form.dataset ? [keyOf(box), ATTACHED] : [keyOf(box)];
  box.form.addEventListener("submit", () => sessionStorage.setItem(SENT, JSON.stringify(sent)));
}

// A second press would be refused as someone else's action, which would only confuse.
let sending = false;
addEventListener("pageshow", () => { sending = false; });
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (sending) event.preventDefault();
  sending = true;
  setTimeout(() => { sending = false; }, 5000);
});

function enterIn(box, event) {
  const withModifier = event.ctrlKey || event.metaKey;
  if (event.shiftKey || !(withModifier || "sends" in box.dataset)) return;
  event.preventDefault();
  box.form.requestSubmit((withModifier && box.form.elements.finish) || undefined);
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
    control.parentElement.querySelector("textarea, input[type=text]").focus();
  } else if (control.matches("textarea, input")) control.focus();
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
for (const form of all("[data-takes-sources]")) {
  form.addEventListener("formdata", ({ formData }) => {
    formData.delete("source");
    for (const box of ticked()) formData.append("source", box.value);
  });
}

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
