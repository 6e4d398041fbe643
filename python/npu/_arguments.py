"""What a model declares of its arguments, and whether given shapes fit them."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from npu._core import Error

Shape = tuple[int, ...]
Shapes = tuple[Shape, ...]


@dataclass(frozen=True)
class Argument:
    index: int
    name: str
    sizes: tuple[int | None, ...] | None
    """None for a size that is dynamic, or for all if the rank is."""
    default: Shape | None = None
    """The shape to take when it is dynamic and none is given."""
    strided_layer: str | None = None
    """A layer whose result depends on how the argument lies in memory."""

    def __str__(self) -> str:
        return f"argument {self.index}" + (f" ('{self.name}')" if self.name else "")

    @property
    def static_shape(self) -> Shape | None:
        known = tuple(size for size in self.sizes or () if size is not None)
        return known if known == self.sizes else None

    @property
    def pattern(self) -> str:
        return "unranked" if self.sizes is None else str(self.sizes).replace("None", "?")

    def check(self, shape: Shape) -> None:
        if self.sizes is not None and (
            len(shape) != len(self.sizes)
            or any(size not in (None, given) for size, given in zip(self.sizes, shape, strict=True))
        ):
            raise Error(f"{self} must have the shape {self.pattern}, but has {shape}")


def is_static(arguments: Sequence[Argument]) -> bool:
    return all(argument.static_shape is not None for argument in arguments)


def check_shapes(arguments: Sequence[Argument], shapes: Shapes) -> None:
    if len(shapes) != len(arguments):
        names = ", ".join(f"'{argument.name}'" for argument in arguments if argument.name)
        raise Error(
            f"the model takes {len(arguments)} argument{'s' * (len(arguments) != 1)}"
            f"{names and f' ({names})'}, but got {len(shapes)}"
        )
    for argument, shape in zip(arguments, shapes, strict=True):
        argument.check(shape)


def default_shapes(arguments: Sequence[Argument], advice: str) -> Shapes:
    """Returns the shapes to take when none are given. `advice` says how to give them."""
    shapes = []
    for argument in arguments:
        shape = argument.static_shape if argument.default is None else argument.default
        if shape is None:
            raise Error(f"{argument} has the dynamic shape {argument.pattern}; {advice}")
        shapes.append(shape)
    return tuple(shapes)


def parse_shape(shape: str | Iterable[int]) -> Shape:
    """Takes a sequence of sizes, or text as --input-shape does."""
    try:
        if isinstance(shape, str):
            sizes = () if shape == "scalar" else tuple(map(int, shape.split("x")))
        else:
            sizes = tuple(map(operator.index, shape))
        if all(0 <= size < 2**63 for size in sizes):
            return sizes
    except (TypeError, ValueError):
        pass
    example = "1x224x224x3" if isinstance(shape, str) else "(1, 224, 224, 3)"
    raise Error(f"{shape!r} is no shape; give each argument one such as {example}")


def parse_shapes(
    arguments: Sequence[Argument],
    given: Iterable[str | Iterable[int]] | Mapping[str, str | Iterable[int]],
) -> Shapes:
    """Takes a shape for each argument in order, or for some by their names."""
    if isinstance(given, Mapping):
        names = [argument.name for argument in arguments]
        if unknown := [name for name in given if name not in names]:
            raise Error(f"the model has no argument {unknown[0]!r}; its arguments are {names}")
        given = [
            given[argument.name]
            if argument.name in given
            else default_shapes([argument], "add it to input_shapes")[0]
            for argument in arguments
        ]
    return tuple(map(parse_shape, given))


def choose_shapes(
    arguments: Sequence[Argument],
    given: Iterable[str | Iterable[int]] | Mapping[str, str | Iterable[int]] | None,
    advice: str,
) -> Shapes:
    """Returns the shapes that are given, or else the default ones, if they fit the arguments."""
    shapes = default_shapes(arguments, advice) if given is None else parse_shapes(arguments, given)
    check_shapes(arguments, shapes)
    return shapes
