// The visitor's side of the API. Tokens stay in this site's own storage; no cookie is involved.

const KEPT_CONVERSATIONS = 10;
const PATIENCE_MS = 20000;

export class ApiError extends Error {
  constructor(status, message, retryAfter = 0) {
    super(message);
    Object.assign(this, { status, retryAfter });
  }
}

export class Session {
  constructor({ api, language, identity, offline }) {
    Object.assign(this, { api, language, identity, offline });
    // Keyed by visitor, so the next person to log in on this browser starts afresh.
    this.storageKey = `counterfoil ${api} ${identity?.id ?? ""}`;
    this.saved = { conversations: [] };
    this.restore();
    this.current = this.saved.conversations.find((each) => each.id === this.saved.currentId);
  }

  restore() {
    try {
      Object.assign(this.saved, JSON.parse(localStorage.getItem(this.storageKey)));
    } catch {
      // Storage is blocked or damaged, so the conversation lasts as long as the page.
    }
  }

  // Reads first, because another tab may have started a conversation since.
  save(change) {
    this.restore();
    Object.assign(this.saved, change(this.saved));
    try {
      localStorage.setItem(this.storageKey, JSON.stringify(this.saved));
    } catch {
      // As above.
    }
  }

  select(conversation) {
    this.current = conversation;
    this.save(() => ({ currentId: conversation?.id }));
  }

  forgetCurrent() {
    const { id } = this.current;
    this.save((saved) => ({ conversations: saved.conversations.filter((each) => each.id !== id) }));
    this.select(undefined);
  }

  async open(title) {
    if (this.current) return;
    const { id, token } = await this.request("POST", "conversations/", { identity: this.identity });
    const conversation = { id, token, title: title.slice(0, 80) };
    this.save((saved) => ({ conversations: [conversation, ...saved.conversations].slice(0, KEPT_CONVERSATIONS) }));
    this.select(conversation);
  }

  call(method, path, body, headers = {}) {
    const { id, token } = this.current;
    return this.request(method, `conversations/${id}/${path}`, body, { Authorization: `Bearer ${token}`, ...headers });
  }

  async request(method, path, body, headers = {}) {
    let response;
    try {
      response = await fetch(this.api + path, {
        method,
        headers: { "Accept-Language": this.language, ...(body && { "Content-Type": "application/json" }), ...headers },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(PATIENCE_MS),
      });
      if (response.ok) return await response.json();
    } catch {
      throw new ApiError(0, this.offline);
    }
    const problem = await response.json().catch(() => ({}));
    throw new ApiError(response.status, problem.detail ?? this.offline, Number(response.headers.get("Retry-After")));
  }
}
