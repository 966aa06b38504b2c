"""SigLIP was trained to match pictures with sentences, so a few sentences can stand in for pictures that we lack."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from metafas.errors import needing
from metafas.models.published import FILE, PUBLISHED, hub_file
from metafas.models.siglip import WIDTH

TOKENS, PADDING = 64, 1  # as SigLIP was trained


@torch.no_grad()
def direction_between(live: Sequence[str], attack: Sequence[str], count: int) -> Tensor:
    """From the attack sentences to the live ones, among `count` features of which the last are SigLIP's embedding."""
    with needing("hub"):
        from tokenizers import Tokenizer
        from transformers import SiglipTextModel, logging

    logging.set_verbosity_error()  # it would list the image tower's weights as unused
    words, *_ = (hub_file(*PUBLISHED["siglip"][:2], name) for name in ("tokenizer.json", "config.json", FILE))
    tower, tokenizer = SiglipTextModel.from_pretrained(words.parent), Tokenizer.from_file(str(words))
    tokenizer.enable_padding(pad_id=PADDING, length=TOKENS)
    tokenizer.enable_truncation(TOKENS)

    def centre(sentences: Sequence[str]) -> Tensor:
        tokens = torch.tensor([encoded.ids for encoded in tokenizer.encode_batch(list(sentences))])
        return functional.normalize(tower(tokens).pooler_output, dim=1).mean(dim=0)

    return functional.pad(centre(live) - centre(attack), (count - WIDTH, 0))
