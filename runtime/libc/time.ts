// Time on the machine's clock, which starts at a fixed date. The time zone is UTC.
import { type Address, type MachineServices, START_SECONDS, sleep, type Task, Unsupported } from "../machine";
import { EINVAL } from "./errno";
import { type FunctionTable, type Libc, plain, toBytes } from "./library";

const BILLION = 1e9;
const DAY_MILLISECONDS = 86_400_000;
const TM_BYTES = 56;

/** The clocks that tell the date: `CLOCK_REALTIME` and its coarse form. The others start at zero. */
const CALENDAR_CLOCKS: readonly number[] = [0, 5];

/** Nanoseconds since 1970. */
export function wallClock(machine: MachineServices): bigint {
  return BigInt(START_SECONDS) * BigInt(BILLION) + BigInt(Math.floor(machine.now));
}

function writeTime({ memory, machine }: Libc, address: Address, start: number, unit: number): void {
  memory.writeInt(address, 8, start + Math.floor(machine.now / BILLION));
  memory.writeInt(address + 8, 8, Math.floor((machine.now % BILLION) / unit));
}

function readDuration({ memory }: Libc, timespec: Address, start: number = 0): number {
  return (memory.readInt(timespec, 8, true) - start) * BILLION + memory.readInt(timespec + 8, 8, true);
}

/** Nanoseconds until an absolute `timespec`. One that is long before the start date is on the monotonic clock. */
export function timeUntil(libc: Libc, timespec: Address): number {
  const calendar = libc.memory.readInt(timespec, 8, true) > START_SECONDS / 2;
  return readDuration(libc, timespec, calendar ? START_SECONDS : 0) - libc.machine.now;
}

function* pause(nanoseconds: number): Task<number> {
  yield* sleep(nanoseconds);
  return 0;
}

function writeCalendar(libc: Libc, seconds: number, tm: Address): Address {
  const date = new Date(seconds * 1000);
  if (Number.isNaN(date.getTime())) throw new Unsupported("Dates beyond the year 275760 are not modelled.");
  const newYear = new Date(0).setUTCFullYear(date.getUTCFullYear(), 0, 1);
  const clock = [date.getUTCSeconds(), date.getUTCMinutes(), date.getUTCHours()];
  const day = [date.getUTCDate(), date.getUTCMonth(), date.getUTCFullYear() - 1900, date.getUTCDay()];
  libc.memory.fill(tm, 0, TM_BYTES);
  for (const [index, value] of [
    ...clock,
    ...day,
    Math.floor((date.getTime() - newYear) / DAY_MILLISECONDS),
  ].entries()) {
    libc.memory.writeInt(tm + index * 4, 4, value);
  }
  libc.memory.writePointer(tm + 48, libc.constantString("UTC"));
  return tm;
}

const toCalendar = plain((libc, time, tm = libc.storage("the result of `gmtime`", TM_BYTES, "static")) =>
  writeCalendar(libc, libc.memory.readInt(time, 8, true), tm),
);

const fromCalendar = plain((libc, tm) => {
  const field = (index: number): number => libc.memory.readInt(tm + index * 4, 4, true);
  const midnight = new Date(0).setUTCFullYear(field(5) + 1900, field(4), field(3));
  const seconds = midnight / 1000 + field(2) * 3600 + field(1) * 60 + field(0);
  writeCalendar(libc, seconds, tm);
  return seconds;
});

const DAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");
const padded = (value: number, width: number = 2, fill: string = "0"): string => String(value).padStart(width, fill);

/** An ISO week belongs to the year of its Thursday. */
function isoWeek(field: (index: number) => number): { year: number; week: number } {
  const thursday = new Date(Date.UTC(field(5) + 1900, 0, field(7) + 4 - ((field(6) + 6) % 7)));
  const year = thursday.getUTCFullYear();
  return { year, week: Math.floor((thursday.getTime() - Date.UTC(year, 0, 1)) / DAY_MILLISECONDS / 7) + 1 };
}

