"""Where reduced precision pays."""

import torch


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device has instructions for it. Elsewhere it is emulated, and slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
