import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { Session } from "../session.ts";
import type { View } from "../view.ts";
import { Refusal } from "./reply.ts";
import { UnreadAnswers } from "./unread-answers.ts";

export interface Conversation {
  session: Session;
  unread: UnreadAnswers;
}

export interface OpenSession extends Conversation {
  id: string;
  usedAt: number;
  stream?: ServerResponse;
}

/** Most clients leave without ending their session. One unused for this long makes room for a new one. */
const ABANDONED_MS = 60_000;

/** One agent's sessions. Each agent has its own limit, so that none can lock another out. */
export class Sessions {
  readonly view: View;
  /** Nothing tells apart the clients that have no session, so they are held back together. */
  readonly #unread = new UnreadAnswers();
  readonly #limit: number;
  readonly #open = new Map<string, OpenSession>();

  constructor(view: View, limit: number) {
    this.view = view;
    this.#limit = limit;
  }

  begin(): OpenSession {
    if (this.#open.size >= this.#limit) this.#makeRoom();
    const open = { id: randomUUID(), ...this.#converse(new UnreadAnswers()), usedAt: Date.now() };
    this.#open.set(open.id, open);
    return open;
  }

  /** For one request that has no session. */
  alone(): Conversation {
    return this.#converse(this.#unread);
  }

  find(id: string): OpenSession {
    const open = this.#open.get(id);
    if (!open) throw new Refusal(404, "There is no such session: initialize again");
    open.usedAt = Date.now();
    return open;
  }

  end({ id, session, stream }: OpenSession): void {
    this.#open.delete(id);
    session.close();
    stream?.end();
  }

  #converse(unread: UnreadAnswers): Conversation {
    return { session: new Session(this.view, unread.backPressure), unread };
  }

  #makeRoom(): void {
    const [oldest] = [...this.#open.values()]
      .filter(({ session }) => !session.isInUse)
      .sort((a, b) => a.usedAt - b.usedAt);
    if (!oldest || Date.now() - oldest.usedAt < ABANDONED_MS) {
      const message = `This token has ${this.#limit} sessions, which is the limit: end one, or raise --max-sessions`;
      throw new Refusal(429, message, { "retry-after": String(ABANDONED_MS / 1000) });
    }
    this.end(oldest);
  }
}
