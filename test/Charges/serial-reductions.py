# RUN: %python %s
"""Lanes share a reduced dimension only if the body may be reordered."""

from traced import run_traced

# A body takes the terms %x and %y, the index %i, the float %a and the integer %n.
# It ends with their next values, %a2 and %n2, unless it leaves %n as it is.
POSITION = "; %n2 = arith.select %new, %i, %n : i32"
REORDERABLE = [
    "%a2 = arith.addf %x, %a",
    "%t = math.exp %x; %u = arith.addf %a, %t; %a2 = arith.subf %u, %y",
    "%a2 = math.fma %x, %y, %a",
    "%a2 = arith.mulf %a, %x",
    "%a2 = arith.minimumf %a, %x; %n2 = arith.xori %n, %i : i32",
    "%m = arith.cmpf ogt, %y, %x; %t = arith.addf %a, %x; %a2 = arith.select %m, %t, %a",
    "%new = arith.cmpf olt, %a, %x; %a2 = arith.select %new, %x, %a" + POSITION,
    "%new = arith.cmpf ogt, %x, %a; %a2 = arith.maximumf %x, %a" + POSITION,
    # Ties go to the lower index.
    "%more = arith.cmpf ogt, %x, %a; %same = arith.cmpf oeq, %x, %a;"
    "%low = arith.cmpi slt, %i, %n : i32; %tie = arith.andi %same, %low : i1;"
    "%new = arith.ori %more, %tie : i1; %a2 = arith.select %new, %x, %a" + POSITION,
    # NaN is ignored.
    "%t = arith.maximumf %x, %a; %nan = arith.cmpf uno, %a, %a; %u = arith.select %nan, %x, %t;"
    "%skip = arith.cmpf uno, %x, %x; %a2 = arith.select %skip, %a, %u",
]
SERIAL = [
    "%t = arith.addf %x, %a; %a2 = math.tanh %t",
    "%a2 = math.fma %a, %x, %y",
    "%a2 = arith.subf %x, %a",
    "%t = arith.addf %a, %a; %a2 = arith.addf %t, %x",
    "%t = arith.addf %a, %x; %a2 = arith.maximumf %t, %y",
    "%t = arith.minimumf %a, %x; %a2 = arith.maximumf %t, %y",
    "%m = arith.cmpf ogt, %x, %a; %a2 = arith.select %m, %y, %a",
    # A sum that starts again, a sum up to a limit, and a count of records.
    "%m = arith.cmpf ogt, %y, %x; %t = arith.addf %a, %x; %a2 = arith.select %m, %x, %t",
    "%m = arith.cmpf olt, %a, %y; %t = arith.addf %a, %x; %a2 = arith.select %m, %t, %a",
    "%m = arith.cmpf ogt, %x, %a; %a2 = arith.maximumf %x, %a; %k = arith.extui %m : i1 to i32;"
    "%n2 = arith.addi %n, %k : i32",
]


def run(body, shape="2048", kept="", loops="k", result="", kinds='"reduction"'):
    ops = "\n".join(op if ":" in op else op + " : f32" for op in body.split(";"))
    terms, floats, integers = f"tensor<{shape}xf32>", f"tensor<{kept}f32>", f"tensor<{kept}i32>"
    whole, part = (f"affine_map<({loops}) -> ({each})>" for each in (loops, result))
    source = f"""
    func.func @main(%xs: {terms}, %ys: {terms}, %as: {floats}, %ns: {integers})
        -> ({floats}, {integers}) {{
      %r:2 = linalg.generic {{indexing_maps = [{whole}, {whole}, {part}, {part}],
                              iterator_types = [{kinds}]}}
          ins(%xs, %ys : {terms}, {terms}) outs(%as, %ns : {floats}, {integers}) {{
      ^bb0(%x: f32, %y: f32, %a: f32, %n: i32):
        %index = linalg.index 0 : index
        %i = arith.index_cast %index : index to i32
        {ops}
        linalg.yield %a2, {"%n2" if "%n2" in body else "%n"} : f32, i32
      }} -> ({floats}, {integers})
      return %r#0, %r#1 : {floats}, {integers}
    }}"""
    commands, report = run_traced(source, "vector", "--timing-only")
    return max(command["inner"] for command in commands), report


for body in REORDERABLE:
    assert run(body)[0] >= 32, body
for body in SERIAL:
    inner, report = run(body)
    assert inner == 1 and report["cycles"] > 2048, body
    assert 0.8 < report["predicted_cycles"] / report["cycles"] < 1.25, body

# Each lane may still run a serial reduction of its own.
_, report = run(SERIAL[0], "64x32", "32x", "k, c", "c", '"reduction", "parallel"')
assert sum(layer["vector_cycles"] for layer in report["layers"]) < 2048 / 4
