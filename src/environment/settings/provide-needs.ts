import type { Needs } from "../needs.js";
import type { Place, Provision } from "../provision.js";

export async function provideNeeds(_place: Place, needs: Needs, _carry: string[]): Promise<Provision> {
  return { prepare: needs.prepare };
}
