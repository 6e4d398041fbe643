"""A case: a program, a target and schedule options, all made from lists of choices."""

from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from . import blocks, control, folds, movement, products, rarities, slices, tosa, tosa_folds, vector
from .choices import Choices
from .graph import Graph
from .ir import Block

FIRST_STEP = 3

# Steps, each as many times as makes its share.
MOVES = [
    movement.reshape,
    movement.broadcast,
    movement.remap,
    *[movement.pad, vector.lookup] * 2,
    *[movement.transpose, movement.extract_slice, movement.insert_slice, movement.concat] * 3,
]
LAYERS = [
    *[vector.binary, products.pool] * 3,
    *[products.convolution] * 12,
    vector.elementwise,
    movement.concat,
]
TOSA_LAYERS = [*[tosa.convolution] * 4, tosa.pool, tosa.resize, tosa.unsigned_image]
VECTORS = [
    *[vector.elementwise] * 4,
    *[vector.reduction, vector.binary] * 2,
    vector.cast,
    vector.softmax,
    tosa.table,
    tosa.along_axis,
    tosa.gather,
    tosa_folds.elementwise,
]
CONTRACTIONS = [*[products.contraction] * 5, tosa.matmul]
BLOCKS = [
    *[blocks.plain, blocks.residual] * 3,
    blocks.excitation,
    blocks.branches,
    blocks.hourglass,
    blocks.shuffle,
]
RARITIES = [
    rarities.mask,
    rarities.odd_width,
    rarities.scalar_operand,
    rarities.many_operands,
    rarities.argmax,
    rarities.generate,
    rarities.empty_part,
    rarities.not_finite,
    rarities.return_again,
]
FOLDS = [*[folds.algebra, folds.casts] * 3, *[folds.pair] * 2, folds.copy, folds.index_arithmetic]
SLICES = [*[slices.chain] * 3, tosa_folds.moves]
TOSA_FOLDS = [
    *[tosa_folds.elementwise] * 6,
    *[tosa_folds.moves, tosa.along_axis, tosa.pool] * 2,
    tosa.resize,
    tosa.table,
    tosa.gather,
    tosa.convolution,
]
CONTROL = [
    *[control.branch, control.for_loop, control.while_loop] * 2,
    control.forall,
    control.call,
    control.tosa_if,
    control.tosa_while,
]
# A layout and steps. A mix of all seldom has long runs that fuse, so the other themes are narrow.
THEMES = [
    (None, MOVES + LAYERS + TOSA_LAYERS + VECTORS + CONTRACTIONS + RARITIES + SLICES),
    (None, MOVES + VECTORS),
    (None, MOVES + LAYERS),
    (None, MOVES + VECTORS + CONTRACTIONS * 3),
    (None, MOVES + VECTORS + RARITIES * 3 + CONTROL),
    *[(None, FOLDS), (None, SLICES), (None, TOSA_FOLDS)] * 2,
    (None, CONTROL),
    (None, FOLDS + SLICES * 3 + TOSA_FOLDS + CONTROL + VECTORS + CONTRACTIONS),
    ("nhwc", LAYERS + TOSA_LAYERS),
    ("nchw", LAYERS),
    ("nhwc", [tosa.convolution, tosa.convolution, products.convolution, vector.binary]),
    ("nhwc", MOVES + (LAYERS + TOSA_LAYERS) * 2 + VECTORS),
    ("nhwc", BLOCKS),
    ("nchw", BLOCKS),
]

# The values of each key of a target, besides that of `edge`.
TARGET_KEYS = {
    "lanes": (16, 8, 64, 1, 3, 7, 24, 33),
    "dot_bytes": (8, 64, 1, 3),
    "window_bytes": (2, 1, 9),
    "vector_ops": (1, 3, 64),
    "gather_factor": (1, 16),
    "compute_setup_cycles": (0, 300),
    "queue_depth": (1, 2, 3),
    "launch_cycles": (0, 1, 150),
    "submit_cycles": (0, 5, 2000),
    "dram_bytes_per_cycle": (1, 3, 64, 1000),
    "dram_burst_bytes": (1, 16, 24, 256),
    "dma_setup_cycles": (0, 200),
    "dma_run_cycles": (0, 30),
    "descriptor_bytes": (0, 7, 32),
    "descriptor_slots": (1, 2, 3, 8, 100),
    "dma_max_rank": (2, 1),
    "dma_max_extent": (1, 2, 3, 7, 16),
    "dma_align_bytes": (2, 4, 16, 3, 12, 64, 128),
    "dma_pow2_extents": (True,),
    "dma_even_strides": (True,),
}


def draw_target(choose):
    target = {
        key: choose.one_of(values) for key, values in TARGET_KEYS.items() if choose.chance(0.3)
    }
    reserved = target.get("descriptor_bytes", 64) * target.get("descriptor_slots", 32)
    usable = choose.one_of(
        [1 << 18, 1 << 15, 1 << 14, 1 << 13, 1 << 13, 4096, 4096, 2048, 1024, 512]
    )
    return target | {"sram_bytes": reserved + usable + choose.small(0, usable)}


def draw_options(choose):
    options = {}
    if choose.chance(0.12):
        loops = [loop for loop in ("h", "w", "ci", "co") if choose.chance(0.8)] or ["h"]
        options["tile"] = ",".join(f"{loop}={choose.between(1, 8)}" for loop in loops)
    if choose.chance(0.3):
        options["layout"] = choose.one_of(["nhwc", "nchw"])
    if choose.chance(0.3):
        options["buffers"] = choose.between(1, 4)
    if choose.chance(0.2):
        options["max-chain"] = choose.between(1, 5)
    if choose.chance(0.15):
        options["fuse"] = "false"
    return options


@dataclass
class Case:
    # The choices that made the target, the options, the theme, and then each step of the program.
    choices: list
    target: dict
    options: dict
    program: str
    inputs: list = field(compare=False)
    body: Block = field(compare=False)

    @cached_property
    def expected(self):
        """The data of the results, from NumPy alone."""
        return self.body(*self.inputs)

    @staticmethod
    def generate(seed):
        random = Random(seed)
        num_steps = 1 + int(random.random() * 9)
        return Case._build([Choices(random=random) for _ in range(FIRST_STEP + num_steps)])

    @staticmethod
    def replay(choices):
        return Case._build([Choices(numbers) for numbers in choices])

    @staticmethod
    def _build(sources):
        target, options = draw_target(sources[0]), draw_options(sources[1])
        layout, steps = sources[2].one_of(THEMES)
        graph = Graph(layout, scale=8 if layout and sources[2].chance(0.1) else 1)
        for choose in sources[FIRST_STEP:]:
            graph.add(choose.one_of(steps), choose)
        program, body = graph.finish(graph.get_results())
        made = [source.made for source in sources]
        return Case(made, target, options, program, graph.inputs, body)
