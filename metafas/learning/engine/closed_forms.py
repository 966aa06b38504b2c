"""Convolution, ReLU and group norm with their second derivatives in closed form, for Hessian products.

Autograd's own make dozens of passes over a norm's activations, and compute a kernel's gradient although a product
never reads it. Here that gradient is only a node in the graph, so these layers serve `hessian_product` alone.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd import Function
from torch.nn.utils.parametrizations import _WeightNorm

aten = torch.ops.aten


def with_closed_forms(network: nn.Module) -> nn.Module:
    """The same network, changed in place. Layers of other kinds keep autograd's derivatives."""
    for layer in network.modules():
        if type(layer) is nn.Conv2d and layer.padding_mode == "zeros" and not isinstance(layer.padding, str):
            layer.forward = partial(_convolve, layer)  # type: ignore[method-assign]
        elif type(layer) is nn.GroupNorm and layer.affine:
            layer.forward = partial(_normalise, layer)  # type: ignore[method-assign]
        elif type(layer) is nn.ReLU and not layer.inplace:
            layer.forward = _Rectify.apply  # type: ignore[method-assign]
        elif type(layer) is _WeightNorm:  # the second derivative of torch's fused kernel is wrong
            layer.forward = partial(_weight_norm, layer.dim)  # type: ignore[method-assign]
    return network


def _weight_norm(dim: int, length: Tensor, direction: Tensor) -> Tensor:
    return direction * (length / torch.norm_except_dim(direction, 2, dim))


def _convolve(layer: nn.Conv2d, x: Tensor) -> Any:
    # A kernel that is computed from the weights, as under spectral norm, needs its gradient's real value.
    if x.ndim != 4 or not all(value is None or value.is_leaf for value in (layer.weight, layer.bias)):
        return nn.Conv2d.forward(layer, x)
    geometry = layer.stride, layer.padding, layer.dilation, False, [0, 0], layer.groups
    return _Convolve.apply(x, layer.weight, layer.bias, geometry)


def _normalise(layer: nn.GroupNorm, x: Tensor) -> Any:
    if x.ndim != 4:
        return nn.GroupNorm.forward(layer, x)
    return _Normalise.apply(x, layer.weight, layer.bias, layer.num_groups, layer.eps)


def _laid_out(x: Tensor, like: Tensor) -> Tensor:
    last = like.is_contiguous(memory_format=torch.channels_last) and like.device.type == "cpu"
    return x.contiguous(memory_format=torch.channels_last if last else torch.contiguous_format)


