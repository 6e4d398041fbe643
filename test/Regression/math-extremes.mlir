// RUN: %check_values %s --host-fallback=false

// The results of these are denormal, so their logarithms are finite.
// GIVEN f32(-80.5, -88, -90, -95, -200, -inf)
// GIVES f32(-80.5, -88, -90, -95, -inf, -inf), f32(-80.5, -88, -90, -95, -inf, -inf) * 1.5
func.func @denormal_exponentials(%x: tensor<6xf32>) -> (tensor<6xf32>, tensor<6xf32>) {
  %exp = math.exp %x : tensor<6xf32>
  %y = math.log %exp : tensor<6xf32>
  %factor = arith.constant dense<1.5> : tensor<6xf32>
  %exponents = arith.mulf %x, %factor : tensor<6xf32>
  %exp2 = math.exp2 %exponents : tensor<6xf32>
  %z = math.log2 %exp2 : tensor<6xf32>
  return %y, %z : tensor<6xf32>, tensor<6xf32>
}

// GIVEN f32(*geomspace(1e-30, 3.4e38, 2046), inf, nan) * f32(*[1, -1] * 1024)
// GIVES sin(x[0].astype(float)), cos(x[0].astype(float))
func.func @any_angle(%x: tensor<2048xf32>) -> (tensor<2048xf32>, tensor<2048xf32>) {
  %sin = math.sin %x : tensor<2048xf32>
  %cos = math.cos %x : tensor<2048xf32>
  return %sin, %cos : tensor<2048xf32>, tensor<2048xf32>
}

// Near its poles the tangent needs every digit of a small cosine.
// GIVEN f32(pi / 2, 3 * pi / 2, 252.89820861816406, 16367173 * 2.0**72),
//   tan(f32(pi / 2, 3 * pi / 2, 252.89820861816406, 16367173 * 2.0**72).astype(float)).astype("f4")
// GIVES f32(1, 1, 1, 1)
func.func @poles(%x: tensor<4xf32>, %right: tensor<4xf32>) -> tensor<4xf32> {
  %tan = math.tan %x : tensor<4xf32>
  %ratio = arith.divf %tan, %right : tensor<4xf32>
  return %ratio : tensor<4xf32>
}

// A transcendental of a constant scalar is folded, and so needs no host.
// GIVEN f32(1, 2)
// GIVES f32(1, 2) * exp(1.5) / 8
func.func @constant_scalars(%x: tensor<2xf32>) -> tensor<2xf32> {
  %exponent = arith.constant 1.5 : f32
  %size = arith.constant 64.0 : f32
  %power = math.exp %exponent : f32
  %scale = math.sqrt %size : f32
  %factor = arith.divf %power, %scale : f32
  %factors = tensor.splat %factor : tensor<2xf32>
  %y = arith.mulf %x, %factors : tensor<2xf32>
  return %y : tensor<2xf32>
}
