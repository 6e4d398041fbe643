// RUN: %run_audited %s --check --expect 'host_cycles == 0'

// Pure data movement in i8: a 5-D transpose with no mergeable dimensions, a slice
// strided on four axes, and a slice moved onto an overlapping part of its own source.
func.func @main(%input: tensor<7x11x13x17x19xi8>)
    -> (tensor<17x7x19x13x11xi8>, tensor<3x3x8x5xi8>, tensor<7x11x13x17x19xi8>) {
  %empty = tensor.empty() : tensor<17x7x19x13x11xi8>
  %transposed = linalg.transpose ins(%input : tensor<7x11x13x17x19xi8>)
      outs(%empty : tensor<17x7x19x13x11xi8>) permutation = [3, 0, 4, 2, 1]
  %slice = tensor.extract_slice %input[1, 2, 5, 1, 3] [3, 3, 1, 8, 5] [2, 3, 1, 2, 3]
      : tensor<7x11x13x17x19xi8> to tensor<3x3x8x5xi8>
  %slice2 = tensor.extract_slice %input[0, 0, 0, 0, 0] [6, 11, 13, 17, 18] [1, 1, 1, 1, 1]
      : tensor<7x11x13x17x19xi8> to tensor<6x11x13x17x18xi8>
  %updated = tensor.insert_slice %slice2 into %input[1, 0, 0, 0, 1] [6, 11, 13, 17, 18] [1, 1, 1, 1, 1]
      : tensor<6x11x13x17x18xi8> into tensor<7x11x13x17x19xi8>
  return %transposed, %slice, %updated
      : tensor<17x7x19x13x11xi8>, tensor<3x3x8x5xi8>, tensor<7x11x13x17x19xi8>
}
