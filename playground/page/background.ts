import { Failure, type Jobs, type News, type Reply, type Request } from "../common/messages.js";

export class Stopped extends Error {}

interface Waiting {
  resolve(result: never): void;
  reject(error: Error): void;
}

/** A worker that starts when it is first needed, and again after each `stop`. */
export class Background {
  private worker: Worker | undefined;
  private readonly waiting = new Map<number, Waiting>();
  private calls = 0;

  constructor(private readonly onNews: (news: News) => void = () => {}) {}

  call<Job extends keyof Jobs>(job: Job, ...args: Parameters<Jobs[Job]>): ReturnType<Jobs[Job]> {
    const id = this.calls++;
    const reply = new Promise((resolve, reject) => {
      this.worker ??= this.start();
      this.worker.postMessage({ id, job, args } satisfies Request);
      this.waiting.set(id, { resolve, reject });
    });
    return reply as ReturnType<Jobs[Job]>;
  }

  /** Rejects every call that is under way. */
  stop(reason: Error = new Stopped()): void {
    this.worker?.terminate();
    this.worker = undefined;
    for (const { reject } of this.waiting.values()) reject(reason);
    this.waiting.clear();
  }

  private start(): Worker {
    const worker = new Worker("worker.js");
    worker.onmessage = ({ data }: MessageEvent<News | Reply>): void => {
      if (worker !== this.worker) return;
      if ("id" in data) this.settle(data);
      else this.onNews(data);
    };
    worker.onerror = ({ message }): void => {
      if (worker === this.worker) this.stop(new Error(message || "worker.js did not load"));
    };
    return worker;
  }

  private settle(reply: Reply): void {
    const waiting = this.waiting.get(reply.id);
    this.waiting.delete(reply.id);
    if ("problem" in reply) waiting?.reject(new Failure(reply.problem));
    else waiting?.resolve(reply.result as never);
  }
}
