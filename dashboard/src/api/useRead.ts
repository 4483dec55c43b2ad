import { useEffect, useState } from "preact/hooks";
import { drawNow, dropRedraw, redraw } from "../steady";
import { type Action, type Input, noAnswer, type Output, type Reply, read } from "./client";
import { revision } from "./live";

/** A reply, or undefined while the first is on its way. */
export type Read<T> = Reply<T> | undefined;

interface Options {
  /** Read once, for what is costly or must not change while it is being read. */
  once?: boolean;
  /** Also read this often, in milliseconds, for what changes without a write. */
  every?: number;
}

/** Returns an action's reply, and keeps it up to date. Without input, it reads nothing. */
export function useRead<A extends Action>(
  action: A,
  input: Input<A> | undefined,
  { once = false, every }: Options = {},
): Read<Output<A>> {
  const inputText = input && JSON.stringify(input);
  const key = `${action} ${inputText}`;
  const [shown, setShown] = useState<{ key: string; reply: Reply<Output<A>> }>();

  useEffect(() => {
    if (inputText === undefined) {
      return undefined;
    }

    const reader = new Reader(action, JSON.parse(inputText), (reply) => setShown({ key, reply }));
    const unsubscribe = revision.subscribe(() => {
      if (!once || !reader.isAnswered) {
        reader.update();
      }
    });
    const timer = every && setInterval(() => document.hidden || reader.update(), every);

    return () => {
      clearInterval(timer);
      unsubscribe();
      reader.stop();
    };
  }, [action, inputText, key, once, every]);

  return shown?.key === key ? shown.reply : undefined;
}

/** Reader has one call under way at a time, so that replies neither pile up nor overtake each other. */
class Reader<A extends Action> {
  /** Whether the server has answered, or may yet. */
  isAnswered = false;

  private isReading = false;
  private isBehind = false;
  private isStopped = false;
  private shownText: string | undefined;

  constructor(
    private readonly action: A,
    private readonly input: Input<A>,
    private readonly show: (reply: Reply<Output<A>>) => void,
  ) {}

  async update(): Promise<void> {
    this.isBehind = true;
    if (this.isReading) {
      return;
    }

    this.isReading = true;
    this.isAnswered = true;
    while (this.isBehind && !this.isStopped) {
      this.isBehind = false;
      this.take(await read(this.action, this.input));
    }
    this.isReading = false;
  }

  stop(): void {
    this.isStopped = true;
    dropRedraw(this);
  }

  private take(reply: Reply<Output<A>>): void {
    this.isAnswered = reply.ok || reply.error !== noAnswer;
    const isFirst = this.shownText === undefined;
    // The header tells of a lost connection, and the page keeps what it has.
    if (this.isStopped || (!this.isAnswered && !isFirst)) {
      return;
    }

    const text = JSON.stringify(reply);
    const draw = () => {
      this.shownText = text;
      this.show(reply);
    };
    if (isFirst) {
      drawNow(draw);
    } else if (text === this.shownText) {
      dropRedraw(this);
    } else {
      redraw(this, draw);
    }
  }
}
