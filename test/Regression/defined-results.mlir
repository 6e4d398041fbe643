// RUN: npu-run %s --check --entry=to_integer --output=%t.0.npy --output=%t.1.npy --output=%t.2.npy
// RUN: %show %t.0.npy %t.1.npy %t.2.npy | FileCheck %s --check-prefix=TO_INTEGER
// RUN: npu-run %s --check --entry=shifts --output=%t.0.npy --output=%t.1.npy --output=%t.2.npy --output=%t.3.npy
// RUN: %show %t.0.npy %t.1.npy %t.2.npy %t.3.npy | FileCheck %s --check-prefix=SHIFTS
// RUN: npu-run %s --check --entry=divisions --output=%t.0.npy --output=%t.1.npy --output=%t.2.npy
// RUN: %show %t.0.npy %t.1.npy %t.2.npy | FileCheck %s --check-prefix=DIVISIONS
// RUN: npu-run %s --check --entry=indices --output=%t.0.npy --output=%t.1.npy
// RUN: %show %t.0.npy %t.1.npy | FileCheck %s --check-prefix=INDICES

// What MLIR leaves undefined has the values that docs/numerics.md gives.

// TO_INTEGER: [0, 2147483647, -2147483648, 300, -1]
// TO_INTEGER-NEXT: [0, -1, 0, 44, -1]
// TO_INTEGER-NEXT: [0, 3000000000, 0, 300, 0]
func.func @to_integer() -> (tensor<5xi32>, tensor<5xi8>, tensor<5xi64>) {
  %x = arith.constant dense<[0x7FC00000, 3.0e9, 0xFF800000, 300.5, -1.5]> : tensor<5xf32>
  %wide = arith.fptosi %x : tensor<5xf32> to tensor<5xi32>
  %narrow = arith.fptosi %x : tensor<5xf32> to tensor<5xi8>
  %unsigned = arith.fptoui %x : tensor<5xf32> to tensor<5xi64>
  return %wide, %narrow, %unsigned : tensor<5xi32>, tensor<5xi8>, tensor<5xi64>
}

// SHIFTS: [-16, 0, 0]
// SHIFTS-NEXT: [2147483644, 0, 0]
// SHIFTS-NEXT: [-4, -1, -1]
// SHIFTS-NEXT: 0
func.func @shifts(%data: i32) -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, i32) {
  %x = arith.constant dense<-8> : tensor<3xi32>
  %by = arith.constant dense<[1, 33, -1]> : tensor<3xi32>
  %left = arith.shli %x, %by : tensor<3xi32>
  %logical = arith.shrui %x, %by : tensor<3xi32>
  %signed = arith.shrsi %x, %by : tensor<3xi32>
  %width = arith.constant 32 : i32
  %far = arith.ori %data, %width : i32
  %on_host = arith.shli %width, %far : i32
  return %left, %logical, %signed, %on_host : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, i32
}

// DIVISIONS: 7
// DIVISIONS-NEXT: 7
// DIVISIONS-NEXT: [1, 8]
func.func @divisions(%data: index) -> (index, index, tensor<2xi32>) {
  %seven = arith.constant 7 : index
  %top = arith.constant 63 : index
  %size = arith.andi %data, %seven : index
  %zero = arith.shrui %size, %top : index
  %first = arith.divsi %seven, %zero : index
  %second = index.divu %seven, %zero
  %bases = arith.constant dense<[0, 2]> : tensor<2xi32>
  %exponents = arith.constant dense<[-1, 3]> : tensor<2xi32>
  %powers = math.ipowi %bases, %exponents : tensor<2xi32>
  return %first, %second, %powers : index, index, tensor<2xi32>
}

// INDICES: [5, 5]
// INDICES-NEXT: 3
func.func @indices(%x: tensor<2x3xi8>, %data: index) -> (tensor<2xi32>, index) {
  %table = arith.constant dense<[5, 6, 7]> : tensor<3xi32>
  %poison = ub.poison : index
  %elements = tensor.generate {
  ^bb0(%i: index):
    %element = tensor.extract %table[%poison] : tensor<3xi32>
    tensor.yield %element : i32
  } : tensor<2xi32>
  %large = arith.constant 100000000000 : index
  %far = arith.ori %data, %large : index
  %size = tensor.dim %x, %far : tensor<2x3xi8>
  return %elements, %size : tensor<2xi32>, index
}
