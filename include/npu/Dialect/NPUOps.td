//===- NPUOps.td - The ops of the npu dialect -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_NPUOPS_TD
#define NPU_DIALECT_NPUOPS_TD

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "npu/Dialect/NPUBase.td"
include "npu/Dialect/NPUInterfaces.td"

class NPU_Op<string mnemonic, list<Trait> traits = []> : Op<NPU_Dialect, mnemonic, traits>;

def NPU_Buffer : StaticShapeMemRefOf<[AnyType]>;

include "npu/Dialect/NPUCommandOps.td"

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

def NPU_AllocOp : NPU_Op<"alloc"> {
  let summary = "Reserves a buffer in SRAM or DRAM";
  let description = [{
    The buffer holds nothing at first, and lives until its last use. In a loop,
    each step gets a new one; `slots` asks `npu-double-buffer` to take them from
    a ring of that depth. `at` is its address in SRAM or in the scratch area of
    DRAM, which `npu-allocate` chooses where there is none. A function's results
    are buffers in DRAM that it allocates and returns.

    ```mlir
    %tile = npu.alloc slots 2 : memref<30x30x16xf16, #npu.sram>
    %fixed = npu.alloc at 4096 : memref<128xi32, #npu.sram>
    ```
  }];
  let arguments = (ins OptionalAttr<ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<65536>]>>:$slots,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<0x10000000000>]>>:$address);
  let results = (outs Res<NPU_Buffer, "", [MemAlloc]>:$buffer);
  let builders = [OpBuilder<(ins "::mlir::MemRefType":$type), [{
    build($_builder, $_state, type, ::mlir::IntegerAttr(), ::mlir::IntegerAttr());
  }]>];
  let assemblyFormat = "(`slots` $slots^)? (`at` $address^)? attr-dict `:` type($buffer)";
  let hasVerifier = 1;
}

