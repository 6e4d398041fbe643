//===- Jit.h - Compiles the LLVM dialect for this process -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_JIT_H
#define NPU_LIB_COMPILER_JIT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace npu {

/// What LLVM's optimiser does, which plain loops need and vector kernels do
/// not.
enum class Optimization {
  None,
  /// No loop is unrolled or vectorised, which halves the time to compile.
  Quick,
  Full
};

/// The machine code of a module, linked into this process. The module's large
/// constants are used where they lie, and so must outlive the engine.
class JitEngine {
public:
  /// Links an `object` that `getObject` gave for `module`, perhaps in another
  /// process on this machine. The code finds `functions` before any others of
  /// their names. Returns null after emitting an error.
  static std::unique_ptr<JitEngine>
  link(mlir::ModuleOp module, llvm::StringRef object,
       llvm::StringMap<const void *> functions = {});
  ~JitEngine();

  llvm::StringRef getObject() const { return object; }
  llvm::Expected<void *> lookup(llvm::StringRef name) const;
  /// Returns a form of a public function that takes a pointer to each of its
  /// arguments, and then one to its result.
  llvm::Expected<void (*)(void **)> lookupPacked(llvm::StringRef name) const;

private:
  class Linker;
  JitEngine(llvm::StringRef object, llvm::StringMap<const void *> symbols);

  std::string object;
  std::unique_ptr<Linker> linker;
};

/// Compiles and links `module`. Returns null after emitting an error.
std::unique_ptr<JitEngine> compileForHost(mlir::ModuleOp module,
                                          Optimization level);

/// Returns the bytes of a global that holds a resource, if `op` is one.
std::optional<llvm::ArrayRef<char>> getResourceBytes(mlir::Operation *op);

} // namespace npu

#endif // NPU_LIB_COMPILER_JIT_H
