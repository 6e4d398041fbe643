// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: npu-run %s --check --output=bf16.npy --output=f16.npy
// RUN: %python -c "import numpy; assert not numpy.load('bf16.npy').any()"
// RUN: %python -c "import numpy; assert not numpy.load('f16.npy').any()"

// Each op on 16-bit floats rounds its result, also where it is fused with the next. Both results
// would be other than zero if one did not.

func.func @main(%x: tensor<64xbf16>, %y: tensor<64xf16>) -> (tensor<64xf32>, tensor<64xf32>) {
  // The neighbours of 4096 are at least 16 away.
  %large = arith.constant dense<4096.0> : tensor<64xbf16>
  %sum = arith.addf %x, %large : tensor<64xbf16>
  %rest = arith.subf %sum, %large : tensor<64xbf16>
  %first = arith.extf %rest : tensor<64xbf16> to tensor<64xf32>

  // Between 5 and 6, tanh rounds to 1, whose logarithm is 0.
  %five = arith.constant dense<5.0> : tensor<64xf16>
  %six = arith.constant dense<6.0> : tensor<64xf16>
  %above = arith.addf %y, %five : tensor<64xf16>
  %low = arith.maximumf %above, %five : tensor<64xf16>
  %within = arith.minimumf %low, %six : tensor<64xf16>
  %one = math.tanh %within : tensor<64xf16>
  %zero = math.log %one : tensor<64xf16>
  %second = arith.extf %zero : tensor<64xf16> to tensor<64xf32>
  return %first, %second : tensor<64xf32>, tensor<64xf32>
}
