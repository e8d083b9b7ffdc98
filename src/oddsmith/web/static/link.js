// Questions as links. Stored links must open in every later release: add versions, never alter one.
//
//   #v1/risk/battle?attackers=10&defenders=10
//   #v1z/<the text after "v1/", raw DEFLATE, then base64url without padding>
//
// A question is { command, values }, and each of its values is a list of texts.

const PACK_ABOVE = 400;
const MOST_BYTES = 8 * 2 ** 20;

/** A command as part of an address: "risk battle" is "risk/battle". */
export const pathOf = (command) => command.replaceAll(" ", "/");

/** Values as a query string, which repeats the name of a list. */
export function query(values) {
  const pairs = Object.entries(values).flatMap(([name, texts]) => texts.map((text) => [name, text]));
  return new URLSearchParams(pairs).toString();
}

/** Whether two questions have the same values, in whatever order they are named. */
export function same(a, b) {
  return Object.keys({ ...a, ...b }).every((name) => JSON.stringify(a[name] ?? []) === JSON.stringify(b[name] ?? []));
}

/** The fragment, with its "#", that holds a question. */
export async function writeLink({ command, values }) {
  const plain = `${pathOf(command)}?${query(values)}`;
  if (plain.length <= PACK_ABOVE) return `#v1/${plain}`;
  const bytes = await through(new CompressionStream("deflate-raw"), plain);
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v1z/${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** The question in a fragment; its values are null where the link only names an analysis. */
export async function readLink(fragment) {
  let [, version, packed, text] = fragment.match(/^#v(\d+)(z?)\/(.*)$/s) ?? [];
  if (!version) throw new Error("This is not an Oddsmith link. Check that all of it was copied.");
  if (version !== "1") throw new Error("This link comes from a newer Oddsmith. Upgrade to open it.");
  if (packed) text = await unpack(text);
  const [, path, query] = text.match(/^([^?]*)(?:\?(.*))?$/s);
  const values = Object.create(null);
  for (const [name, value] of new URLSearchParams(query)) (values[name] ??= []).push(value);
  return { command: path.replaceAll("/", " "), values: query === undefined ? null : values };
}

async function unpack(text) {
  try {
    const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (char) => char.charCodeAt(0));
    return new TextDecoder().decode(await through(new DecompressionStream("deflate-raw"), bytes));
  } catch {
    throw new Error("This link is cut short or damaged. Check that all of it was copied.");
  }
}

async function through(codec, data) {
  let size = 0;
  const capped = new TransformStream({
    transform(chunk, stream) {
      if ((size += chunk.length) > MOST_BYTES) stream.error(new RangeError("Too long for a link."));
      else stream.enqueue(chunk);
    },
  });
  const stream = new Blob([data]).stream().pipeThrough(codec).pipeThrough(capped);
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
