// Reads what reports/runs/clips.py writes.

/** The index of the last of some rising numbers that is no more than `value`, or -1. */
export function lastUpTo(numbers, value) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const cursors = new WeakMap();

/** The colour values of one of a clip's frames, or null. It is quickest when they are asked for in order. */
export function valuesOf(clip, frame, { width, height }) {
  const wanted = clip.frames.indexOf(frame);
  if (wanted < 0) return null;
  if (!(cursors.get(clip)?.index <= wanted)) {
    cursors.set(clip, { index: -1, read: 0, values: new clip.pieces.constructor(width * height) });
  }
  const cursor = cursors.get(clip);
  const [{ values }, { pieces, changed }] = [cursor, clip];
  const count = changed.length / clip.frames.length;
  const length = values.length / count;
  let { index, read } = cursor;
  while (index < wanted) {
    index++;
    for (let piece = 0; piece < count; piece++) {
      if (!changed[index * count + piece]) continue;
      for (let at = piece * length, end = at + length; at < end; at++) values[at] ^= pieces[read++];
    }
  }
  Object.assign(cursor, { index, read });
  return values.slice();
}

/** A frame's left and right samples, or null. */
export function samplesOf(clip, frame) {
  const index = clip.frames.indexOf(frame);
  if (index < 0 || !clip.lengths[index]) return null;
  const start = clip.lengths.slice(0, index).reduce((sum, length) => sum + length, 0);
  return [clip.channels[0], clip.channels.at(-1)].map((channel) =>
    channel.subarray(start, start + clip.lengths[index]),
  );
}
