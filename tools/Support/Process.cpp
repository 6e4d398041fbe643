//===- Process.cpp - How a tool starts and fails --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Process.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/WithColor.h"

#include <csignal>
#include <cstdio>

using namespace llvm;

/// This may not allocate, and so runs no destructors.
static void exitWithoutMemory(void *, const char *, bool) {
  std::fputs("error: out of memory; use a smaller model or input, or give the "
             "process more\n",
             stderr);
  sys::RunInterruptHandlers();
  std::_Exit(EXIT_FAILURE);
}

npu::InitTool::InitTool(int &argc, char **&argv) : init(argc, argv) {
  install_bad_alloc_error_handler(exitWithoutMemory);
  // The write then fails, as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

LogicalResult npu::fail(const Twine &message) {
  WithColor::error() << message << '\n';
  return failure();
}

LogicalResult npu::flushStandardOutput() {
  outs().flush();
  std::error_code error = outs().error();
  outs().clear_error();
  return error ? fail("cannot write to standard output: " + error.message())
               : success();
}
