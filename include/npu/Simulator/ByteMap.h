//===- ByteMap.h - A value for each byte of a memory ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_SIMULATOR_BYTEMAP_H
#define NPU_SIMULATOR_BYTEMAP_H

#include <algorithm>
#include <cstdint>
#include <vector>

namespace npu {

/// Has a `T` for each address from 0 up, which is `T()` at first. It stores one
/// for each stretch of bytes that have been treated alike.
///
/// Strided tiles make millions of short stretches. A sorted array for each page
/// finds one several times faster than a tree does.
template <typename T>
class ByteMap {
public:
  /// Calls `visit(begin, end, value)` in order for the stretches that make up
  /// the bytes from `begin` up to `end`. It may change the value of each.
  template <typename Visitor>
  void update(int64_t begin, int64_t end, Visitor &&visit) {
    forEachPage(begin, end, [&](Page &page, size_t first, size_t last) {
      for (size_t i = first; i < last; ++i)
        visit(page[i].begin, page[i + 1].begin, page[i].value);
    });
  }

  /// Shows the stretches to `visit` likewise, and then gives all one value.
  template <typename Visitor>
  void replace(int64_t begin, int64_t end, const T &value, Visitor &&visit) {
    forEachPage(begin, end, [&](Page &page, size_t first, size_t last) {
      for (size_t i = first; i < last; ++i)
        visit(page[i].begin, page[i + 1].begin, page[i].value);
      page[first].value = value;
      page.erase(page.begin() + first + 1, page.begin() + last);
    });
  }

private:
  static constexpr int64_t kPageBytes = 4096;

  struct Stretch {
    int64_t begin;
    T value;
  };
  /// The last entry only marks the end of the page.
  using Page = std::vector<Stretch>;

  /// Makes a stretch start at `address`, and returns its index, which is no
  /// less than `from`.
  static size_t splitAt(Page &page, int64_t address, size_t from) {
    auto next = page.begin() + from;
    if (next->begin < address)
      next = std::partition_point(next, page.end(), [&](const Stretch &other) {
        return other.begin < address;
      });
    if (next->begin != address)
      next = page.insert(next, {address, std::prev(next)->value});
    return next - page.begin();
  }

  /// Calls `visit(page, first, last)` with the indices of the stretches.
  template <typename Visitor>
  void forEachPage(int64_t begin, int64_t end, Visitor &&visit) {
    pages.resize(std::max<size_t>(pages.size(), end / kPageBytes + 1));
    while (begin < end) {
      int64_t start = begin / kPageBytes * kPageBytes;
      int64_t stop = std::min(end, start + kPageBytes);
      Page &page = pages[begin / kPageBytes];
      if (page.empty())
        page = {{start, T()}, {start + kPageBytes, T()}};
      size_t first = splitAt(page, begin, 0);
      size_t last = splitAt(page, stop, first + 1);
      visit(page, first, last);
      begin = stop;
    }
  }

  std::vector<Page> pages;
};

} // namespace npu

#endif // NPU_SIMULATOR_BYTEMAP_H
