"""How files are divided into sets."""

from dataclasses import dataclass

from metafas.settings.section import Section


@dataclass(frozen=True, kw_only=True)
class SplitSettings(Section):
    benchmark: str
    frames: int | str

    def __post_init__(self) -> None:
        if isinstance(self.frames, str) and self.frames.isdecimal():  # in quotes
            object.__setattr__(self, "frames", int(self.frames))
        if self.frames != "all" and (isinstance(self.frames, str) or self.frames < 1):
            raise ValueError(f"frames is {self.frames}, but it should be 1 or more, or all")
