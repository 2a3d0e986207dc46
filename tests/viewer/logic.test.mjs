// The viewer's modules that need no browser. Run with `node --test tests/viewer`.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  boxBetween,
  fitted,
  framed,
  moved,
  toPaneBox,
  toPicturePoint,
} from "../../retrorun/reports/viewer/common/camera.js";
import { differences, pixelAt, toPicture } from "../../retrorun/reports/viewer/common/pictures.js";
import { clock } from "../../retrorun/reports/viewer/common/words.js";
import { samplesOf, valuesOf } from "../../retrorun/reports/viewer/review/clips.js";
import { Film } from "../../retrorun/reports/viewer/review/film.js";
import { inputLanes, lineAt, ticks } from "../../retrorun/reports/viewer/review/lanes.js";
import { noteOf, spectrum, strongest } from "../../retrorun/reports/viewer/review/spectrum.js";

let seed = 1;
function below(most) {
  seed = (seed * 48271) % 2147483647;
  return seed % most;
}

const SCREEN = { width: 640, height: 256, aspect: 0.5 };
const PANE = { width: 350, height: 390 };

test("a framed box is wholly in the pane", () => {
  for (let round = 0; round < 500; round++) {
    const box = boxBetween({ x: below(700), y: below(300) }, { x: below(700), y: below(300) }, SCREEN);
    const { x, y, width, height } = toPaneBox(box, framed(box, SCREEN, PANE), SCREEN, PANE);
    assert.ok(x > -0.01 && y > -0.01 && x + width < PANE.width + 0.01 && y + height < PANE.height + 0.01);
  }
});

test("zooming keeps the pixel under the pointer, and stops at the whole picture", () => {
  const [camera, point] = [
    { x: 300, y: 100, scale: 4 },
    { x: 20, y: 333 },
  ];
  const [before, after] = [camera, moved(camera, point, point, 4, SCREEN, PANE)].map((each) =>
    toPicturePoint(point, each, SCREEN, PANE),
  );
  assert.deepEqual(after, before);
  assert.deepEqual(moved(camera, point, point, 0.01, SCREEN, PANE), fitted(SCREEN, PANE));
});

test("differences are counted outside the masks", () => {
  const colours = Uint8Array.of(0, 0, 0, 255, 128, 1);
  const [a, b] = [
    [0, 0, 0, 0, 0, 0],
    [1, 0, 0, 0, 1, 1],
  ].map((values) => toPicture({ width: 3, height: 2, values, colours }));
  assert.deepEqual(differences(a, b), { pixels: 3, box: { x: 0, y: 0, width: 3, height: 2 } });
  assert.deepEqual(differences(a, b, undefined, [{ x: 0, y: 0, width: 2, height: 1 }]).box, {
    x: 1,
    y: 1,
    width: 2,
    height: 1,
  });
  assert.deepEqual(pixelAt(b, 2, 1), { css: "#FF8001", text: "#FF8001", value: 1 });
});

test("a clip's frames come out in any order", () => {
  const clip = { frames: [7, 8, 9], changed: [1, 0, 0, 0, 1, 1], pieces: Uint16Array.of(1, 300, 1, 0, 5, 5) };
  const frames = { 7: [1, 300, 0, 0], 8: [1, 300, 0, 0], 9: [0, 300, 5, 5] };
  for (const frame of [9, 7, 8, 9, 9, 8])
    assert.deepEqual([...valuesOf(clip, frame, { width: 2, height: 2 })], frames[frame]);
  assert.equal(valuesOf(clip, 10, {}), null);
  const sound = { ...clip, lengths: [1, 2, 1], channels: [Int16Array.of(1, 2, 3, 4)] };
  assert.deepEqual(samplesOf(sound, 8), [Int16Array.of(2, 3), Int16Array.of(2, 3)]);
});

test("a film knows its nearest picture, its old frames and its masks", () => {
  const box = { x: 0, y: 0, width: 1, height: 1 };
  const film = new Film({
    ...{ frames: 100, oldFrames: 95, checks: [], lags: { from: [0, 50], by: [0, -5] } },
    new: {
      clips: [
        [10, 19, "a"],
        [20, 29, "b"],
      ],
      stills: [[[80], "c"]],
    },
    masks: [
      { from: 5, box },
      { from: 9, box: null },
    ],
  });
  assert.deepEqual(
    [film.nearest(0), film.nearest(25), film.nearest(30), film.nearest(30, 1), film.nearest(81, 1)],
    [10, 25, 29, 80, 80],
  );
  assert.deepEqual([film.stretchAt(12), film.oldFrame(49), film.oldFrame(50)], [[10, 29], 49, 45]);
  assert.deepEqual(
    [5, 6, 9, 10].map((frame) => film.masksAt(frame).length),
    [0, 1, 1, 0],
  );
});

test("no press is dropped or drawn on another, however many keys there are", () => {
  const inputs = Array.from({ length: 40 }, (_, key) => {
    let frame = 0;
    const edges = Array.from({ length: 200 }, () => {
      frame += 1 + below(30);
      return frame;
    });
    return { name: `key${key}`, edges };
  });
  const lanes = inputLanes(inputs);
  assert.equal(lanes.flatMap((lane) => lane.spans).length, 4000);
  for (const { spans } of lanes) assert.ok(spans.every((span, at) => !at || spans[at - 1].end <= span.start));
});

test("a frame belongs to the line that ran it", () => {
  const lines = { numbers: [3, 4, 6], starts: [0, 10, 10] };
  assert.deepEqual(
    [0, 10, 11].map((frame) => lineAt(lines, frame)),
    [3, 3, 6],
  );
});

test("the axis has round numbers and times", () => {
  assert.deepEqual(ticks(130, 1000, 5), [200, 400, 600, 800, 1000]);
  assert.deepEqual([clock(59.999), clock(3725.5), clock(8.3, 0)], ["1:00.00", "1:02:05.50", "0:08"]);
});

test("a tone's pitch and strength are found", () => {
  for (const [hertz, note] of [
    [110, "A2"],
    [261.63, "C4"],
    [3729.3, "A♯7"],
  ]) {
    const amplitudes = spectrum(
      Float32Array.from({ length: 4000 }, (_, at) => 0.3 + 0.5 * Math.sin((2 * Math.PI * hertz * at) / 48000)),
      2000,
    );
    assert.ok(Math.abs(strongest(amplitudes, 48000) - hertz) < 1 && Math.abs(Math.max(...amplitudes) - 0.46) < 0.05);
    assert.equal(noteOf(hertz), note);
  }
  assert.equal(strongest(spectrum(new Float32Array(100).fill(0.2), 50), 48000), null);
});
