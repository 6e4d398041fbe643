//===- SharedRuntime.cpp - Runs offloaded functions as they are -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// With this library, a program whose functions were offloaded needs no code of
// its own to run, under mlir-runner or linked. It stands in for an application,
// and so may keep state, print and exit.

#include "npu/Runtime/Offload.h"
#include "npu/Simulator/Simulator.h"

#include <cstdio>
#include <cstdlib>
#include <map>

using namespace npu;

namespace {
struct Device : npu_lease {
  explicit Device(const npu_table &table)
      : simulator(Target{table.target, /*name=*/""}),
        memory(npu_get_buffer_bytes(&table, NPU_BUFFER_SCRATCH)) {
    driver = simulator.getDriver();
    scratch = memory.data();
  }

  Simulator simulator;
  std::vector<std::byte> memory;
};
} // namespace

/// By fingerprint: a simulator that keeps to one program checks it only once.
static thread_local std::map<uint64_t, Device> devices;
static thread_local int64_t totalCycles = 0;

[[noreturn]] static void fail(const std::string &message) {
  std::fprintf(stderr, "error: %s\n", message.c_str());
  std::exit(EXIT_FAILURE);
}

const npu_lease *npu_acquire(const npu_table *table) {
  if (table->abi_version != NPU_ABI_VERSION)
    fail(npu_status_message(NPU_ERROR_VERSION));
  return &devices.try_emplace(table->fingerprint, *table).first->second;
}

void npu_release(const npu_lease *lease, npu_status status) {
  const Simulator &simulator = static_cast<const Device *>(lease)->simulator;
  if (status == NPU_ERROR_ASSERTION)
    fail(simulator.getFault().getText());
  if (status == NPU_ERROR_FAULT)
    fail(npu_status_message(status) + (": " + simulator.getFault().message));
  if (status != NPU_OK)
    fail(npu_status_message(status));
  totalCycles += simulator.getTimeline().count().endCycle;
}

/// Returns the cycles of all the runs that this thread has made.
extern "C" int64_t npu_get_total_cycles() { // NOLINT(*-identifier-naming)
  return totalCycles;
}
