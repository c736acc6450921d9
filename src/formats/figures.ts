/** `1 file`, `1,200 files`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`;
}

export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** `$12.30`, `$0.0006`. What cost anything never reads as free. */
export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.0001) return "<$0.0001";
  return `$${usd.toFixed(usd > 0 && usd < 1 ? 4 : 2)}`;
}

/** `8s`, `2m 05s`, `1h 12m`, `3d`. */
export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  const rest = (amount: number): string => String(amount % 60).padStart(2, "0");
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m ${rest(seconds)}s`;
  return hours < 48 ? `${hours}h ${rest(minutes)}m` : `${Math.floor(hours / 24)}d`;
}

/** Nothing for under half a second, which says more about the network than about the model. */
export function speed(tokens: number, milliseconds: number): string | undefined {
  if (milliseconds < 500) return undefined;
  const rate = (1000 * tokens) / milliseconds;
  return `${rate.toFixed(rate < 10 ? 1 : 0)} tok/s`;
}

export function longDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (seconds < 10) return `${(milliseconds / 1000).toFixed(1)} s`;
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

export function moment(at: string): string {
  return new Date(at).toLocaleString(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });
}

const namesShown = 5;

export function listSome(names: readonly string[]): string {
  const more = names.length > namesShown ? ` and ${names.length - namesShown} more` : "";
  return `${names.slice(0, namesShown).join(", ")}${more}`;
}

/** In milliseconds. A timer that is set for longer fires at once. */
export const longestTimer = 2 ** 31 - 1;
