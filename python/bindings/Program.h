//===- Program.h - The compiler, for callers on any thread ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PYTHON_BINDINGS_PROGRAM_H
#define NPU_PYTHON_BINDINGS_PROGRAM_H

// Nothing here touches Python, so all of it may run without the GIL.

#include "npu/Compiler/Model.h"

#include <stdexcept>

namespace npu::python {

/// What is thrown for bad input. Its text is the diagnostics.
struct Error : std::runtime_error {
  using runtime_error::runtime_error;
};

/// A session, and the lock that lets one thread at a time use it.
class SharedSession;

/// NumPy's code for the elements, and the sizes.
using ArrayType = std::pair<std::string, std::vector<int64_t>>;

/// A program that is compiled for one target and one set of shapes.
class Executable {
public:
  Executable(std::shared_ptr<SharedSession> session,
             std::unique_ptr<Model> model);
  ~Executable();

  /// Takes the bytes of each argument, as its type in `argumentTypes` has them.
  std::vector<Tensor> run(llvm::ArrayRef<llvm::ArrayRef<char>> arguments);
  /// Returns the report as JSON.
  std::string getReport(double compileSeconds);
  /// Returns the report as HTML.
  std::string getPage(double compileSeconds);
  std::string getTrace();

  std::vector<ArrayType> argumentTypes;
  std::vector<ArrayType> resultTypes;
  /// The remarks and warnings of the compilation.
  std::vector<std::string> messages;

private:
  std::string
  print(double compileSeconds,
        llvm::function_ref<void(const Report &, llvm::raw_ostream &)> write);

  std::shared_ptr<SharedSession> session;
  std::unique_ptr<Model> model;
};

/// A parsed module, which can be compiled any number of times.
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
  /// their result as bytecode, and the target that it has as JSON.
  std::pair<std::string, std::string>
  prepare(const std::optional<Target> &target, const PipelineOptions &options);

  std::unique_ptr<Executable> compile(const std::optional<Target> &target,
                                      const PipelineOptions &options,
                                      bool computesValues);

private:
  std::string encode(mlir::ModuleOp source);
  mlir::OwningOpRef<mlir::ModuleOp>
  prepareCopy(const std::optional<Target> &target,
              const PipelineOptions &options, bool computesValues);

  std::shared_ptr<SharedSession> session;
  mlir::OwningOpRef<mlir::ModuleOp> module;
};

} // namespace npu::python

#endif // NPU_PYTHON_BINDINGS_PROGRAM_H
