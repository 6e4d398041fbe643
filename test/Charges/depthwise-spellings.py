# RUN: %python %s
"""The mode of the matrix engine follows from the operands, however the sum is spelled."""

import re

from traced import run_traced

SIZES = {"h": 8, "w": 8, "r": 2, "s": 2, "c": 32, "p": 64, "k": 4, "m": 3}


def get_type(kind, indices):
    """An index such as `2*h+r` has as many rows as it reaches."""
    last = {letter: size - 1 for letter, size in SIZES.items()}
    return f"{kind}<{''.join(f'{eval(index, last) + 1}x' for index in indices)}f32>"


def write_einsum(equation):
    operands = [each.split(",") for each in equation.split()]
    loops = list(dict.fromkeys(re.findall("[a-z]", ",".join(operands[2]) + equation)))
    maps = [f"affine_map<({','.join(loops)}) -> ({','.join(each)})>" for each in operands]
    kinds = ['"parallel"' if loop in operands[2] else '"reduction"' for loop in loops]
    x, w, y = (get_type("tensor", each) for each in operands)
    return f"""func.func @main(%x: {x}, %w: {w}, %start: {y}) -> {y} {{
      %y = linalg.generic {{indexing_maps = [{",".join(maps)}],
                            iterator_types = [{",".join(kinds)}]}}
          ins(%x, %w : {x}, {w}) outs(%start : {y}) {{
      ^bb0(%a: f32, %b: f32, %sum: f32):
        %product = arith.mulf %a, %b : f32
        %next = arith.addf %sum, %product : f32
        linalg.yield %next : f32
      }} -> {y}
      return %y : {y}
    }}"""


def write_layer(op, equation):
    operands = [each.split(",") for each in equation.split()]
    letters = ["".join(index[0] for index in each) for each in operands]
    x, w, y = (get_type("memref", each) for each in operands)
    return f"""func.func @main(%x: {x}, %w: {w}) -> {y} {{
      %y = npu.alloc : {y}
      npu.layer "sum" {{
        npu.{op} <{letters[0]}, {letters[1]} -> {letters[2]}> %x, %w into %y : {x}, {w}, {y}
      }}
      return %y : {y}
    }}"""


def expect(mode, source, *flags):
    """Check the mode, and return the cycles of the matrix engine, less its set-ups."""
    commands, report = run_traced(source, "matrix", *flags)
    assert {command["mode"] for command in commands} == {mode}, source
    setup = report["target"]["compute_setup_cycles"]
    return sum(command["end"] - command["start"] - setup for command in commands)


# Each of 64 pixels takes a step for each of its 4 products, on all 32 lanes.
SLIDING = "h+r,w+s,c r,s,c h,w,c"
for equation in [
    SLIDING,
    "2*h+r,2*w+s,c r,s,c h,w,c",
    "h,r,w,s,c r,s,c h,w,c",
    "h+r,w,s,c r,s,c h,w,c",
    "p,k,c k,c p,c",
]:
    assert expect("window", write_einsum(equation), "--check", "--layout=nhwc") == 256, equation
for op in ["depthwise", "conv"]:
    assert expect("window", write_layer(op, SLIDING), "--layout=nhwc") == 256, op
    expect("window", write_layer(op, SLIDING), "--tile=h=8,w=8,ci=1,co=1")

for equation in [
    "h,r,w,s,c r,s,c,m h,w,c,m",
    "c,h,r,w,s c,r,s c,h,w",
    "c,h+r,w,s c,r,s c,h,w",
    "c,p,k c,k c,p",
    "c,k c,k,p c,p",
]:
    assert expect("window", write_einsum(equation), "--check") >= 256, equation
for equation in ["c,p,k c,k c,p", "c,k c,k,p c,p"]:
    assert expect("window", write_layer("matmul", equation)) >= 256, equation

for equation in [
    "h+r,w+s,c,k r,s,c,k h,w,c",  # Each group has several input channels.
    "h+r,w+s r,s,c h,w,c",  # All outputs read the one input channel.
    "c,p,k c,k,m c,p,m",
    "p,k k p",
]:
    expect("dot", write_einsum(equation), "--check")
expect("dot", write_layer("depthwise", "h+r,w+s r,s,m h,w,m"))
