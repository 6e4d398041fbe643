// RUN: npu-opt %s --split-input-file --verify-diagnostics

// The messages of the attributes.

// expected-error @below {{a target has no key 'sram'}}
module attributes {test.value = #npu.target<"t", sram = 1>} {}

// -----

// expected-error @below {{'lanes' is 0, but must be between 1 and 1048576}}
module attributes {test.value = #npu.target<"t", lanes = 0>} {}

// -----

// expected-error @below {{'sram_bytes' is 100, but must exceed the 2048 bytes}}
module attributes {test.value = #npu.target<"t", sram_bytes = 100>} {}

// -----

// expected-error @below {{expected distinct lower-case letters, but got 'hh'}}
module attributes {test.value = #npu.dims<hh -> h>} {}

// -----

// expected-error @below {{expected distinct lower-case letters, but got 'H'}}
module attributes {test.value = #npu.dims<h -> H>} {}

// -----

// expected-error @below {{expected distinct lower-case letters, but got '*'}}
module attributes {test.value = #npu.dims<h -> *>} {}

// -----

// expected-error @below {{expected the letter of a loop}}
module attributes {test.value = #npu.plan<loops [hw = 2], buffers []>} {}

// -----

// expected-error @below {{expected a positive 32-bit number}}
module attributes {test.value = #npu.plan<loops [h = 0], buffers []>} {}

// -----

// expected-error @below {{the key 'lanes' is given twice}}
module attributes {npu.target = #npu.target<"mine", lanes = 8, lanes = 16>} {}

// -----

// expected-error @below {{'npu.target' must be an #npu.target on a module}}
func.func private @f() attributes {npu.target = #npu.target<"edge">}

// -----

// expected-error @below {{'npu.layers' must be an array of #npu.layer_info}}
func.func private @f() attributes {npu.layers = [1]}

// -----

// expected-error @below {{'npu.sources' must be an array of locations}}
func.func private @f() attributes {npu.sources = [1]}

// -----

// expected-error @below {{'npu.signature' must be a function type}}
func.func private @f() attributes {npu.signature = f32}

// -----

// A caller would make the result too small.
// expected-error @below {{'npu.signature' is '() -> tensor<3xi8>', whose sizes are not those of '() -> memref<4xi8>'}}
func.func private @f() -> memref<4xi8> attributes {npu.signature = () -> tensor<3xi8>}

// -----

// expected-error @below {{whose sizes are not those of}}
func.func private @f(memref<4xi8>) attributes {npu.signature = () -> ()}

// -----

// expected-error @below {{whose sizes are not those of}}
func.func private @f(tensor<4xi8>) attributes {npu.signature = (tensor<?xi8>) -> ()}

// -----

// expected-error @below {{unknown attribute 'npu.speed'}}
func.func private @f() attributes {npu.speed = 1}
