// What a program sends is rebuilt here before the page uses it, since a program can send anything.

const text = (value) => (typeof value === "string" ? value : "");
const number = (value) => (Number.isFinite(value) ? value : null);
const words = (list) => new Set(list.trim().split(/\s+/));

// Every key that Oddsmith's own charts use. None names an address or holds an expression.
const FIELDS = words("x y x2 y2 run series size text tip");
const KEYS = words(`
  align anchor axis background clip color columns condition config data detail domain domainColor dx dy
  empty encoding field fields font fontSize format gradientLength grid gridColor gt height interpolate labelAngle
  labelColor labelFontSize labelLimit labelOverlap labelPadding layer legend mark name nice offset opacity
  orient padding param params range scale select sort stack stroke strokeCap strokeDash strokeWidth subtitle
  subtitleColor subtitleFontSize symbolSize symbolStrokeWidth symbolType tickColor tickCount ticks title
  titleColor titleFontSize titleFontWeight titlePadding type value view width xOffset yOffset zero
`);

// Only these, and the rows of data, hold a person's words. Any other text is a name, a colour or a format.
const WORDY = words("domain subtitle text title");
const PLAIN = /^[\w #%~,.-]*$/;

// Keys that could do more than draw, each held to the one use that Oddsmith makes of it.
const HELD = new Map(
  Object.entries({
    $schema: () => undefined,
    aria: () => false,
    bind: () => "legend",
    clear: () => "pointerout",
    on: () => "pointerover",
    tooltip: () => ({ field: "tip" }),
    test: ({ field, gt }) => specification({ field, gt }),
    values: (rows) => rows.map((row) => specification(row, true)),
  }),
);

/** An unseen word joiner keeps text from being read as `url(…)` in a colour, or as a call. */
const inert = (string) => string.replace(/(?=\()|(?<=\\)/g, "\u2060");

/** A Vega-Lite specification that can only draw. One with a key of any other kind is refused. */
function specification(value, wordy = false) {
  if (typeof value === "string") {
    if (!wordy && !PLAIN.test(value)) throw new TypeError("A chart has words where it needs a name.");
    return inert(value);
  }
  if (Array.isArray(value)) return value.map((one) => specification(one, wordy));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]) => {
    if (HELD.has(key)) return [key, HELD.get(key)(inner)];
    if (!KEYS.has(key) && !FIELDS.has(key)) throw new TypeError(`A chart cannot have “${key}”.`);
    return [key, specification(inner, WORDY.has(key) || (wordy && FIELDS.has(key)))];
  });
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

// Vega would fetch a specification that is a string, and make expressions of titles for `aria`.
const whole = (spec) => specification({ ...spec, config: { ...spec.config, aria: false } });

const column = ({ heading, cells, numeric, sizes, levels }) => ({
  heading: text(heading),
  cells: cells.map(text),
  numeric: Boolean(numeric),
  sizes: sizes.map(number),
  levels: levels?.map(number),
});

const place = (value) => (Number.isInteger(value) && value > 0 ? value : null);

const KINDS = {
  text,
  crash: text,
  progress: ({ task, done, total }) => ({ task: text(task), done: number(done), total: number(total) }),
  chart: ({ title, half, spec, dark }) => ({
    title: text(title),
    half: Boolean(half),
    specs: { light: whole(spec), dark: whole(dark) },
  }),
  table: ({ title, note, across, columns, totalled }) => ({
    title: text(title),
    note: text(note),
    across: text(across),
    columns: columns.map(column),
    totalled: Boolean(totalled),
  }),
  end: (mistake) =>
    mistake && {
      cause: text(mistake.cause),
      hint: text(mistake.hint),
      line: place(mistake.line),
      column: place(mistake.column) ?? 1,
    },
};

/** The kind and the contents of one of runner.py's messages; anything else throws. */
export function readMessage(json) {
  try {
    const [[kind, contents]] = Object.entries(JSON.parse(text(json)));
    return [kind, new Map(Object.entries(KINDS)).get(kind)(contents)];
  } catch (error) {
    throw new Error(`Stopped, because the program sent something that this page does not show. ${error.message}`);
  }
}
