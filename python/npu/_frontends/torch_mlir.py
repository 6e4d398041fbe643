"""Lowers torch-mlir's own dialect to linalg, for ONNX and for PyTorch.

torch_mlir.compiler_utils does the same, but imports PyTorch.
"""

import re
from collections.abc import Callable
from pathlib import Path

from torch_mlir import ir
from torch_mlir.dialects import torch as torch_dialect
from torch_mlir.passmanager import PassManager

from npu._frontends.converter import RESOURCES_SUFFIX

_Repair = Callable[[ir.Operation], ir.WalkResult]

_MAX_TEXT_ELEMENTS = 4096
_GREATER = (2, 3, 9, 10)  # ogt, oge, ugt and uge
_LESS = (4, 5, 11, 12)
_EQUAL = 1  # oeq
_OR_UNORDERED = {2: 9, 4: 11}  # ugt for ogt, and ult for olt


def create_context() -> ir.Context:
    context = ir.Context()
    torch_dialect.register_dialect(context)
    context.enable_multithreading(False)
    return context


def _get_entry(module: ir.Module) -> ir.Operation:
    return ir.SymbolTable(module.operation)["main"].operation


def _get_signature(module: ir.Module) -> ir.FunctionType:
    return _get_entry(module).attributes["function_type"].value


def _restore_signs(module: ir.Module, source: ir.FunctionType) -> None:
    """Linalg's integers have no sign, but those of the caller's arrays do."""

    def restore(lowered: ir.RankedTensorType, original: ir.Type) -> ir.Type:
        if not re.search(r",ui\d+>", str(original)):
            return lowered
        unsigned = ir.IntegerType.get_unsigned(lowered.element_type.width)
        return ir.RankedTensorType.get(lowered.shape, unsigned)

    lowered = _get_signature(module)
    signature = ir.FunctionType.get(
        list(map(restore, lowered.inputs, source.inputs)),
        list(map(restore, lowered.results, source.results)),
    )
    if signature != lowered:
        _get_entry(module).attributes["npu.signature"] = ir.TypeAttr.get(signature)


def _propagate_nan(op: ir.Operation) -> ir.WalkResult:
    """A minimum, a maximum or a clamp comes as a comparison and a choice, which may drop NaN."""
    if op.name != "arith.select" or not isinstance(op.operands[0], ir.OpResult):
        return ir.WalkResult.ADVANCE
    test, choices = op.operands[0].owner, list(op.operands[1:])
    if test.name == "arith.cmpf" and set(test.operands) == set(choices):
        predicate = test.attributes["predicate"].value
        if predicate in _GREATER + _LESS:
            is_max = (predicate in _GREATER) == (choices[0] == test.operands[0])
            with ir.InsertionPoint(op), op.location:
                name = "arith.maximumf" if is_max else "arith.minimumf"
                extreme = ir.Operation.create(name, [op.result.type], choices)
            op.result.replace_all_uses_with(extreme.result)
    return ir.WalkResult.ADVANCE


def _find_first_nan(op: ir.Operation) -> ir.WalkResult:
    """The index of a maximum or a minimum would pass over NaN, where PyTorch takes the first."""
    if op.name != "linalg.generic" or len(op.results) != 2:
        return ir.WalkResult.ADVANCE
    body = op.regions[0].blocks[0]
    for test in [each for each in body.operations if each.name == "arith.cmpf"]:
        predicate = _OR_UNORDERED.get(test.attributes["predicate"].value)
        value, best = test.operands
        if predicate and [value, best] == list(body.arguments)[:2]:
            with ir.InsertionPoint(test), test.location:
                tests = [_compare(predicate, value, best), _compare(_EQUAL, best, best)]
                both = ir.Operation.create("arith.andi", [test.result.type], tests)
            test.result.replace_all_uses_with(both.result)
    return ir.WalkResult.ADVANCE


def _compare(predicate: int, left: ir.Value, right: ir.Value) -> ir.Value:
    attributes = {"predicate": ir.IntegerAttr.get(ir.IntegerType.get_signless(64), predicate)}
    boolean = ir.IntegerType.get_signless(1)
    return ir.Operation.create("arith.cmpf", [boolean], [left, right], attributes).result


def _as_resource(value: ir.Attribute) -> ir.Attribute | None:
    """Returns a resource as it is, and makes one of a large constant that is inline."""
    if not isinstance(value, ir.DenseElementsAttr):
        try:
            return ir.DenseResourceElementsAttr(value)
        except ValueError:
            return None
    if value.is_splat or len(value) <= _MAX_TEXT_ELEMENTS:
        return None
    if str(value.type.element_type) not in ("f16", "f32", "f64", "i8", "i16", "i32", "i64"):
        return None
    return ir.DenseResourceElementsAttr.get_from_buffer(value, "weights", value.type, alignment=8)


def _save(module: ir.Module, output: Path) -> None:
    """MLIR 22 reads neither the custom syntax of later versions nor their bytecode for ops.

    So the ops go as generic text, and only the weights as bytecode.
    """
    weights = []

    def collect(op: ir.Operation) -> ir.WalkResult:
        if op.name == "arith.constant":
            resource = _as_resource(op.attributes["value"])
            if resource is not None:
                op.attributes["value"] = resource
                weights.append(resource)
        return ir.WalkResult.ADVANCE

    module.operation.walk(collect)
    holder = ir.Module.create()
    holder.operation.attributes["weights.values"] = ir.ArrayAttr.get(weights)
    with output.with_suffix(RESOURCES_SUFFIX).open("wb") as file:
        holder.operation.write_bytecode(file)
    module.operation.print(
        file=str(output), print_generic_op_form=True, enable_debug_info=True, large_resource_limit=1
    )


def lower(module: ir.Module, first_passes: str, output: Path, *repairs: _Repair) -> None:
    """Runs `first_passes`, which lead to the backend contract, then the rest, and `repairs`."""
    pipeline = f"builtin.module({first_passes},torch-backend-to-linalg-on-tensors-backend-pipeline)"
    with module.context, ir.Location.unknown():
        source = _get_signature(module)
        PassManager.parse(pipeline).run(module.operation)
        for repair in (_propagate_nan, *repairs):
            module.operation.walk(repair)
        _restore_signs(module, source)
        _save(module, output)


def lower_exported(bytecode: bytes, output: Path) -> None:
    """Lowers what the FX importer made."""
    lower(
        ir.Module.parse(bytecode, create_context()),
        "func.func(torch-match-quantized-custom-ops),torchdynamo-export-to-torch-backend-pipeline",
        output,
        _find_first_nan,
    )
