// The list of messages. A reply is one bubble, and its receipt is that bubble's first line.

import { badge, button, el, fill, icon, prose, time } from "./dom.js";
import { eventsOf } from "./events.js";
import { nameOf, openExcerpt, renderConflicts, renderReceipt, renderRelated, renderSuggestions, sourcesOf } from "./receipt.js";

const isDeclined = (receipt) => receipt.blockers.some(({ code }) => code === "consent_declined");
const HANDOFF_ENDINGS = ["withdrawn", "handed_back"];
const COPIED_MS = 2000;

export const endsAHandoff = (message) => HANDOFF_ENDINGS.includes(message?.notice);

export class Transcript {
  constructor(config, actions) {
    Object.assign(this, { config, actions });
    this.node = el("div.log", { role: "log", "aria-label": config.text.conversation });
    // A help desk has nothing until its ticket has gone, and a notice says when that is.
    this.labels = config.replies_by_email ? { handedOff: config.text.needsPerson, leftWithStaff: config.text.needsPerson } : config.text;
    this.drawn = new Map();
    this.messages = new Map();
  }

  clear() {
    this.drawn.clear();
    this.messages.clear();
    fill(this.node);
  }

  nodeOf(id) {
    return this.node.querySelector(`[data-message="${id}"]`);
  }

  // A question is shown as soon as it is sent, so an earlier reply can reach us after it.
  get inOrder() {
    return [...this.messages.values()].sort((one, other) => one.id - other.id);
  }

  // Leaves an unchanged node alone, so focus, selection and screen readers are not disturbed.
  show(messages, status = { state: "ai" }) {
    for (const message of messages) this.messages.set(message.id, message);
    this.drawn = new Map(eventsOf(this.inOrder, status).map((row) => [row.key, this.draw(row)]));
    const nodes = [...this.drawn.values()].map(({ node }) => node);
    for (const node of [...this.node.children]) if (!nodes.includes(node)) node.remove();
    nodes.forEach((node, place) => this.node.children[place] === node || this.node.insertBefore(node, this.node.children[place] ?? null));
    // The AI is silent in a handoff, so nothing can be pressed.
    for (const offer of this.node.querySelectorAll(".offered")) offer.disabled = status.state !== "ai";
  }

  draw(row) {
    const signature = JSON.stringify(row);
    const old = this.drawn.get(row.key);
    if (old?.signature === signature) return old;
    const node = this.render(row);
    for (const { open, dataset, parentNode } of old?.node.querySelectorAll("details") ?? []) {
      const wasInSight = !parentNode.closest("details:not([open])");
      if (wasInSight) node.querySelector(`details[data-id="${CSS.escape(dataset.id)}"]`)?.toggleAttribute("open", open);
    }
    return { signature, node };
  }

  render({ message, correctionId, receipt, consents }) {
    const { text } = this.config;
    if (receipt) return el("div.message", {}, el("div.bubble", {}, renderReceipt({ receipt }, this.config)));
    if (!message) return el("p.choice", {}, icon("check"), consents ? text.consentGiven : text.consentRefused);
    if (endsAHandoff(message)) return el("p.event", { lang: message.language }, prose(message.html).textContent.trim());
    return message.kind === "user" ? this.renderQuestion(message) : this.renderReply(message, correctionId);
  }

  renderQuestion(message) {
    const { text } = this.config;
    return el(
      "article.message.is-user",
      {},
      el("span.unseen", {}, text.you),
      el("p.bubble", { dir: "auto" }, this.labelOf(message) || text.erasedMessage),
      message.status === "left" && el("p.quiet", {}, this.labels.leftWithStaff),
    );
  }

  renderReply(message, correctionId) {
    const { text } = this.config;
    const { kind, receipt } = message;
    const asksBack = message.choices.length > 0;
    // Nothing rests on the sources of a question back, and suggestions are their own sources.
    const hasSources = receipt?.evidence.length > 0 && !asksBack && !message.none_of_these;
    const isRecalled = receipt?.recalled && kind !== "system";
    const body = el(
      "div.bubble",
      {},
      hasSources && renderReceipt(message, this.config),
      correctionId
        ? this.renderLink(text.corrected, text.showCorrection, correctionId)
        : isRecalled && el("p.note.is-warning", {}, icon("clock"), text.recalledAnswer),
      message.text ? this.renderBody(message, message) : el("p.quiet", {}, text.erasedMessage),
      message.corrects && this.renderLink(text.correctionOf, text.showAnswer, message.corrects),
      hasSources && renderConflicts(message, text, { ruledOn: false }),
      message.none_of_these ? renderSuggestions(message, text, this.actions.press) : renderRelated(message.related, text),
      message.sections.map((section) => this.renderSection(message, section)),
    );
    const takesAVote = kind !== "system" && !asksBack && !correctionId;
    const node = el(
      `article.message.is-${kind}`,
      { tabindex: "-1", "data-message": message.id },
      this.renderByline(message),
      body,
      message.text && el("div.tools", {}, takesAVote && this.renderVote(message), this.renderTranslate(message, body)),
    );
    node.classList.toggle("is-waiting", message.notice === "handoff");
    node.classList.toggle("is-corrected", Boolean(correctionId));
    return node;
  }

