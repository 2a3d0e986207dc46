"""Reads packs and clips as the page does, and makes the toy's tests fail."""

import base64
import json
import re
import threading
import zlib
from contextlib import contextmanager
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np

from retrorun.review.actions import Actions
from retrorun.review.desk import Desk
from retrorun.review.server import Server
from retrorun.review.tasks import replay_tasks

WALK = """retrorun 1
game game.toy
wait 20  # the title
hold right down for 10
tap n
until file ROOM
wait 200
check room
tap fire
wait 150
"""


def approve(cli, toy, folder, text=WALK, name="walk.replay"):
    toy()
    (folder / name).write_text(text, newline="")
    assert cli("test", "--update", folder / name)[0] == 0
    return folder / name


def unpack(packed):
    data = zlib.decompress(packed)
    end = 4 + int.from_bytes(data[:4], "little")

    def array(value):
        if "$array" not in value:
            return value
        kind, start, size = value["$array"]
        return np.frombuffer(data, kind, size, end + start)

    return json.loads(data[4:end], object_hook=array)


class Written:
    def __init__(self, folder):
        self.folder = folder
        first = re.search(r'id="first-pack"[^>]*>([^<]*)', (folder / "index.html").read_text(encoding="utf-8"))[1]
        self.index = unpack(base64.b64decode(first))

    def load(self, name):
        return unpack(base64.b64decode((self.folder / name).read_text().split('"')[1]))


class Served:
    def __init__(self, url):
        self.url = url

    def load(self, name, body=None, **headers):
        request = Request(self.url + name, body if body is None else json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return unpack(response.read())

    def tests(self, holds=lambda tests: True):
        """Once all have run, and this is true of them."""
        version = 0
        while (index := self.load(f"tests/{version}"))["due"] or not holds(index["tests"]):
            assert index["due"] or index["version"] > version, index
            version = index["version"]
        return index["tests"]


@contextmanager
def serving(*paths):
    desk = Desk(lambda: replay_tasks(paths), lambda outcome: None)
    with Server(desk, Actions(desk).by_name) as server:
        threads = [threading.Thread(target=desk.work), threading.Thread(target=server.serve_forever, args=[0.01])]
        for thread in threads:
            thread.start()
        try:
            yield Served(server.url)
        finally:
            server.shutdown()
            desk.stop()
            for thread in threads:
                thread.join()


def picture(source, side, frame):
    """A frame's colour values, or None if it is not kept."""
    names = [name for first, last, name in side["clips"] if first <= frame <= last]
    names += [name for frames, name in side["stills"] if frame in frames]
    if not names or frame not in (clip := source.load(names[0]))["frames"]:
        return None
    screen = source.load(side["screen"])
    piece = len(clip["frames"]) * screen["width"] * screen["height"] // len(clip["changed"])
    changes = np.zeros((len(clip["changed"]), piece), clip["pieces"].dtype)
    changes[clip["changed"]] = clip["pieces"].reshape(-1, piece)
    changes = changes.reshape(-1, screen["height"], screen["width"])
    return np.bitwise_xor.reduce(changes[: clip["frames"].index(frame) + 1])
