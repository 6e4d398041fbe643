// Lets a hot spot spread until no cell is above 1, and returns the steps that this
// takes. The convolution suits the NPU; the loop, whose length depends on the
// data, stays with the host.

!plate = tensor<1x64x64x1xf32>

func.func private @spread(%plate: !plate) -> !plate {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %plate low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : !plate to tensor<1x66x66x1xf32>
  %mean = arith.constant dense<0.11111111> : tensor<3x3x1x1xf32>
  %zeros = arith.constant dense<0.0> : !plate
  %next = linalg.conv_2d_nhwc_hwcf ins(%padded, %mean : tensor<1x66x66x1xf32>, tensor<3x3x1x1xf32>)
      outs(%zeros : !plate) -> !plate
  return %next : !plate
}

func.func @main() -> i32 attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %middle = arith.constant 32 : index
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %heat = arith.constant 100.0 : f32
  %limit = arith.constant 1.0 : f32
  %cold = arith.constant dense<0.0> : !plate
  %start = tensor.insert %heat into %cold[%c0, %middle, %middle, %c0] : !plate
  %end, %steps = scf.while (%plate = %start, %step = %none) : (!plate, i32) -> (!plate, i32) {
    %peak = tensor.extract %plate[%c0, %middle, %middle, %c0] : !plate
    %is_hot = arith.cmpf ogt, %peak, %limit : f32
    scf.condition(%is_hot) %plate, %step : !plate, i32
  } do {
  ^bb0(%plate: !plate, %step: i32):
    %next = func.call @spread(%plate) : (!plate) -> !plate
    %count = arith.addi %step, %one : i32
    scf.yield %next, %count : !plate, i32
  }
  return %steps : i32
}
