// The visitor's side of the API. Tokens stay in this site's own storage; no cookie is involved.

const KEPT_CONVERSATIONS = 10;
const PATIENCE_MS = 20000;

export class ApiError extends Error {
  constructor(status, message, retryAfter = 0) {
    super(message);
    Object.assign(this, { status, retryAfter });
  }
}

// An object in `localStorage` or `sessionStorage`. Where those are blocked, it lasts as long as the page.
class Stored {
  constructor(storage, key) {
    Object.assign(this, { storage, key, inMemory: {} });
  }

  // Always from the storage, because another tab may have changed it.
  read() {
    try {
      return { ...JSON.parse(window[this.storage].getItem(this.key)) };
    } catch {
      return this.inMemory;
    }
  }

  write(changes) {
    this.inMemory = { ...this.read(), ...changes };
    try {
      window[this.storage].setItem(this.key, JSON.stringify(this.inMemory));
    } catch {
      // It is still in memory.
    }
  }
}

export class Session {
  constructor({ api, language, identity, offline }) {
    Object.assign(this, { api, language, identity, offline });
    // Keyed by visitor, so the next person to log in on this browser starts afresh.
    const key = `counterfoil ${api} ${identity?.id ?? ""}`;
    this.browser = new Stored("localStorage", key);
    this.tab = new Stored("sessionStorage", key);
    // Nothing that the visitor wrote is kept here, so an erasure on the server leaves no copy.
    this.keep(this.conversations.map(({ id, token, seen }) => ({ id, token, seen })));
    // A tab keeps to its own conversation, and a new tab goes on with the latest.
    const { currentId = this.browser.read().currentId } = this.tab.read();
    this.current = this.conversations.find(({ id }) => id === currentId);
  }

  get conversations() {
    return this.browser.read().conversations ?? [];
  }

  keep(conversations) {
    this.browser.write({ conversations: conversations.slice(0, KEPT_CONVERSATIONS) });
  }

  select(conversation) {
    Object.assign(this, { current: conversation, opening: null });
    for (const stored of [this.tab, this.browser]) stored.write({ currentId: conversation?.id ?? null });
  }

  forget({ id }) {
    this.keep(this.conversations.filter((each) => each.id !== id));
  }

  forgetAll() {
    this.keep([]);
    this.tab.write({ draft: "" });
  }

  // The id of the last message that the visitor has had on screen.
  seenIn({ id }) {
    return this.conversations.find((each) => each.id === id)?.seen;
  }

  markSeen(seen) {
    this.keep(this.conversations.map((each) => (each.id === this.current.id ? { ...each, seen } : each)));
  }

  // Gives the current conversation, starting one if need be. Calls that overlap share that one.
  async open() {
    if (this.current) return this.current;
    const opening = (this.opening ??= this.start());
    try {
      const conversation = await opening;
      if (this.opening === opening) this.select(conversation); // unless the visitor has gone elsewhere
      return conversation;
    } finally {
      if (this.opening === opening) this.opening = null;
    }
  }

  async start() {
    const { id, token } = await this.request("POST", "conversations/", { identity: this.identity });
    const conversation = { id, token, seen: 0 };
    this.keep([conversation, ...this.conversations]);
    return conversation;
  }

  call(method, path, body, { headers, conversation = this.current } = {}) {
    const { id, token } = conversation;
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
