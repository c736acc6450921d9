import { advance, type Dropped, type JobOutcome, type Schedule, type ScheduleEvent } from "./schedule.js";

interface Worker<Id> {
  slots: number;
  start(id: Id): Promise<JobOutcome>;
  drop?(id: Id, as: Dropped): void;
}

/** Carries out a schedule's commands until nothing runs. A job that throws halts it, and the error follows the rest. */
export async function drive<Id>(initial: Schedule<Id>, worker: Worker<Id>): Promise<void> {
  let schedule = initial;
  const thrown: unknown[] = [];
  const events: ScheduleEvent<Id>[] = [{ type: "capacity", slots: worker.slots }];
  let wake = (): void => {};

  async function start(id: Id): Promise<void> {
    const outcome = await worker.start(id).catch((reason: unknown): JobOutcome => {
      thrown.push(reason);
      return "halted";
    });
    events.push({ type: "ended", id, outcome });
    wake();
  }

  function drop(id: Id, as: Dropped): void {
    try {
      worker.drop?.(id, as);
    } catch (reason) {
      thrown.push(reason);
    }
  }

  for (;;) {
    for (const event of events.splice(0)) {
      const next = advance(schedule, event);
      schedule = next.schedule;
      for (const command of next.commands) {
        if (command.type === "start") void start(command.id);
        else if (!schedule.halted) drop(command.id, command.as);
      }
    }
    if (schedule.running === 0) break;
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
  }
  if (thrown.length > 0) throw thrown[0];
}
