// The question box, with the two choices that only the asker may make: purpose and consent.

import { el, fill, icon } from "./dom.js";

const IME_KEY_CODE = 229; // Safari ends a composition before the Enter that confirmed it arrives

export class Composer {
  constructor(config, send) {
    const { text, purposes } = config;
    Object.assign(this, { config, send });
    const option = (name, value, label) =>
      el("label.chip", {}, el("input", { type: "radio", name, value }), el("span", {}, icon("check"), label));
    const group = (legend, ...options) => el("fieldset", {}, el("legend", {}, legend), options);
    this.summary = el("summary");
    this.choices = el(
      "details.choices",
      { open: true, onchange: () => this.choicesChanged() },
      this.summary,
      group(text.purpose, purposes.map(({ code, label }) => option("purpose", code, label))),
      group(text.consent, option("consent", "yes", text.consentYes), option("consent", "no", text.consentNo)),
      el("p.quiet", {}, text.consentHelp),
    );
    this.input = el("textarea", {
      rows: 1,
      dir: "auto",
      "aria-label": text.question,
      placeholder: text.placeholder,
      enterkeyhint: "send",
      oninput: () => this.resize(),
      onkeydown: (event) => this.keyPressed(event),
    });
    this.problem = el("p.problem", { role: "alert" });
    this.submit = el("button.send", { "aria-label": text.send, title: text.send }, icon("send"));
    const onsubmit = (event) => {
      event.preventDefault();
      this.trySend();
    };
    this.node = el("form.composer", { onsubmit }, this.choices, this.problem, el("div.entry", {}, this.input, this.submit));
    this.summarise();
  }

  chosen(name) {
    return this.node.querySelector(`[name=${name}]:checked`);
  }

  choose(name, value) {
    for (const input of this.node.querySelectorAll(`[name=${name}]`)) input.checked = input.value === value;
    this.summarise();
  }

  // A new conversation asks for its topic again. The consent that was given stays, in plain view.
  restore(question) {
    this.choose("purpose", question?.purpose);
    if (question) this.choose("consent", question.ai_consent ? "yes" : "no");
    this.choices.open = !question;
  }

  suggest({ text, purpose }) {
    this.input.value = text;
    this.choose("purpose", purpose);
    this.resize();
    this.trySend();
  }

  choicesChanged() {
    this.summarise();
    this.complain("");
  }

  summarise() {
    const labels = ["purpose", "consent"].map((name) => this.chosen(name)?.parentNode.textContent);
    const complete = labels.every(Boolean);
    this.choices.classList.toggle("is-complete", complete);
    fill(this.summary, el("span", {}, labels.filter(Boolean).join(" · ")), el("u", {}, this.config.text.change), icon("chevron"));
    if (!complete) this.choices.open = true;
  }

  keyPressed(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === IME_KEY_CODE) return;
    event.preventDefault();
    this.trySend();
  }

  resize() {
    this.input.style.height = "";
    if (this.input.value) this.input.style.height = `${this.input.scrollHeight}px`;
  }

  complain(message, isPrompt = false) {
    this.problem.classList.toggle("is-prompt", isPrompt);
    this.problem.textContent = message;
  }

  async trySend() {
    const { text } = this.config;
    const typed = this.input.value;
    if (this.sending) return;
    if (!typed.trim()) return this.input.focus();
    for (const [name, message] of [["purpose", text.needPurpose], ["consent", text.needConsent]]) {
      if (this.chosen(name)) continue;
      this.complain(message, true);
      return this.node.querySelector(`[name=${name}]`)?.focus();
    }
    this.sending = true;
    this.input.value = "";
    const question = { text: typed, purpose: this.chosen("purpose").value, ai_consent: this.chosen("consent").value === "yes" };
    if (await this.send(question)) this.choices.open = false;
    else this.input.value = typed + this.input.value; // a failure loses nothing
    this.sending = false;
    this.resize();
    if (matchMedia("(pointer: fine)").matches) this.input.focus();
  }
}
