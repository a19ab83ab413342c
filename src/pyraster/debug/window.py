"""The viewer's window: events in, frames out. SDL only shows the pixels."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Iterator

import numpy as np
import pygame

from pyraster.debug.controls import Controls
from pyraster.debug.fragments import Cause, causes
from pyraster.debug.shot import Shot
from pyraster.errors import PyrasterError

HELP = (
    "drag: orbit    right or Shift drag: pan    wheel: zoom    click: name    R: reset",
    "1-8: outputs    Space: play    N: next animation    H: hide text    Esc: close",
)
BACKDROP = (48, 51, 58)
CLICK_REACH = 3  # pixels; a longer move is a drag
FRAME_RATE = 60
REST_MILLISECONDS = 150  # without an event, after which the picture is drawn again with more samples
_DEEPEST_PICK = 64  # cut-out layers that a click passes through


@contextlib.contextmanager
def display(complaint: str) -> Iterator[None]:
    try:
        try:
            pygame.display.init()
        except pygame.error as error:
            raise PyrasterError(f"{complaint} ({error})") from None
        if pygame.display.get_driver() in ("offscreen", "dummy", "evdev"):  # SDL's stand-ins, which show nothing
            raise PyrasterError(complaint)
        pygame.font.init()
        yield
    finally:
        pygame.display.quit()


class Window:
    def __init__(self, controls: Controls, title: str) -> None:
        self._controls, self._playback = controls, controls.playback
        self._title = title if title.isprintable() else ascii(title)
        self._picked, self._shows_text = "", True
        self._press: tuple[int, int] | None = None  # where the left button went down, until it is dragged
        self._is_open = True
        self._font = pygame.font.Font(None, 20)
        pygame.display.set_mode(controls.orbit.size, pygame.RESIZABLE)
        pygame.display.set_allow_screensaver(True)

    def run(self) -> None:
        clock, is_stale, is_rough = pygame.time.Clock(), True, False
        while self._is_open:
            start = time.monotonic()
            if is_stale or self._playback.is_playing:
                self._draw(samples=1)
                is_rough = True
                clock.tick(FRAME_RATE)
            self._playback.advance(time.monotonic() - start)
            # The wait has a timeout, so that Python can handle Ctrl-C.
            first = pygame.event.poll() if self._playback.is_playing else pygame.event.wait(REST_MILLISECONDS)
            is_stale = sum(map(self._handle, [first, *pygame.event.get()])) > 0
            if is_rough and not is_stale and not self._playback.is_playing:
                self._draw(samples=4)
                is_rough = False

    def _handle(self, event: pygame.event.Event) -> bool:
        """Whether the window must be drawn again."""
        if event.type == pygame.QUIT:
            self._is_open = False
        elif event.type == pygame.KEYDOWN:
            self._key(event.key)
        elif event.type == pygame.MOUSEWHEEL:
            self._controls.orbit.zoom(event.precise_y)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._press = event.pos
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT and self._press:
            self._pick(*self._press)
            self._press = None
        elif event.type == pygame.MOUSEMOTION and any(event.buttons):
            self._drag(event)
        else:
            return event.type in (pygame.WINDOWSIZECHANGED, pygame.WINDOWEXPOSED)
        return True

    def _drag(self, event: pygame.event.Event) -> None:
        if self._press and math.dist(self._press, event.pos) <= CLICK_REACH:
            return
        right, down = np.subtract(event.pos, self._press).tolist() if self._press else event.rel
        self._press = None
        turns = event.buttons[0] and not pygame.key.get_mods() & pygame.KMOD_SHIFT
        (self._controls.orbit.turn if turns else self._controls.orbit.pan)(right, down)

    def _key(self, key: int) -> None:
        if key in (pygame.K_ESCAPE, pygame.K_q):
            self._is_open = False
        elif key == pygame.K_h:
            self._shows_text = not self._shows_text
        elif key < 128:  # these have their ASCII codes
            self._controls.press(chr(key))

    def _pick(self, x: int, y: int) -> None:
        shot = Shot(self._controls.scene, self._controls.orbit.camera, *self._controls.orbit.size)
        self._picked = ""
        if not (0 <= x < shot.width and 0 <= y < shot.height):
            return
        layers = shot.layers(x, y, 1, 1, _DEEPEST_PICK)[0, 0]
        for layer in layers[(layers["draw"] >= 0) & (causes(shot, layers) != Cause.DISCARDED)][:1]:
            index = int(layer["draw"])
            node, instance = shot.nodes[index], shot.instance(index)
            named = node
            while named.name is None and named.parent is not None:
                named = named.parent
            within = "" if named is node or named.name is None else f" in {named!r}"
            number = "" if instance is None else f"[{instance}]"
            self._picked = f"{node!r}{number}{within}, triangle {layer['row']}, depth {layer['depth']:.5g}"
            print(self._picked, flush=True)

    def _draw(self, samples: int) -> None:
        surface = pygame.display.get_surface()
        assert surface is not None
        picture = self._controls.picture(surface.get_size(), samples)
        surface.fill(BACKDROP)
        surface.blit(pygame.image.frombuffer(picture.data, self._controls.orbit.size, "RGBA"), (0, 0))
        status = " | ".join(part for part in (self._controls.output, str(self._playback), self._picked[:300]) if part)
        if self._shows_text:
            self._write(surface, status, 0)
            for row, line in enumerate(HELP, -len(HELP)):
                self._write(surface, line, surface.get_height() + row * self._font.get_linesize())
        pygame.display.flip()
        pygame.display.set_caption(f"{self._title} | {status}")

    def _write(self, surface: pygame.Surface, text: str, top: int) -> None:
        surface.blit(self._font.render(f" {text} ", True, (225, 228, 235), BACKDROP), (0, top))
