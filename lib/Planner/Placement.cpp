//===- Placement.cpp - Addresses for the tensors that stay in SRAM --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Placement.h"

#include <algorithm>

using namespace npu;

size_t Placement::add(int64_t sizeBytes, size_t group) {
  inUse[group].push_back(buffers.size());
  buffers.push_back({sizeBytes, group, group});
  return buffers.size() - 1;
}

void Placement::extend(size_t buffer, size_t group) {
  while (buffers[buffer].last < group)
    inUse[++buffers[buffer].last].push_back(buffer);
}

int64_t Placement::getGapBytes(size_t group) const {
  std::vector<std::pair<int64_t, int64_t>> taken = {
      {capacityBytes, capacityBytes}};
  for (size_t index : inUse[group])
    if (const Buffer &buffer = buffers[index]; buffer.address >= 0)
      taken.emplace_back(buffer.address, buffer.address + buffer.sizeBytes);
  std::ranges::sort(taken);
  int64_t largest = 0, free = 0;
  for (auto [begin, end] : taken) {
    if (begin < free)
      return -1;
    largest = std::max(largest, begin - free);
    free = end;
  }
  return largest;
}

std::vector<std::pair<int64_t, int64_t>> Placement::getPlaces(Buffer &buffer) {
  buffer.address = -1;
  std::vector<int64_t> addresses = {0, capacityBytes - buffer.sizeBytes};
  for (size_t index : inUse[buffer.first])
    if (const Buffer &other = buffers[index]; other.address >= 0)
      for (int64_t address :
           {other.address + other.sizeBytes, other.address - buffer.sizeBytes})
        if (address > 0 && address + buffer.sizeBytes < capacityBytes)
          addresses.push_back(address);

  std::vector<std::pair<int64_t, int64_t>> places;
  for (int64_t address : addresses) {
    buffer.address = address;
    auto overlaps = [&](size_t index) {
      const Buffer &other = buffers[index];
      return &other != &buffer && other.address >= 0 &&
             other.address < address + buffer.sizeBytes &&
             address < other.address + other.sizeBytes;
    };
    // All that is placed starts no later, so a place that is free now stays so.
    if (std::ranges::any_of(inUse[buffer.first], overlaps)) {
      places.emplace_back(-2 * capacityBytes, address);
      continue;
    }
    int64_t spareBytes = capacityBytes;
    for (size_t group = buffer.first; group <= buffer.last; ++group)
      spareBytes =
          std::min(spareBytes, getGapBytes(group) - neededBytes[group]);
    places.emplace_back(spareBytes, address);
  }
  buffer.address = -1;
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

void Placement::solve() {
  // A buffer that has no good place sends the search back over the last few. If
  // that does not help either, all up to it are settled as they are best alone.
  constexpr size_t kMaxBack = 6;
  std::vector<std::vector<std::pair<int64_t, int64_t>>> untried(buffers.size());
  size_t settled = 0, furthest = 0;
  for (size_t index = 0; index < buffers.size();) {
    furthest = std::max(furthest, index);
    untried[index] = getPlaces(buffers[index]);
    size_t oldest = std::max(settled, furthest - std::min(furthest, kMaxBack));
    auto isStuck = [&] {
      return untried[index].empty() || untried[index].back().first < 0;
    };
    while (isStuck() && index > oldest)
      buffers[--index].address = -1;
    if (isStuck()) {
      for (; index <= furthest; ++index)
        buffers[index].address = getPlaces(buffers[index]).back().second;
      settled = index;
      continue;
    }
    buffers[index].address = untried[index].back().second;
    untried[index++].pop_back();
  }
}
