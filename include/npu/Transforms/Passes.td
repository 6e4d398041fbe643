//===- Passes.td - The passes from tensors to commands --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TRANSFORMS_PASSES_TD
#define NPU_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class NPU_FunctionPass<string name> : Pass<name, "::mlir::func::FuncOp"> {
  let dependentDialects = ["::npu::NPUDialect", "::mlir::affine::AffineDialect"];
}

def PreparePass : Pass<"npu-prepare", "::mlir::ModuleOp"> {
  let summary = "Leaves one function of statically shaped linalg";
  let description = [{
    Records the target, selects the entry function, fixes the shapes of its
    arguments, inlines its calls, lowers TOSA and softmax to linalg, makes `scf`
    of branches, of `affine` ops and of linalg ops that write only a part of their
    results, folds constants, and widens sums of 16-bit floats to f32. It refuses
    input that has no static meaning. It does not run upstream's canonicaliser,
    some of whose rewrites change values, but only those that it names.
  }];
  let options = [
    Option<"target", "target", "std::string", [{""}],
           "A built-in target or a JSON file; by default the module's, or edge">,
    Option<"entry", "entry", "std::string", [{""}], "The function to compile, if several are public">,
    ListOption<"inputShapes", "input-shapes", "std::string", "The shape of each argument, as in 1x224x224x3">
  ];
}