  renderByline(message) {
    const { text, language } = this.config;
    const { kind } = message;
    if (kind === "system" && message.notice !== "handoff") return el("span.unseen", {}, text.system);
    const label = message.corrects ? text.correction : message.choices.length ? text.aiQuestion : text[kind];
    const isToday = new Date(message.created_at).toDateString() === new Date().toDateString();
    return el(
      "div.byline",
      {},
      kind === "system" ? badge("waiting", this.labels.handedOff, "person") : badge(kind, label),
      message.author && el("b", { dir: "auto" }, message.author),
      message.quoted && el("span", {}, text.quoted),
      message.approved && badge("staff", text.approved, "check"),
      time(message.created_at, language, isToday ? { timeStyle: "short" } : undefined),
    );
  }

  // A press holds only a number, and the suggestion has the words.
  labelOf({ text, pick }) {
    const offered = pick && text && [...this.messages.values()].flatMap(({ suggestions }) => suggestions);
    return (offered && offered.find((each) => each.pick === pick)?.label) || text;
  }

  renderSection(message, { evidence_id: id, html }) {
    const { text } = this.config;
    const item = sourcesOf(message).find((each) => each.id === id);
    const number = message.sections.length > 1 && el("span.ref", {}, item.number);
    return el(
      `details.section.is-${item.kind}`,
      { "data-id": `section ${id}` },
      el("summary", {}, number, text.wholeSection, icon("chevron")),
      el("p.quiet", {}, badge(item.kind, text[item.kind]), " ", nameOf(item)),
      this.renderBody(message, { html, language: message.language }),
    );
  }

  renderLink(note, label, id) {
    return el("p.note.is-staff", {}, icon("pen"), el("span", {}, note, " ", button("jump", () => this.nodeOf(id).focus(), label)));
  }

  renderCopy(code) {
    const { text } = this.config;
    const copy = async () => {
      try {
        await navigator.clipboard.writeText(code.textContent.replace(/\n$/, "")); // a final newline would run a command
      } catch {
        return getSelection().selectAllChildren(code); // plain HTTP has no clipboard, so the visitor copies
      }
      control.lastChild.textContent = text.copied;
      setTimeout(() => (control.lastChild.textContent = text.copy), COPIED_MS);
    };
    const control = button("tool.copy", copy, icon("copy"), text.copy);
    return control;
  }

  // `version` is the message itself or its translation; the markers of both open the original excerpts.
  renderBody(message, version) {
    const { text } = this.config;
    const node = prose(version.html, version.language);
    const sources = sourcesOf(message);
    for (const marker of node.querySelectorAll("cite")) {
      const item = sources.find(({ id }) => id === marker.textContent);
      if (!item) continue;
      const open = button(`marker.is-${item.kind}`, () => openExcerpt(this.nodeOf(message.id), item.id), item.number);
      open.setAttribute("aria-label", `${item.number}, ${text[item.kind]}: ${item.title}`);
      marker.replaceWith(open);
    }
    for (const wide of node.querySelectorAll("pre, table")) wide.tabIndex = 0; // so that a keyboard can scroll it
    for (const code of node.querySelectorAll("pre")) {
      const frame = el("div.code");
      code.replaceWith(frame);
      frame.append(this.renderCopy(code), code);
    }
    const list = (label, lines) =>
      lines?.length > 0 &&
      el("div.limitations", {}, el("strong", {}, label), el("ul", {}, lines.map((line) => el("li", {}, line))));
    const explanations = message.kind === "system" ? [] : version.explanations; // a notice already gives them
    return [node, list(text.limitations, version.limitations), list(text.receipt, explanations)];
  }

  renderVote(message) {
    const { text } = this.config;
    const prompt = el("span", { role: "status" }, message.helpful === null ? text.helped : text.thanks);
    const choices = [true, false].map((helpful) => {
      const vote = async () => {
        if (!(await this.actions.vote(message, helpful))) return;
        for (const each of choices) each.setAttribute("aria-pressed", each === choice);
        prompt.textContent = text.thanks;
      };
      const choice = button("tool", vote, icon(helpful ? "up" : "down"), helpful ? text.yes : text.no);
      choice.setAttribute("aria-pressed", message.helpful === helpful);
      return choice;
    });
    return el("span.vote", { role: "group", "aria-label": text.helped }, prompt, choices);
  }

  renderTranslate(message, body) {
    const { text, readerLanguage, can_translate: available } = this.config;
    if (!available || !message.receipt || isDeclined(message.receipt)) return null;
    if (readerLanguage.split("-")[0] === message.language) return null;
    const translate = async () => {
      control.disabled = true;
      control.lastChild.textContent = text.translating;
      const translation = await this.actions.translate(message, readerLanguage);
      control.disabled = false;
      control.lastChild.textContent = text.translate;
      if (!translation) return;
      const label = badge("system", text.translated, "globe");
      const shown = el("div.translation", { tabindex: "-1" }, label, this.renderBody(message, translation));
      body.append(shown);
      shown.focus();
      control.remove();
    };
    const control = button("tool", translate, icon("globe"), text.translate);
    return control;
  }
}
