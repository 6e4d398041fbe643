// What a processor may lack an instruction for: fused products, roundings and
// narrow floats. A matrix product of i64 runs on the host.
!f32 = tensor<4099xf32>
!f16 = tensor<4099xf16>
!i64 = tensor<6x6xi64>

func.func @main(%x: !f32, %y: !f32, %z: !f32, %wide: tensor<4099xf64>, %every: tensor<65536xf16>,
                %h: !f16, %i: !i64)
    -> (!f32, !f32, !f32, !f32, !f16, !f16, tensor<65536xf32>, !f16, !f32, !i64) {
  %fused = math.fma %x, %y, %z : !f32
  %sum = arith.addf %x, %y : !f32
  %curved = math.tanh %x : !f32

  // This product is just under half of the last place of any %z from 1 to 2.
  // If it is first rounded to f64, the sum looks like a tie.
  %above = arith.constant dense<0x39800001> : !f32
  %below = arith.constant dense<0x397FFFFE> : !f32
  %nearTies = math.fma %above, %below, %z : !f32

  %narrowed = arith.truncf %x : !f32 to !f16
  %narrowedTwice = arith.truncf %wide : tensor<4099xf64> to !f16
  %extended = arith.extf %every : tensor<65536xf16> to tensor<65536xf32>
  %halves = arith.mulf %narrowed, %h : !f16

  %brain = arith.truncf %y : !f32 to tensor<4099xbf16>
  %square = arith.mulf %brain, %brain : tensor<4099xbf16>
  %back = arith.extf %square : tensor<4099xbf16> to !f32
  %rounded = math.roundeven %back : !f32

  %product = linalg.matmul ins(%i, %i : !i64, !i64) outs(%i : !i64) -> !i64
  return %fused, %sum, %curved, %nearTies, %narrowed, %narrowedTwice, %extended, %halves, %rounded, %product
      : !f32, !f32, !f32, !f32, !f16, !f16, tensor<65536xf32>, !f16, !f32, !i64
}
