"""From the art to the monitor: art and sprites into the back buffer, that and the text into video memory.

Only what has changed is drawn again, so whatever a script drew into the back buffer stays until something covers it.
"""

from machines.common.jit import inline, outline
from machines.common.record import wide
from machines.gorgon import sprites, video
from machines.gorgon.packs import HEIGHT
from machines.gorgon.state import COLUMNS, ROWS, SPRITES, Area, Display, Engine, Media


@inline
def _clamp(value: int, most: int) -> int:
    return min(max(value, 0), most)


@inline
def _cover(area: Area, other: Area) -> None:
    area.left, area.right = min(area.left, _clamp(other.left, COLUMNS)), max(area.right, _clamp(other.right, COLUMNS))
    area.top, area.bottom = min(area.top, _clamp(other.top, HEIGHT)), max(area.bottom, _clamp(other.bottom, HEIGHT))


@outline
def _place_sprites(m: Engine, media: Media) -> int:
    """Notes where each sprite is now. Puts where those that changed were and are in `media.areas`; returns how many."""
    m.sprites[0].priority = sprites.map_under(m, media, m.sprites[0])
    count = 0
    for number in range(SPRITES):
        sprite = m.sprites[number]
        image = sprites.image_of(media, sprite) if sprite.visible else -1
        x, y = sprites.signed(sprite.x), sprites.signed(sprite.y)
        look = (image + 1 << 6 | (sprite.slot & 3) << 4 | sprite.priority & 15) << 32 | (y & 0xFFFF) << 16 | x & 0xFFFF
        if image < 0:
            look = 0
        if look == sprite.drawn_as:
            continue
        area, drawn = media.areas[count], sprite.drawn
        area.left, area.top, area.right, area.bottom = COLUMNS, HEIGHT, 0, 0
        if sprite.drawn_as:
            _cover(area, drawn)
        if look:
            file = media.slots[sprite.slot & 3]
            width, height = wide(file.widths[image]), wide(file.heights[image])
            drawn.left, drawn.right = x - width // 2 >> 2, x - width // 2 + width + 3 >> 2
            drawn.top, drawn.bottom = y - height + 1, y + 1
            _cover(area, drawn)
        sprite.drawn_as = look
        count += 1
    return count


@outline
def _show(display: Display, media: Media, left: int, top: int, right: int, bottom: int) -> None:
    video.copy(display.mode & 3, display.back, display.video, left, top, right, bottom)
    video.put_text(display, media.font, left, top, right, bottom)
    media.redrawn |= video.scan_out(display, left, top, right, bottom)


@outline
def present(display: Display, media: Media, area: Area) -> None:
    top = max(area.top, _clamp(display.lines_above, HEIGHT))
    bottom = min(area.bottom, HEIGHT - _clamp(display.lines_below, HEIGHT))
    _show(display, media, area.left, top, area.right, bottom)


@inline
def whole_screen(media: Media) -> Area:
    area = media.areas[0]
    area.left, area.top, area.right, area.bottom = 0, 0, COLUMNS, HEIGHT
    return area


@outline
def draw(m: Engine, media: Media) -> int:
    """Brings the back buffer up to date. Returns how many of `media.areas` changed."""
    display = m.display
    count = _place_sprites(m, media)
    if display.art_changed:
        display.art_changed = 0
        whole_screen(media)
        count = 1
    for number in range(count):
        area = media.areas[number]
        video.copy(display.mode & 3, display.art, display.back, area.left, area.top, area.right, area.bottom)
    if count:
        sprites.draw(m, media)
    return count


@outline
def refresh(m: Engine, media: Media) -> None:
    """At the end of each frame."""
    display = m.display
    count = draw(m, media)
    if display.back_changed:
        display.back_changed = 0
        whole_screen(media)
        count = 1
    for number in range(count):
        present(display, media, media.areas[number])
    if display.text_changed:
        display.text_changed = 0
        for row in range(ROWS):
            for column in range(COLUMNS):
                if display.text[row, column] != display.text_shown[row, column]:
                    display.text_shown[row, column] = display.text[row, column]
                    _show(display, media, column, 8 * row, column + 1, 8 * row + 8)
    if display.palette_changed:
        display.palette_changed = 0
        area = whole_screen(media)
        media.redrawn |= video.scan_out(display, area.left, area.top, area.right, area.bottom)
