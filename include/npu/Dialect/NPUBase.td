//===- NPUBase.td - The npu dialect, its types and attributes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_NPUBASE_TD
#define NPU_DIALECT_NPUBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def NPU_Dialect : Dialect {
  let name = "npu";
  let cppNamespace = "::npu";
  let summary = "Accelerators with a small SRAM and a DMA engine";
  let description = [{
    Describes a program for a machine whose matrix and vector engines compute
    from SRAM, which a DMA engine fills from DRAM. The same commands serve three
    forms of a program, in each of which program order is the meaning:

    - **layers**: `npu.layer` holds commands on whole tensors in DRAM;
    - **structured**: `npu.tile` loops hold copies and commands on windows;
    - **flat**: a list of commands whose amounts are all constants.

    ### Windows

    A command names each operand as `%buffer[offsets][sizes]`, in elements, or
    as `%buffer` for all of it. With `wrap D` after it, the index along
    dimension `D` is taken modulo the buffer's size there, which makes the
    buffer a ring of rows. A command with no elements to write does nothing.

    ### Dimensions

    A compute command gives each dimension of each operand a letter, as in
    `<nhwc, rscf -> nhwf>`. Equal letters are one loop, and a letter that the
    outputs lack is reduced. `""` is an operand of rank 0.

    ### Asynchrony

    A command blocks the program until it has ended. With `async` it returns a
    token instead, and with `after(%a, %b)` it starts only once those commands
    have ended. `layer N` charges it to row `N` of the report.

    ### Attributes of other ops

    | Name | On | Meaning |
    |---|---|---|
    | `npu.target` | a module | The machine that it is compiled for. |
    | `npu.offload` | a function | It is for the NPU, and the unmarked ones are not. |
    | `npu.host_code` | a module | Its programs have been converted, and the functions that remain are the host's. |
    | `npu.signature` | a function | Its type as the source declared it. Each buffer has the size of its counterpart. |
    | `npu.layers` | a function | The rows of its report. |
    | `npu.layout` | a function | `npu-select-layout` has run, with this `layout`. |
    | `npu.options` | a function | The options that its plans and its order of commands were made with, such as `"buffers=1 serial"`. |
    | `npu.packed`, `npu.scheduled` | a function | `npu-pack-constants` has run; `npu-schedule` has. |
    | `npu.sources`, `npu.description` | a converted program | The locations of its commands; and its target and rows, as text for tools that lack the dialect. |
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"];
  let discardableAttrs = (ins
    "::npu::TargetAttr":$target,
    "::mlir::UnitAttr":$offload,
    "::mlir::UnitAttr":$host_code,
    "::mlir::StringAttr":$layout,
    "::mlir::StringAttr":$options,
    "::mlir::UnitAttr":$packed,
    "::mlir::UnitAttr":$scheduled,
    "::mlir::StringAttr":$description,
    "::mlir::ArrayAttr":$layers,
    "::mlir::ArrayAttr":$sources,
    "::mlir::TypeAttr":$signature
  );
  let extraClassDeclaration = [{
  private:
    void registerAttributes();

  public:
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
}

def NPU_TokenType : TypeDef<NPU_Dialect, "Token"> {
  let mnemonic = "token";
  let summary = "The end of an asynchronous command";
}

class NPU_Attr<string name, string attrMnemonic> : AttrDef<NPU_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def NPU_SramAttr : NPU_Attr<"Sram", "sram"> {
  let summary = "The memory space of SRAM";
  let description = [{
    A memref without a memory space is in DRAM.

    ```mlir
    memref<30x30x16xf16, #npu.sram>
    ```
  }];
}

def NPU_TargetAttr : NPU_Attr<"Target", "target"> {
  let summary = "The machine that a module is compiled for";
  let description = [{
    The `npu.target` attribute of a module: a name, and the keys of a target
    file that differ from the built-in target of that name, or from `edge` if
    there is none. A module without the attribute is compiled for `edge`.

    ```mlir
    module attributes {npu.target = #npu.target<"mine", sram_bytes = 65536>} {}
    ```
  }];
  let parameters = (ins StringRefParameter<>:$name,
                        ArrayRefParameter<"int64_t", "the value of each key">:$values);
  let builders = [AttrBuilder<(ins "const ::npu::Target &":$target)>];
  let extraClassDeclaration = [{ ::npu::Target getTarget() const; }];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def NPU_DimsAttr : NPU_Attr<"Dims", "dims"> {
  let summary = "A letter for each dimension of each operand";
  let description = [{
    `*` stands for a table, which a body indexes as it likes.

    ```mlir
    #npu.dims<nhwc, c, * -> nhwc>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"::mlir::StringAttr">:$operands, "unsigned":$numInputs);
  let builders = [AttrBuilder<(ins "::llvm::ArrayRef<std::string>":$inputs,
                                   "::llvm::ArrayRef<std::string>":$outputs)>];
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral kTable = "*";

    ::llvm::StringRef operator[](size_t operand) const { return getOperands()[operand]; }
    size_t size() const { return getOperands().size(); }
  }];
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def NPU_PlanAttr : NPU_Attr<"Plan", "plan"> {
  let summary = "How a layer is tiled and buffered";
  let description = [{
    `loops` gives the tiled loops from the outside in, reductions last, each
    with its tile size. The first may be the loops of an `npu.group`:
    `h = 2 every 2 from -3` is rows -3 and -2 at step 0, which do not exist, and
    two rows further on at each step. `buffers` has an entry for each operand of
    the layer, in order of first use:

    | Entry | The operand's buffer |
    |---|---|
    | `once` | holds all of it |
    | `2 per h` | has two slots, one used at each step of `h` |
    | `2 per h rolling` | is a ring of rows, with room for two steps, that keeps the halo |
    | `none` | does not exist: the operand is in SRAM, in a ring that its group loads, or, if it is an accumulator, in the buffer of the output |

    ```mlir
    #npu.plan<loops [w = 56, h = 2], buffers [2 per h rolling, once, 2 per h]>
    ```
  }];
  let parameters = (ins ArrayRefParameter<"::npu::TiledLoop">:$loops,
                        ArrayRefParameter<"::npu::Staging">:$stagings);
  let builders = [AttrBuilder<(ins "const ::npu::LayerPlan &":$plan), [{
    return $_get($_ctxt, plan.loops, plan.stagings);
  }]>];
  let extraClassDeclaration = [{
    ::npu::LayerPlan getPlan() const { return {getLoops().vec(), getStagings().vec()}; }
  }];
  let hasCustomAssemblyFormat = 1;
}

def NPU_LayerInfoAttr : NPU_Attr<"LayerInfo", "layer_info"> {
  let summary = "What the report says of a layer";
  let description = [{
    An entry of the `npu.layers` attribute of a function, which outlives the
    layers themselves. It has no bearing on what the program does.

    ```mlir
    #npu.layer_info<name = "conv_0", location = loc("a.mlir":3:8), engine = "matrix">
    ```
  }];
  let parameters = (ins
    StringRefParameter<>:$name,
    "::mlir::LocationAttr":$location,
    StringRefParameter<>:$engine,
    StringRefParameter<"why it is on the host", "\"\"">:$reason,
    StringRefParameter<"nhwc or nchw", "\"\"">:$layout,
    OptionalParameter<"::npu::PlanAttr">:$plan,
    DefaultValuedParameter<"int64_t", "0">:$group,
    DefaultValuedParameter<"int64_t", "0">:$predicted_cycles
  );
  let assemblyFormat = "`<` struct(params) `>`";
}

def NPU_PoolKind : I32Enum<"PoolKind", "what a pool takes of its window", [
    I32EnumCase<"Sum", 0, "sum">,
    I32EnumCase<"Max", 1, "max">,
    I32EnumCase<"Min", 2, "min">]> {
  let cppNamespace = "::npu";
}
def NPU_PoolKindAttr : EnumAttr<NPU_Dialect, NPU_PoolKind, "pool_kind">;

#endif // NPU_DIALECT_NPUBASE_TD
