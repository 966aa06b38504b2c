"""What stops a run before training."""

from dataclasses import dataclass

from metafas.settings.section import Section, limited


@dataclass(frozen=True, kw_only=True)
class CheckSettings(Section):
    most_lost: float = limited(ge=0, le=1)  # the share of a way that may be unreadable or have no face
