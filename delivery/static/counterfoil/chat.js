// The chat, which the page and the widget both mount.

import { Composer } from "./composer.js";
import { badge, button, el, fill, icon, iconButton } from "./dom.js";
import { Session } from "./session.js";
import { Transcript } from "./transcript.js";

// Quick only while an answer is on its way, so that many open chats cost the server little.
const POLL_MS = { drafting: 250, slowDraft: 1000, person: 2500, idle: 8000, unseen: 30000 };
const SLOW_DRAFT_MS = 1500;
// Older messages change when they are recalled or erased, so now and then all are read again.
const REREAD_MS = 40000;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Chat {
  constructor(config, { api, identity, extraControl, onReply }) {
    const { text, language } = config;
    Object.assign(this, { config, onReply, epoch: 0, failures: 0 });
    this.session = new Session({ api, language, identity, offline: text.offline });
    this.composer = new Composer(config, (question) => this.ask(question));
    this.transcript = new Transcript(config, {
      vote: (message, helpful) => this.attempt(() => this.session.call("PUT", `messages/${message.id}/feedback/`, { helpful })),
      translate: (message, target) => this.attempt(() => this.translate(message, target)),
    });
    this.welcome = el("div.welcome");
    this.more = el(
      "details.more",
      { ontoggle: () => this.more.open && this.scrollToEnd() },
      el("summary", {}, text.suggestions, icon("chevron")),
      el("div.suggestions", {}, this.renderSuggestions()),
    );
    this.statusNode = el("div.status", { role: "status" });
    this.scroller = el("div.scroller", { tabindex: 0 }, this.welcome, this.transcript.node, this.statusNode, this.more);
    const header = el(
      "header",
      {},
      el("span.avatar", {}, icon("chat")),
      el("div.title", {}, el("h2", {}, config.name), el("p", {}, text.tagline)),
      button("pill.person", () => this.askForPerson(), icon("person"), text.askPerson),
      iconButton("plus", text.newConversation, () => this.switchTo(undefined)),
      extraControl,
    );
    this.node = el("section.chat", { lang: language, "aria-label": config.name }, header, this.scroller, this.composer.node);
    document.addEventListener("visibilitychange", () => document.hidden || this.poll());
    addEventListener("online", () => this.poll());
    this.switchTo(this.session.current);
  }

  async switchTo(conversation) {
    this.session.select(conversation);
    Object.assign(this, { after: 0, status: null, shownStatus: "", unsent: null });
    this.transcript.clear();
    fill(this.statusNode);
    this.more.hidden = true;
    this.composer.complain("");
    this.composer.restore(null);
    this.renderWelcome();
    await this.poll();
    const questions = [...this.transcript.messages.values()].filter(({ kind }) => kind === "user");
    if (questions.length) this.composer.restore(questions.at(-1));
  }

  renderSuggestions() {
    const ask = (suggestion) => {
      this.more.open = false;
      this.composer.suggest(suggestion);
    };
    return this.config.suggestions.map((each) =>
      button("suggestion", () => ask(each), each.text, each.caption && el("small", {}, each.caption)),
    );
  }

  renderWelcome() {
    const { text } = this.config;
    const list = (heading, items) => items.length > 0 && [el("h4", {}, heading), el("div.suggestions", {}, items)];
    const earlier = (each) => button("suggestion", () => this.switchTo(each), each.title);
    this.welcome.hidden = Boolean(this.session.current);
    fill(
      this.welcome,
      el("h3", {}, text.welcome),
      el("p", {}, text.intro),
      list(text.suggestions, this.renderSuggestions()),
      list(text.earlier, this.session.saved.conversations.map(earlier)),
    );
  }

  // Gives the result of `work`, or shows why it failed and gives nothing.
  async attempt(work) {
    this.composer.complain("");
    try {
      return await work();
    } catch (error) {
      this.composer.complain(error.message);
    }
  }

  async act(work) {
    const result = await this.attempt(work);
    await this.poll();
    this.scrollToEnd();
    return result;
  }

  ask(question) {
    // Sending the same question again after a failure reuses its key, so it cannot arrive twice.
    const signature = JSON.stringify(question);
    if (this.unsent?.signature !== signature) {
      this.unsent = { signature, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    }
    const headers = { "Idempotency-Key": this.unsent.key };
    return this.act(async () => {
      await this.session.open(question.text);
      const message = await this.session.call("POST", "messages/", question, headers);
      Object.assign(this, { unsent: null, askedAt: Date.now() });
      return message;
    });
  }

  askForPerson() {
    return this.act(async () => {
      await this.session.open(this.config.text.askPerson);
      await this.session.call("POST", "handoff/");
    });
  }

  // Pressing the button, whose label says that an AI translates, is the reader's consent.
  async translate(message, language) {
    const path = `messages/${message.id}/translation/`;
    let translation = await this.session.call("POST", path, { language, ai_consent: true });
    while (translation.state === "pending") {
      await pause(POLL_MS.slowDraft);
      translation = await this.session.call("GET", `${path}?language=${translation.language}`);
    }
    if (translation.state === "failed") throw new Error(this.config.text.translationFailed);
    return translation;
  }

  async poll() {
    clearTimeout(this.timer);
    const epoch = ++this.epoch;
    if (!this.session.current) return;
    let wait;
    try {
      const reread = !this.status?.drafting && Date.now() - this.readAt > REREAD_MS;
      // When drafting is slow, the question is read again, because its receipt is ready before its answer.
      const forReceipt = this.status?.drafting && this.lacksReceipt && !this.draftIsYoung();
      const after = reread ? 0 : this.after - (forReceipt ? 1 : 0);
      const page = await this.session.call("GET", `messages/?after=${after}`);
      if (!after) this.readAt = Date.now();
      if (epoch !== this.epoch) return; // a later poll, or another conversation, has taken over
      if (this.failures) this.composer.complain("");
      this.failures = 0;
      wait = this.update(page);
    } catch (error) {
      if (epoch !== this.epoch) return;
      if (error.status === 401 || error.status === 404) {
        this.session.forgetCurrent();
        await this.switchTo(undefined);
        return this.composer.complain(this.config.text.gone);
      }
      if (++this.failures > 1) this.composer.complain(error.message);
      wait = error.retryAfter * 1000 || Math.min(500 * 2 ** this.failures, POLL_MS.idle);
    }
    this.timer = setTimeout(() => this.poll(), wait);
  }

  // Shows a page of messages, and gives the time until the next poll.
  update({ results, status }) {
    const { scrollHeight, scrollTop, clientHeight } = this.scroller;
    const wasAtEnd = scrollHeight - scrollTop - clientHeight < 80;
    const reply = this.status && results.some(({ id, kind }) => kind !== "user" && !this.transcript.messages.has(id));
    this.status = status;
    this.welcome.hidden = this.transcript.messages.size + results.length > 0;
    this.more.hidden = !this.welcome.hidden || status.state !== "ai" || status.drafting || !this.config.suggestions.length;
    this.transcript.show(results);
    this.renderStatus(status);
    if (wasAtEnd && this.scroller.scrollHeight !== scrollHeight) this.scrollToEnd();
    if (reply) this.onReply?.();
    const last = results.at(-1);
    if (last) Object.assign(this, { after: last.id, lacksReceipt: last.kind === "user" && !last.receipt });
    if (status.drafting) return this.draftPause();
    if (document.hidden) return POLL_MS.unseen;
    return status.state === "ai" ? POLL_MS.idle : POLL_MS.person;
  }

  // The longer the wait, the rarer the polls, so that a busy server is not made busier.
  draftPause() {
    const waited = Date.now() - this.askedAt || 2 * POLL_MS.slowDraft;
    return Math.min(Math.max(POLL_MS.drafting, waited / 2), POLL_MS.person);
  }

  draftIsYoung() {
    return Date.now() - this.askedAt < SLOW_DRAFT_MS;
  }

  scrollToEnd() {
    this.scroller.scrollTop = this.scroller.scrollHeight;
  }

  renderStatus(status) {
    const { text } = this.config;
    const signature = JSON.stringify(status);
    if (signature === this.shownStatus) return;
    this.shownStatus = signature;
    if (status.state === "ai") {
      return fill(this.statusNode, status.drafting && el("p.working", {}, el("i"), el("i"), el("i"), text.drafting));
    }
    const withdraw = () => this.act(() => this.session.call("DELETE", "handoff/"));
    const waiting = status.state === "waiting";
    fill(
      this.statusNode,
      el(
        "div.handoff",
        {},
        waiting ? badge("waiting", text.waiting, "clock") : badge("waiting", text.withStaff, "staff"),
        el("p", {}, waiting ? text.waitingHelp : text.withStaffHelp),
        status.staff_back_at && this.renderContact(status.contact_email),
        el(
          "div.actions",
          {},
          status.can_withdraw && button("pill", withdraw, text.withdraw),
          button("pill", () => this.switchTo(undefined), text.newConversation),
        ),
      ),
    );
  }

  renderContact(saved) {
    const { text } = this.config;
    const input = el("input", { type: "email", required: true, autocomplete: "email", value: saved });
    const onsubmit = (event) => {
      event.preventDefault();
      this.act(() => this.session.call("PUT", "contact/", { email: input.value }));
    };
    return el(
      "form.contact",
      { onsubmit },
      el("label", {}, saved ? text.emailSaved : text.emailHelp, input),
      el("button.pill", {}, text.save),
    );
  }
}
