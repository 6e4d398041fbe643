//===- Interrupts.cpp - What ends work early ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interrupts.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"

#include <nanobind/nanobind.h>

#include <cstdio>
#include <future>
#include <thread>

namespace nb = nanobind;

static bool isMainThread() {
  nb::object main = nb::module_::import_("threading").attr("main_thread")();
  return nb::cast<unsigned long>(main.attr("ident")) ==
         PyThread_get_thread_ident();
}

void npu::python::runInterruptibly(
    llvm::function_ref<void(const std::stop_token &)> work) {
  // Python runs its handlers on the main thread only, and so that thread waits
  // while another does the work.
  bool runsHandlers = isMainThread();
  nb::gil_scoped_release release;
  if (!runsHandlers)
    return work({});

  std::packaged_task<void(const std::stop_token &)> task(work);
  std::future<void> outcome = task.get_future();
  // Its destructor asks it to stop, and waits for it.
  std::jthread worker;
  try {
    worker = std::jthread(std::move(task));
  } catch (const std::system_error &) {
    // There is no room for its stack.
    throw std::bad_alloc();
  }
  constexpr std::chrono::milliseconds kInterval(20);
  while (outcome.wait_for(kInterval) != std::future_status::ready) {
    nb::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals())
      throw nb::python_error();
  }
  outcome.get();
}

void npu::python::throwWithoutMemory() {
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { throw std::bad_alloc(); });
}

void npu::python::exitWithoutMemory(int status, bool prints) {
  struct Exit {
    int status;
    bool prints;
  };
  static Exit settings;
  settings = {status, prints};
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) {
    if (settings.prints)
      std::fprintf(stderr, "error: %s\n", kOutOfMemory);
    llvm::sys::RunInterruptHandlers();
    std::_Exit(settings.status);
  });
  llvm::install_out_of_memory_new_handler();
}
