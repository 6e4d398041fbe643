//===- CAPI.cpp - The software NPU, for C ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/CAPI.h"

#include "npu/Simulator/Simulator.h"

using namespace npu;

struct npu_simulator : Simulator {
  using Simulator::Simulator;

  /// What `npu_simulator_get_fault` last returned.
  mutable std::string faultText;
};

int npu_get_builtin_target(const char *name, npu_target *target) {
  std::optional<Target> builtin = Target::getBuiltin(name);
  if (builtin)
    *target = *builtin;
  return builtin.has_value();
}

npu_simulator *npu_simulator_create(const npu_target *target) {
  Target machine{*target, /*name=*/""};
  return machine.findProblem() ? nullptr : new npu_simulator(machine);
}

void npu_simulator_destroy(npu_simulator *simulator) { delete simulator; }

const npu_driver *npu_simulator_get_driver(const npu_simulator *simulator) {
  return simulator->getDriver();
}

npu_totals npu_simulator_get_totals(const npu_simulator *simulator) {
  Counters counters = simulator->getTimeline().count();
  return {counters.endCycle,       counters.macs,        counters.dramReadBytes,
          counters.dramWriteBytes, counters.descriptors, counters.chains,
          counters.hostCycles};
}

const char *npu_simulator_get_fault(const npu_simulator *simulator) {
  if (std::string text = simulator->getFault().getText();
      text != simulator->faultText)
    simulator->faultText = std::move(text);
  return simulator->faultText.c_str();
}
