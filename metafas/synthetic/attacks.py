"""Simulated printers and screens: each turns a photo into what a camera sees when it is held up."""

from typing import NamedTuple

import numpy as np

from metafas.synthetic.scenes import HEIGHT, WIDTH, Light, Scene, blur, illuminate, saturate, tint


class Instrument(NamedTuple):
    black: float  # the darkest and lightest that it can show
    white: float
    gamma: float
    saturation: float
    cast: tuple[float, float, float]
    blur: float
    period: float  # of its banding or moiré, in pixels
    pattern: float  # and their strength
    glare: float
    edge: float  # the brightness of its margin or bezel
    lit: float  # how much the room's light colours it; a screen makes its own


INSTRUMENTS = {
    "print1": Instrument(0.10, 0.90, 1.0, 0.78, (1.0, 0.98, 0.92), 0.9, 3.0, 0.03, 0.04, 0.9, 1.0),  # matte laser
    "print2": Instrument(0.05, 0.92, 1.2, 0.9, (1.0, 0.93, 0.97), 1.3, 17.0, 0.03, 0.22, 0.9, 1.0),  # glossy inkjet
    "replay1": Instrument(0.07, 1.0, 0.85, 1.05, (0.93, 0.99, 1.08), 0.6, 7.0, 0.06, 0.1, 0.05, 0.3),  # LCD
    "replay2": Instrument(0.0, 1.08, 1.2, 1.25, (0.96, 1.03, 1.0), 0.5, 11.0, 0.05, 0.15, 0.05, 0.3),  # OLED
}


def present(photo: Scene, instrument: Instrument, light: Light, generator: np.random.Generator) -> Scene:
    shown = saturate(blur(photo, instrument.blur), instrument.saturation).clip(0, 1) ** instrument.gamma
    shown = tint(instrument.black + (instrument.white - instrument.black) * shown, instrument.cast)
    down, across = np.indices((HEIGHT, WIDTH, 1))[:2]
    angle, phase = generator.uniform(0, 2 * np.pi, 2)
    period = instrument.period * generator.uniform(0.8, 1.25)
    wave = np.sin(2 * np.pi * (across * np.cos(angle) + down * np.sin(angle)) / period + phase)
    x, y = generator.uniform(0.2, 0.8, 2) * (WIDTH, HEIGHT)
    glare = instrument.glare * np.exp(-((across - x) ** 2 + (down - y) ** 2) / (0.35 * WIDTH) ** 2)
    shown = (shown * (1 + instrument.pattern * wave) + glare).astype(np.float32)
    left, right, top, bottom = generator.integers(1, 16, 4)
    shown[:, :left] = shown[:, -right:] = shown[:top] = shown[-bottom:] = instrument.edge
    return illuminate(shown, light, instrument.lit)