def FuseElementwisePass : Pass<"npu-fuse-elementwise", "::mlir::func::FuncOp"> {
  let summary = "Fuses chains of elementwise ops around each convolution";
  let description = [{
    Merges elementwise ops, across reshapes too, so that each convolution or
    reduction is followed by at most one. Where a chain has to be cut, it is cut
    at its narrowest type, since that is the tensor that is stored.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

defvar NPU_PlanOptions = [
  Option<"tile", "tile", "std::string", [{""}], "Tile sizes for every convolution, as in h=28,w=28,ci=16,co=32">,
  Option<"buffers", "buffers", "unsigned", "0", "The slots of every streamed buffer">,
  Option<"fuse", "fuse", "bool", "true", "Keep tensors in SRAM between layers">
];

def SelectLayoutPass : NPU_FunctionPass<"npu-select-layout"> {
  let summary = "Chooses NHWC or NCHW for each convolution and pool";
  let description = [{
    Solves for the layout of every layer and of every tensor between them at
    once, with the machine's costs. Arguments and results keep theirs, and
    constants follow their readers. A conversion that remains is done by the last
    stage of the layer that writes the tensor, or by a layer of its own that all
    readers share. A remark gives the reason for each layout. The options of
    `npu-plan` say how the layers will be planned; with `tile`, or once the
    pass has run, `auto` keeps the layouts as they are.
  }];
  let options = [
    Option<"layout", "layout", "std::string", [{"auto"}], "auto, nhwc or nchw">,
    Option<"remarks", "remarks", "bool", "true", "Say why each layout won">
  ] # NPU_PlanOptions;
}

def PlanPass : NPU_FunctionPass<"npu-plan"> {
  let summary = "Chooses groups, tiles, loop orders and buffers";
  let description = [{
    Cuts the layers into groups, moves the tensors that can stay there into SRAM,
    and gives each layer a plan, for the fewest cycles and DRAM bytes that it
    finds by the machine's own formulas. If some layer already has a plan, that
    is checked and kept, and the others are planned one at a time.
  }];
  let options = NPU_PlanOptions;
}

def TilePass : NPU_FunctionPass<"npu-tile"> {
  let summary = "Applies plans: loops, copies, and compute on tiles";
  let description = [{
    Replaces each `npu.layer` and `npu.group` with `npu.tile` loops. A tile's buffer is
    allocated in the loop that fills it. Commands are labelled with their row in
    the function's `npu.layers`.
  }];
}

def DoubleBufferPass : NPU_FunctionPass<"npu-double-buffer"> {
  let summary = "Turns buffers in tile loops into rings of slots";
  let description = [{
    Hoists each SRAM buffer out of the `npu.tile` loops around it, as a ring of
    the `slots` that it asks for, or two. Steps are counted over all of those
    loops, so that consecutive steps never share a slot. Only storage is renamed:
    the overlap that this allows is for `npu-overlap` to find. In a program with
    asynchronous commands, only the buffers that ask for slots get them.
  }];
}

def LowerCopiesPass : NPU_FunctionPass<"npu-lower-copies"> {
  let summary = "Turns copies into descriptors of the lowest rank";
  let description = [{
    Merges the dimensions of each `npu.copy` that are contiguous on both sides,
    and makes it a `dma_1d`, `dma_2d` or `dma_3d`, then uses `repeat`, and then
    loops. It knows nothing of the target's limits. A copy that wraps, or that
    is asynchronous and would need a loop, is left for `npu-legalize-dma`.
  }];
}

def OutlineKernelsPass : Pass<"npu-outline-kernels", "::mlir::ModuleOp"> {
  let summary = "Makes one function of each distinct vector body";
}

def UnrollPass : NPU_FunctionPass<"npu-unroll"> {
  let summary = "Runs the control flow, and leaves a flat list of commands";
  let description = [{
    Evaluates `npu.tile`, `scf.for`, `scf.if`, index arithmetic and views. Every
    amount becomes a constant, each slot of a ring a buffer of its own, and
    commands with no elements disappear. A command is split where a window wraps,
    unless that window is the input of a matrix command.
  }];
}

def PackConstantsPass : NPU_FunctionPass<"npu-pack-constants"> {
  let summary = "Lays constants out in the order in which they are loaded";
  let description = [{
    Rearranges each constant that some load reads in pieces, so that every tile
    of it is one run in DRAM. Needs the flat form.
  }];
}

def LegalizeDmaPass : NPU_FunctionPass<"npu-legalize-dma"> {
  let summary = "Replaces transfers with descriptors that the target allows";
  let description = [{
    Uses the lowest rank that a transfer's constant amounts permit. It cuts
    extents that are too large or no power of two, and falls to a lower rank
    where an address or a stride is unaligned or odd. Needs the flat form.
  }];
}

def AllocatePass : NPU_FunctionPass<"npu-allocate"> {
  let summary = "Gives every buffer an address";
  let description = [{
    Buffers whose lifetimes do not meet may share SRAM or DRAM scratch. Of the
    places that are free, a buffer takes the one that has been so longest, so
    that it can be loaded early. If the program has asynchronous commands, no
    memory is shared. Needs the flat form.
  }];
}

def SchedulePass : NPU_FunctionPass<"npu-schedule"> {
  let summary = "Reorders commands so that no engine waits";
  let description = [{
    List scheduling on the machine's durations, within the order that the
    commands' bytes demand. A long transfer is cut where a more urgent one would
    wait for it. Needs allocated buffers, and leaves a program as it is if it
    has asynchronous commands or has been scheduled.
  }];
}

def OverlapPass : NPU_FunctionPass<"npu-overlap"> {
  let summary = "Makes commands asynchronous";
  let description = [{
    Gives each command just the dependencies that its bytes demand and that no
    other dependency or queue implies. Needs allocated buffers, and leaves a
    program that has asynchronous commands as it is.
  }];
  let options = [
    Option<"serial", "serial", "bool", "false", "Make every command wait for the one before">
  ];
}

def ChainDmaPass : NPU_FunctionPass<"npu-chain-dma"> {
  let summary = "Groups descriptors into chains";
  let description = [{
    Submits neighbouring descriptors together, across tiles and layers, with the
    limit on their number that the machine's clock finds fastest. Each queue
    keeps its order. Needs allocated buffers, and leaves a program that has
    waits, chains or blocking commands as it is.
  }];
  let options = [
    Option<"maxChain", "max-chain", "unsigned", "0", "The longest chain; by default, any that has slots">
  ];
}

def VerifyPass : Pass<"npu-verify", "::mlir::ModuleOp"> {
  let dependentDialects = ["::npu::NPUDialect", "::mlir::affine::AffineDialect"];
  let summary = "Checks a program against the rules of the machine";
  let description = [{
    Reports the first command that exceeds SRAM, breaks a limit on descriptors,
    leaves its buffer, reads what nothing wrote, or races with another under any
    timing. Takes `npu` IR in any form, and changes nothing. Layers and copies
    stand for what the other passes make of them; descriptors are taken as written.
  }];
}

#endif // NPU_TRANSFORMS_PASSES_TD
