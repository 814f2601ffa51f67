import { Chat } from "./chat.js";
import { badge, el } from "./dom.js";

const config = JSON.parse(document.getElementById("config").textContent);
const main = document.querySelector("main");
const chosen = new URLSearchParams(location.search).has("lang");
const readerLanguage = chosen ? config.language : navigator.language;

main.append(new Chat({ ...config, readerLanguage }, { api: main.dataset.api }).node);
for (const term of document.querySelectorAll("dt[data-kind]")) {
  const { kind, symbol } = term.dataset;
  term.replaceWith(el("dt", {}, badge(kind, config.text[kind], symbol)));
}
