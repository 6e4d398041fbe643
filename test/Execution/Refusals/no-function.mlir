// RUN: rm -f %t.json
// RUN: %refused npu-run %s --report=%t.json | FileCheck %s
// RUN: not test -e %t.json

// A valid module with nothing in it.
// CHECK: .mlir:[[@LINE+1]]:{{[0-9]+}}: error: there is no public function to compile
module {
}