def NPU_ConstantOp : NPU_Op<"constant", [Pure, TypesMatchWith<"the buffer has the shape of the value",
    "value", "buffer", "::npu::getBufferType(::llvm::cast<::mlir::ShapedType>($_self))">]> {
  let summary = "A dense buffer in DRAM that holds a constant";
  let description = [{
    The buffer ships with the program, and may not be written. Bytes that no
    command reads are left out where `npu-pack-constants` rearranges it.

    ```mlir
    %bias = npu.constant dense<[3, -1, 4]> : tensor<3xi32>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs NPU_Buffer:$buffer);
  let assemblyFormat = "attr-dict $value";
  let hasVerifier = 1;
}

def NPU_ViewOp : NPU_Op<"view", [Pure, ViewLikeOpInterface]> {
  let summary = "Sees the bytes of a buffer with another type";
  let description = [{
    The result starts `offset` bytes into the source, and has the shape, strides
    and element type of its own type. It must lie within the source.

    ```mlir
    %even = npu.view %x[0] : memref<8x16xf32> to memref<4x16xf32, strided<[32, 1]>>
    ```
  }];
  let arguments = (ins NPU_Buffer:$source, ConfinedAttr<I64Attr, [IntNonNegative]>:$offset);
  let results = (outs NPU_Buffer:$result);
  let assemblyFormat = "$source `[` $offset `]` attr-dict `:` type($source) `to` type($result)";
  let extraClassDeclaration = [{ ::mlir::Value getViewSource() { return getSource(); } }];
  let hasVerifier = 1;
}

def NPU_PingPongOp : NPU_Op<"pingpong", [Pure, ViewLikeOpInterface]> {
  let summary = "Selects the slot of a ring that belongs to a step";
  let description = [{
    Returns slot `step mod depth`, where `depth` is the ring's first dimension.
    Steps `n` and `n + depth` share storage. Nothing is moved or waited for.

    ```mlir
    %x = npu.pingpong %ring[%n] : memref<2x30x30x16xf16, #npu.sram>
    ```
  }];
  let arguments = (ins NPU_Buffer:$ring, Index:$step);
  let results = (outs NPU_Buffer:$slot);
  let builders = [OpBuilder<(ins "::mlir::Value":$ring, "::mlir::Value":$step)>];
  let assemblyFormat = "$ring `[` $step `]` attr-dict `:` custom<RingType>(type($ring), type($slot))";
  let extraClassDeclaration = [{ ::mlir::Value getViewSource() { return getRing(); } }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Structure
//===----------------------------------------------------------------------===//

def NPU_LayerOp : NPU_Op<"layer", [RecursiveMemoryEffects, SingleBlock, NoTerminator, NoRegionArguments]> {
  let summary = "Commands that are tiled together";
  let description = [{
    Holds one matrix command or reduction with the maps before and after it, or
    one map alone, on whole buffers that may be in DRAM. A letter is the same
    loop in all of them. What they pass to each other is allocated inside, and
    never leaves SRAM. `npu-plan` adds the plan that `npu-tile` applies, and the
    cycles that it expects.

    ```mlir
    npu.layer "dense" plan <loops [m = 32], buffers [2 per m, once, 2 per m]> {
      npu.matmul <mk, kn -> mn> %a, %b into %c
          : memref<256x64xf32>, memref<64x32xf32>, memref<256x32xf32>
    }
    ```
  }];
  let arguments = (ins StrAttr:$name, OptionalAttr<NPU_PlanAttr>:$plan,
                       OptionalAttr<I64Attr>:$predicted_cycles);
  let regions = (region SizedRegion<1>:$region);
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let assemblyFormat = "$name (`plan` $plan^)? (`cycles` $predicted_cycles^)? attr-dict-with-keyword $region";
  let hasRegionVerifier = 1;
}

def NPU_GroupOp : NPU_Op<"group", [RecursiveMemoryEffects, SingleBlock, NoTerminator, NoRegionArguments]> {
  let summary = "Layers that share their outer loops";
  let description = [{
    Means the same as its layers in order. Once tiled, it runs `steps` of each
    shared loop, and in each step every layer computes the rows that its plan
    gives for it. A buffer that is allocated inside shrinks to a ring of the rows
    that are still needed. Along any loop but the innermost, layers compute the
    halo again.

    ```mlir
    npu.group steps [33] {
      %t = npu.alloc : memref<32x8xf32, #npu.sram>
      npu.layer "a" plan <loops [h = 1 every 1], buffers [2 per h rolling, once, none]> {
        npu.depthwise <hc, rc -> hc> %x, %f into %t pad [1]
            : memref<32x8xf32>, memref<3x8xf32>, memref<32x8xf32, #npu.sram>
      }
      npu.layer "b" plan <loops [h = 1 every 1 from -1], buffers [none, once, 2 per h]> {
        npu.depthwise <hc, rc -> hc> %t, %g into %y pad [1]
            : memref<32x8xf32, #npu.sram>, memref<3x8xf32>, memref<32x8xf32>
      }
    }
    ```
  }];
  let arguments = (ins DenseI64ArrayAttr:$steps);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "`steps` $steps attr-dict-with-keyword $region";
  let hasRegionVerifier = 1;
}

def NPU_TileOp : NPU_Op<"tile", [RecursiveMemoryEffects, SingleBlock, NoTerminator,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>]> {
  let summary = "Loops over the tiles of a range";
  let description = [{
    Runs its body for each tile, in order, the last dimension fastest. The body
    gets the number of the step, the tile's offsets, and its sizes, which are
    smaller at the end of a range that the tile size does not divide. The op
    owns no buffers.

    ```mlir
    npu.tile %n = [%h, %w][%rows, %cols] in [112, 100] by [28, 28] {
      npu.copy %x[%h, %w][%rows, %cols] to %tile[0, 0][%rows, %cols]
          : memref<112x100xf32>, memref<28x28xf32, #npu.sram>
    }
    ```
  }];
  let arguments = (ins DenseI64ArrayAttr:$extents, DenseI64ArrayAttr:$tile_sizes);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::ArrayRef<int64_t>":$extents, "::llvm::ArrayRef<int64_t>":$tileSizes)>];
  let extraClassDeclaration = [{
    ::mlir::BlockArgument getStep() { return getBody()->getArgument(0); }
    ::mlir::Block::BlockArgListType getOffsets() {
      return getBody()->getArguments().slice(1, getExtents().size());
    }
    ::mlir::Block::BlockArgListType getSizes() {
      return getBody()->getArguments().take_back(getExtents().size());
    }
    /// Saturates rather than overflows.
    int64_t getNumSteps();
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
}

def NPU_HaloOp : NPU_Op<"halo", [Pure, DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>]> {
  let summary = "The rows of an input that some rows of an output need";
  let description = [{
    Output row `o` and kernel position `k` read row
    `o * stride + k * dilation - pad` of an input of `extent` rows. For the
    output rows `offset[size]` and `kernel` positions, from `at` on, the op
    returns the first row that exists, the number from there to the last, and
    the padding before the first. With `fresh` it leaves out the rows that the
    output rows before `offset` need.

    ```mlir
    %first, %rows, %top = npu.halo %h[28] kernel 3 stride 2 pad 1 in 112
    ```
  }];
  let arguments = (ins Variadic<Index>:$indices, DenseI64ArrayAttr:$amounts,
                       I64Attr:$stride, I64Attr:$dilation, I64Attr:$pad, I64Attr:$extent,
                       UnitAttr:$fresh);
  let results = (outs Index:$first, Index:$rows, Index:$padding);
  let builders = [OpBuilder<(ins "::npu::Interval":$outputs, "::npu::Interval":$kernel,
                                 "const ::npu::Slide &":$slide, CArg<"bool", "false">:$fresh)>];
  let extraClassDeclaration = [{
    /// Returns the results for these values of the indices, unless they are
    /// negative or overflow.
    ::std::optional<::std::array<int64_t, 3>> evaluate(::llvm::ArrayRef<int64_t> indices);
  }];
  let hasCustomAssemblyFormat = 1;
  let hasVerifier = 1;
  let hasFolder = 1;
}

def NPU_YieldOp : NPU_Op<"yield", [Pure, ReturnLike, Terminator,
    ParentOneOf<["MapOp", "ReduceOp", "DmaChainOp", "HostOp"]>]> {
  let summary = "Ends a body with its values";
  let description = [{
    ```mlir
    npu.yield %sum : f32
    ```
  }];
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, ::mlir::ValueRange()); }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

//===----------------------------------------------------------------------===//
// Control processor
//===----------------------------------------------------------------------===//

def NPU_DmaChainOp : NPU_Op<"dma_chain", [RecursiveMemoryEffects, NoRegionArguments,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Submits descriptors with one doorbell";
  let description = [{
    Holds asynchronous descriptors, loads and stores alike, each with its own
    dependencies, and yields the tokens that are needed outside. The target
    must have a slot for each.

    ```mlir
    %loaded = npu.dma_chain -> !npu.token {
      %0 = npu.dma_1d async %x[0] to %a[0] size [64] : memref<64xi8>, memref<64xi8, #npu.sram>
      %1 = npu.dma_1d async %y[0] to %b[0] size [64] : memref<64xi8>, memref<64xi8, #npu.sram>
      npu.yield %1 : !npu.token
    }
    ```
  }];
  let results = (outs Variadic<NPU_TokenType>:$tokens);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "(`->` type($tokens)^)? attr-dict-with-keyword $region";
  let hasRegionVerifier = 1;
}

def NPU_WaitOp : NPU_Op<"wait"> {
  let summary = "Blocks until commands have ended";
  let description = [{
    Every later command is ordered after those of the tokens. A function waits
    for all of its commands when it returns.

    ```mlir
    npu.wait %loaded, %stored
    ```
  }];
  let arguments = (ins Variadic<NPU_TokenType>:$tokens);
  let assemblyFormat = "$tokens attr-dict";
}

def NPU_ReadyOp : NPU_Op<"ready", [Pure]> {
  let summary = "A token that holds nothing up";
  let description = [{
    Stands for a command that does not exist, such as the store before the first
    step of a loop.

    ```mlir
    %nothing = npu.ready
    ```
  }];
  let results = (outs NPU_TokenType:$token);
  let assemblyFormat = "attr-dict";
}

def NPU_HostOp : NPU_Op<"host", [AttrSizedOperandSegments, IsolatedFromAbove, SingleBlock]> {
  let summary = "Runs upstream ops on the control processor";
  let description = [{
    Waits for every queue to drain, and runs its body, which takes the contents
    of the inputs and yields those of the outputs: a tensor for each, or a
    scalar for one of rank 0. The buffers are dense and in DRAM, and `()` stands
    for none. An op without outputs must have a `cf.assert` in its body.

    The machine charges for the ops that the body runs, or for the buffers' bytes
    if that is more. `points` and `ops` only show a reader what the compiler
    counted: whatever they say, the body is counted again.

    ```mlir
    npu.host "reverse" %x into %y : memref<8xf32> -> memref<8xf32>
        points 8 ops 1 because "it reads backwards" {
    ^bb0(%t: tensor<8xf32>):
      %r = tensor.generate {
      ^bb0(%i: index):
        %j = affine.apply affine_map<(i) -> (7 - i)>(%i)
        %element = tensor.extract %t[%j] : tensor<8xf32>
        tensor.yield %element : f32
      } : tensor<8xf32>
      npu.yield %r : tensor<8xf32>
    }
    ```
  }];
  let arguments = (ins StrAttr:$name, Arg<Variadic<NPU_Buffer>, "", [MemRead]>:$inputs,
                       Arg<Variadic<NPU_Buffer>, "", [MemWrite]>:$outputs,
                       ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<0x10000000000>]>:$points,
                       ConfinedAttr<I64Attr, [IntNonNegative, IntMaxValue<0x100000>]>:$ops,
                       StrAttr:$reason, OptionalAttr<I64Attr>:$layer);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $name (`(` `)`) : ($inputs^)? (`into` $outputs^)? `:`
    (`(` `)`) : (type($inputs)^)? `->` (`(` `)`) : (type($outputs)^)?
    `points` $points `ops` $ops `because` $reason (`layer` $layer^)? attr-dict-with-keyword $region
  }];
  let hasRegionVerifier = 1;
}

#endif // NPU_DIALECT_NPUOPS_TD
