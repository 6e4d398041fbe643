//===- Program.h - The compiler, for callers on any thread ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PYTHON_BINDINGS_PROGRAM_H
#define NPU_PYTHON_BINDINGS_PROGRAM_H

// Nothing here touches Python, so all of it may run without the GIL.

#include "npu/Compiler/Model.h"

#include "llvm/Support/MemoryBufferRef.h"

#include <atomic>
#include <stdexcept>
#include <stop_token>

namespace npu::python {

/// What is thrown for bad input. Its text is the diagnostics.
struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A session, and the lock that lets one thread at a time use it.
class SharedSession;

/// NumPy's code for the elements, and the sizes.
using ArrayType = std::pair<std::string, std::vector<int64_t>>;

/// What a compilation hands from the compiler's process to the caller's.
struct Compiled {
  /// The remarks and warnings.
  std::vector<std::string> messages;
  /// The bytecode and the object that `Model::restore` takes.
  std::string module, object;
};

/// A program that is compiled for one target and one set of shapes.
class Executable {
public:
  /// Diagnostics have `source`'s name as their place, and quote its lines. If
  /// it is text, it must outlive the executable.
  Executable(llvm::StringRef module, llvm::StringRef object,
             llvm::StringRef entry, llvm::MemoryBufferRef source);
  ~Executable();

  /// Takes the bytes of each argument, as its type in `argumentTypes` has them.
  std::vector<Tensor> run(llvm::ArrayRef<llvm::ArrayRef<char>> arguments,
                          const std::stop_token &stop);
  /// Returns true if any run is known to end too soon to need interrupting.
  bool isQuick() const { return quick; }
  /// Returns the report as JSON.
  std::string getReport(double compileSeconds, const std::stop_token &stop);
  /// Returns the report as HTML.
  std::string getPage(double compileSeconds, const std::stop_token &stop);
  std::string getTrace(const std::stop_token &stop);

  std::vector<ArrayType> argumentTypes;
  std::vector<ArrayType> resultTypes;

private:
  std::string
  print(double compileSeconds, const std::stop_token &stop,
        llvm::function_ref<void(const Report &, llvm::raw_ostream &)> write);

  std::unique_ptr<SharedSession> session;
  std::unique_ptr<Model> model;
  /// Whether data decides how long a run takes. The first run finds out.
  std::optional<bool> dependsOnData;
  std::atomic<bool> quick = false;
};

/// A parsed module. It lives in the compiler's process or in a converter's.
class Program {
public:
  /// The name, which may be empty, and the sizes, if the rank is known.
  using Argument =
      std::pair<std::string,
                std::optional<std::vector<std::optional<int64_t>>>>;

  Program(llvm::StringRef source, llvm::StringRef name);
  ~Program();

  /// Returns none if `entry` selects no function, which `compile` explains.
  std::vector<Argument> getArguments(const std::string &entry);

  /// Moves the data of each resource of another program to the resource here
  /// that has its key.
  void takeResources(Program &donor);
  /// Returns the module as the bytecode of this version of MLIR.
  std::string getBytecode();

  /// Takes the steps of a compilation that are the same for any target. Returns
  /// their result as bytecode, and the target that it has.
  std::pair<std::string, Target> prepare(const std::optional<Target> &target,
                                         const PipelineOptions &options);

  Compiled compile(const std::optional<Target> &target,
                   const PipelineOptions &options, bool computesValues);
  /// Compiles without values, and returns the report as JSON.
  std::string time(const std::optional<Target> &target,
                   const PipelineOptions &options);

private:
  std::string encode(mlir::ModuleOp source);
  mlir::OwningOpRef<mlir::ModuleOp>
  prepareCopy(const std::optional<Target> &target,
              const PipelineOptions &options, bool computesValues);

  std::unique_ptr<SharedSession> session;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace npu::python

#endif // NPU_PYTHON_BINDINGS_PROGRAM_H
