/// <reference types="uplot" />
import { clock, rate } from './format.ts';

const HEIGHT = 190;
const FONT = '11px Inter, system-ui, sans-serif';
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10_800, 21_600, 86_400, 172_800, 604_800];
const TIME_LABELS = [
  [86_400, '{MMM} {D}'],
  [60, '{HH}:{mm}'],
  [1, '{HH}:{mm}:{ss}'],
];

export interface Line {
  label: string;
  /** The name of a colour in the style sheet. */
  tone: string;
  /** A `limit` is dashed and moves in steps. A `band` shades the whole height wherever its value is 1. */
  kind?: 'limit' | 'band';
}

const colour =
  (tone: string, alpha = '') =>
  () =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${tone}`).trim() + alpha;

function seriesOf({ label, tone, kind }: Line): uPlot.Series {
  const common: uPlot.Series = {
    label,
    stroke: colour(tone),
    width: 1.6,
    points: { show: false },
    value: (_, value) => (value === null || kind === 'band' ? '' : rate(value)),
  };
  const paths = uPlot.paths.stepped?.({ align: 1 });
  if (kind === 'limit') return { ...common, paths, dash: [5, 4] };
  if (kind === 'band') return { ...common, paths, scale: 'band', width: 0, fill: colour(tone, '40') };
  return { ...common, fill: colour(tone, '1c') };
}

/** Draws a chart of time in `holder`, and gives the function that sets its data. */
export function timeChart(holder: HTMLElement, lines: Line[]): (times: number[], ...values: number[][]) => void {
  const axis = {
    stroke: colour('quiet'),
    font: FONT,
    ticks: { show: false },
    grid: { stroke: colour('line'), width: 1 },
  };
  const plot = new uPlot(
    {
      width: holder.clientWidth,
      height: HEIGHT,
      cursor: { y: false, drag: { x: false } },
      series: [
        { label: 'At', value: (_, value) => (value === null ? '' : clock(value * 1000)) },
        ...lines.map(seriesOf),
      ],
      scales: { y: { range: (_, __, max) => [0, (max || 1) * 1.1] }, band: { range: [0, 1] } },
      axes: [
        { ...axis, grid: { show: false }, size: 26, space: 80, incrs: TICK_SECONDS, values: TIME_LABELS },
        { ...axis, size: 44 },
      ],
    },
    [[], ...lines.map(() => [])],
    holder,
  );
  new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height: HEIGHT })).observe(holder);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plot.redraw());
  return (times, ...values) => plot.setData([times.map((time) => time / 1000), ...values]);
}