/** A string is another format. A function is given the fields of the `struct tm` by index. */
const TIME_UNITS: Readonly<Record<string, string | ((field: (index: number) => number) => string)>> = {
  S: (field) => padded(field(0)),
  M: (field) => padded(field(1)),
  H: (field) => padded(field(2)),
  I: (field) => padded(field(2) % 12 || 12),
  p: (field) => (field(2) < 12 ? "AM" : "PM"),
  d: (field) => padded(field(3)),
  e: (field) => padded(field(3), 2, " "),
  m: (field) => padded(field(4) + 1),
  B: (field) => MONTHS[field(4)] ?? "?",
  b: (field) => MONTHS[field(4)]?.slice(0, 3) ?? "?",
  Y: (field) => String(field(5) + 1900),
  y: (field) => padded((field(5) + 1900) % 100),
  A: (field) => DAYS[field(6)] ?? "?",
  a: (field) => DAYS[field(6)]?.slice(0, 3) ?? "?",
  w: (field) => String(field(6)),
  u: (field) => String(field(6) || 7),
  j: (field) => padded(field(7) + 1, 3),
  C: (field) => padded(Math.floor(field(5) / 100) + 19),
  U: (field) => padded(Math.floor((field(7) + 7 - field(6)) / 7)),
  W: (field) => padded(Math.floor((field(7) + 7 - ((field(6) + 6) % 7)) / 7)),
  G: (field) => String(isoWeek(field).year),
  V: (field) => padded(isoWeek(field).week),
  h: "%b",
  r: "%I:%M:%S %p",
  "%": () => "%",
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  X: "%T",
  R: "%H:%M",
  D: "%m/%d/%y",
  x: "%D",
  c: "%a %b %e %T %Y",
  z: "+0000",
  n: "\n",
  t: "\t",
};

function formatTime(format: string, field: (index: number) => number): string {
  return format.replace(/%(.)/gs, (text, letter: string) => {
    const unit = TIME_UNITS[letter];
    if (unit === undefined) throw new Unsupported(`\`strftime\`'s \`${text}\` is not modelled.`);
    return typeof unit === "string" ? formatTime(unit, field) : unit(field);
  });
}

function asText(libc: Libc, tm: Address): Address {
  const text = libc.storage("the result of `asctime`", 114, "static");
  libc.writeString(text, toBytes(formatTime("%c\n", (index) => libc.memory.readInt(tm + index * 4, 4, true))));
  return text;
}

const sleepFor = plain((libc, timespec) => {
  const duration = readDuration(libc, timespec);
  return duration < 0 ? libc.fail(EINVAL, -1) : pause(duration);
});

export const TIME_FUNCTIONS: FunctionTable = {
  time: plain(({ machine, memory }, result) => {
    const seconds = START_SECONDS + Math.floor(machine.now / BILLION);
    if (result !== 0) memory.writeInt(result, 8, seconds);
    return seconds;
  }),
  clock: ({ machine }) => Math.floor(machine.now / 1000),
  clock_gettime: plain((libc, clock, timespec) => {
    writeTime(libc, timespec, CALENDAR_CLOCKS.includes(clock) ? START_SECONDS : 0, 1);
    return 0;
  }),
  timespec_get: plain((libc, timespec, base) => {
    writeTime(libc, timespec, START_SECONDS, 1);
    return base;
  }),
  gettimeofday: plain((libc, timeval) => {
    if (timeval !== 0) writeTime(libc, timeval, START_SECONDS, 1000);
    return 0;
  }),
  difftime: plain((_, end, start) => end - start),
  gmtime: toCalendar,
  gmtime_r: toCalendar,
  localtime: toCalendar,
  localtime_r: toCalendar,
  asctime: plain(asText),
  ctime: (libc, call) => asText(libc, Number(toCalendar(libc, call))),
  mktime: fromCalendar,
  timegm: fromCalendar,
  strftime: plain((libc, buffer, size, format, tm) => {
    const text = formatTime(libc.text(format), (index) => libc.memory.readInt(tm + index * 4, 4, true));
    if (text.length >= size) return 0;
    libc.writeString(buffer, toBytes(text));
    return text.length;
  }),
  nanosleep: sleepFor,
  thrd_sleep: sleepFor,
  usleep: plain((_, microseconds) => pause(microseconds * 1000)),
  sleep: plain((_, seconds) => pause(seconds * BILLION)),
  sched_yield: () => pause(0),
  thrd_yield: () => pause(0),
};