class _Rectify(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(y := x.relu())
        return y

    @staticmethod
    def backward(ctx: Any, g: Tensor) -> Any:
        return aten.threshold_backward(g, ctx.saved_tensors[0].detach(), 0)  # the mask has no derivative


class _Convolve(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, kernel: Tensor, bias: Tensor | None, geometry: tuple[Any, ...]) -> Any:
        ctx.save_for_backward(x, kernel)
        ctx.geometry = geometry
        return aten.convolution(x, kernel, bias, *geometry)

    @staticmethod
    def backward(ctx: Any, g: Tensor) -> Any:
        (x, kernel), wanted = ctx.saved_tensors, ctx.needs_input_grad[:3]
        if torch.is_grad_enabled():
            return *_ConvolveBack.apply(g, x, kernel, ctx.geometry, wanted), None
        return *aten.convolution_backward(g, x, kernel, [len(kernel)], *ctx.geometry, wanted), None


class _ConvolveBack(Function):
    @staticmethod
    def forward(
        ctx: Any, g: Tensor, x: Tensor, kernel: Tensor, geometry: tuple[Any, ...], wanted: tuple[bool, ...]
    ) -> Any:
        ctx.save_for_backward(g, x, kernel)
        ctx.geometry = geometry
        ctx.set_materialize_grads(False)
        of_x = aten.convolution_backward(g, x, kernel, None, *geometry, [True, False, False])[0] if wanted[0] else None
        unread = g.new_zeros(())
        return of_x, unread.expand_as(kernel) if wanted[1] else None, unread.expand(len(kernel)) if wanted[2] else None

    @staticmethod
    def backward(ctx: Any, u: Tensor | None, a: Tensor | None, b: Tensor | None) -> Any:
        """u, a and b are the changes of the input, the kernel and the bias."""
        g, x, kernel = ctx.saved_tensors
        a = torch.zeros_like(kernel) if a is None else a
        of_g = aten.convolution(x, a, b, *ctx.geometry)
        if u is None:
            return of_g, None, None, None, None
        of_g += aten.convolution(u, kernel, None, *ctx.geometry)
        return of_g, *aten.convolution_backward(g, u, a, None, *ctx.geometry, [True, True, False])[:2], None, None


class _Normalise(Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, scale: Tensor, shift: Tensor, groups: int, eps: float) -> Any:
        ctx.sizes = *x.shape[:2], x.shape[2] * x.shape[3], groups
        y, mean, rho = aten.native_group_norm(_laid_out(x, x), scale, shift, *ctx.sizes, eps)
        ctx.save_for_backward(x, scale, mean, rho)
        return y

    @staticmethod
    def backward(ctx: Any, g: Tensor) -> Any:
        return *_NormaliseBack.apply(g, *ctx.saved_tensors, ctx.sizes), None, None


class _NormaliseBack(Function):
    @staticmethod
    def forward(ctx: Any, g: Tensor, x: Tensor, scale: Tensor, mean: Tensor, rho: Tensor, sizes: tuple[int]) -> Any:
        ctx.save_for_backward(g := _laid_out(g, x), x, scale, mean, rho)
        return aten.native_group_norm_backward(g, _laid_out(x, x), mean, rho, scale, *sizes, [True] * 3)

    @staticmethod
    def backward(ctx: Any, u: Tensor, a: Tensor, b: Tensor) -> Any:
        """Differentiate ⟨g, ẏ⟩, where ẏ = γ ρ (u − ū − s z) + a z + b is the change of y = γ z + β.

        z = ρ (x − μ) is the normalised input, and u, a and b are the changes of x, γ and β. A bar is a group's mean,
        and s is that of u z. Each result is g, u and z times numbers that depend only on the picture and the channel.
        """
        g, x, scale, mean, rho = ctx.saved_tensors
        exact, groups = torch.promote_types(x.dtype, torch.float32), rho.shape[1]
        gamma, a, b = (value.to(exact).view(1, groups, -1) for value in (scale, a, b))  # the rest is N × G × C/G
        mean, rho = mean[..., None].to(exact), rho[..., None].to(exact)

        def spread(value: Tensor) -> Tensor:
            return value.expand(len(x), groups, gamma.shape[2]).reshape(len(x), -1, 1, 1).to(x.dtype)

        def bar(value: Tensor) -> Tensor:
            return value.mean(dim=2, keepdim=True)

        def over_pixels(value: Tensor) -> Tensor:
            return value.mean(dim=(2, 3)).to(exact).view(len(x), groups, -1)

        z = (x - spread(mean)).mul_(spread(rho))
        g_, gz, gu = over_pixels(g), over_pixels(g * z), over_pixels(g * u)
        u_bar, s = bar(over_pixels(u)), bar(over_pixels(u * z))
        of_scale = rho * (gu - u_bar * g_ - s * gz)
        c, t = a - rho * s * gamma, rho * bar(gamma * gz)
        of_g = torch.addcmul(spread(b - gamma * rho * u_bar), u, spread(gamma * rho)).addcmul_(z, spread(c))
        of_x = z.mul_(spread(rho * (t * s - bar(c * gz + gamma * of_scale))))
        of_x.addcmul_(g, spread(rho * c)).addcmul_(u, spread(-rho * t)).add_(spread(rho * (t * u_bar - bar(c * g_))))
        return of_g, of_x, (of_scale.sum(dim=0).flatten() * x[0, 0].numel()).to(scale.dtype), None, None, None
