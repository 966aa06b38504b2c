"""Run a backbone through `transformers`."""

from metafas.models.hub import hub_feature_count
from metafas.models.published import PUBLISHED
from metafas.settings.training import View

assert hub_feature_count(*PUBLISHED["dinov2"][:2], (View(size=56, layers=(3,)),)) == 2 * 384
