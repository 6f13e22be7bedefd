/** Reading a part's figures at the moment that is shown. */
import { createContext } from "react";
import type { Phase, Pipeline, Pool, Run, Series } from "./types";

/** `frame` indexes the run's times; null is the whole run. */
export interface Moment {
  run: Run | null;
  frame: number | null;
}

export const MomentContext = createContext<Moment>({ run: null, frame: null });

export const timeOf = ({ run, frame }: Moment) => (run && frame !== null ? run.times[frame] : null);

/** Decodes only the four-character groups that hold the wanted entry. */
function entry(series: Series, { frame }: Moment, size: number): DataView {
  const offset = (frame === null ? 0 : frame + 1) * size;
  const first = Math.floor(offset / 3) * 4;
  const bytes = Uint8Array.from(atob(series.slice(first, first + 8)), (character) => character.charCodeAt(0));
  return new DataView(bytes.buffer, offset % 3);
}

const amount = (series: Series, moment: Moment) => entry(series, moment, 4).getFloat32(0, true);
const percent = (series: Series, moment: Moment) => entry(series, moment, 1).getUint8(0);

const full = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" });
export const number = (value: number) => (value < 99_950 ? full : short).format(value);

export interface Shares {
  busy: number;
  blocked: number;
  idle: number;
}

/** Percentages of a phase's thread time. */
export function shares({ figures }: Phase, moment: Moment): Shares | null {
  if (!figures) return null;
  const busy = percent(figures.busy, moment);
  const blocked = Math.min(percent(figures.blocked, moment), 100 - busy);
  return { busy, blocked, idle: 100 - busy - blocked };
}

export function mainState(found: Shares | null): keyof Shares {
  if (!found || found.idle > 50) return "idle";
  return found.blocked >= 25 ? "blocked" : "busy";
}

export function threads(phase: Phase, moment: Moment): string {
  const time = timeOf(moment);
  return time === null ? phase.threads : String(phase.steps.findLast(([from]) => from <= time)![1]);
}

export function isDown(pipeline: Pipeline, moment: Moment): boolean {
  const time = timeOf(moment);
  return time !== null && pipeline.outages.some(([from, to]) => from <= time && time < to);
}

export interface Level {
  /** How high the pool is filled, from 0 to 1. */
  height: number;
  isFull: boolean;
  caption: string;
  detail: string;
}

export function level(pool: Pool, moment: Moment): Level | null {
  if (!pool.figures || !moment.run) return null;
  const when = moment.frame === null ? " on average" : "";
  if (!pool.outputs.length || pool.unlimited) {
    const rate = amount(pool.figures.inflow, moment);
    const flow = rate > 0 && rate < 0.1 ? `${number(rate * 3600)}/h` : `${number(rate)}/s`;
    const verb = pool.unlimited ? "taken" : "loaded";
    return { height: 0, isFull: false, caption: `${flow} ${verb}`, detail: `${flow} ${verb}${when}` };
  }
  const queue = amount(pool.figures.queue, moment);
  const height = Math.min(queue / (pool.capacity ?? moment.run.longestQueue), 1);
  const isFull = pool.capacity !== null && height >= 0.95;
  const count = number(Math.round(queue));
  const room = pool.capacity === null ? "" : `, with room for ${number(pool.capacity)}`;
  const caption = isFull ? `full: ${count}` : `${count} waiting`;
  return { height, isFull, caption, detail: `${count} waiting${when}${room}` };
}
