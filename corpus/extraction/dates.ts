const NUMERIC_DAY = /^(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)[日일]?|^(\d{4})(\d\d)(\d\d)(?!\d)/;
const NAMED_DAY =
  /^(?:[a-z]+,? )??(?:(\d\d?)[a-z]{0,2}[ -]([a-z]{3,9})|([a-z]{3,9})\.? (\d\d?)[a-z]{0,2}),?[ -](\d{4})/i;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)/;
const CLOCK =
  /^(?:T|(?:,? (?:at |- )?)?(?=\d\d?:))(\d\d?):?(\d\d)(?::?(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\b\.?)? ?(.*)/i;
const OFFSET = /^(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?(?!\d)/i;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
/** The zone names of RFC 2822, less CST, which is also China's, and others that have one meaning. */
const ZONES = new Map(
  Object.entries({
    Z: 'Z',
    UT: 'Z',
    UTC: 'Z',
    GMT: 'Z',
    EST: '-05:00',
    EDT: '-04:00',
    CDT: '-05:00',
    MST: '-07:00',
    MDT: '-06:00',
    PST: '-08:00',
    PDT: '-07:00',
    CET: '+01:00',
    CEST: '+02:00',
    JST: '+09:00',
    KST: '+09:00',
  }),
);

const twoDigits = (value: string | number = 0) => String(value).padStart(2, '0');

/** A date as pages write it, in ISO 8601. It gets no time or zone that the page did not give. */
export function toIsoTime(written: string): string | null {
  const found = dayOf(written.trim());
  if (!found) return null;
  const day = `${found.year}-${twoDigits(found.month)}-${twoDigits(found.day)}`;
  const parsed = new Date(day);
  if (Number(found.year) < 1000 || parsed.getUTCDate() !== Number(found.day)) return null;
  const time = timeOf(written.trim().slice(found.length));
  return Number.isNaN(Date.parse(day + time)) ? day : day + time;
}

function dayOf(text: string) {
  const numeric = NUMERIC_DAY.exec(text);
  if (numeric) {
    const [year, month, day] = numeric.slice(1).filter(Boolean);
    return { year, month, day, length: numeric[0].length };
  }
  const [written, first, mark, second, year] = YEAR_LAST.exec(text) ?? [];
  if (written) {
    // Dots go with the day first. Otherwise the order is known only if one of the numbers can be no month.
    const isDayFirst = mark === '.' || Number(first) > 12 || first === second;
    if (!isDayFirst && Number(second) <= 12) return undefined;
    const [day, month] = isDayFirst ? [first, second] : [second, first];
    return { year, month, day, length: written.length };
  }
  const named = NAMED_DAY.exec(text);
  if (!named) return undefined;
  const month = MONTHS.indexOf((named[2] ?? named[3] ?? '').slice(0, 3).toLowerCase()) + 1;
  return { year: named[5], month, day: named[1] ?? named[4], length: named[0].length };
}

function timeOf(text: string): string {
  const [, hours, minutes, seconds, half, zone = ''] = CLOCK.exec(text) ?? [];
  if (!hours) return '';
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : hours;
  const [, sign, zoneHours, zoneMinutes] = OFFSET.exec(zone) ?? [];
  const offset = sign ? `${sign}${twoDigits(zoneHours)}:${twoDigits(zoneMinutes)}` : ZONES.get(zone.toUpperCase());
  return `T${twoDigits(hour)}:${minutes}:${twoDigits(seconds)}${offset ?? ''}`;
}
