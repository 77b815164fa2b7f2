// A large copy on several threads: one core alone is far slower than the bus.
#pragma once

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace scoria {

class CopyPool {
 public:
  explicit CopyPool(unsigned threads) : helperCount_(threads - 1) {}
  ~CopyPool();
  CopyPool(const CopyPool&) = delete;
  CopyPool& operator=(const CopyPool&) = delete;

  // Returns when every byte is copied. One thread calls at a time.
  void copy(std::byte* target, const std::byte* source, size_t size);

 private:
  void help();
  void copyPieces();

  unsigned helperCount_;
  std::vector<std::thread> helpers_;
  std::byte* target_ = nullptr;
  const std::byte* source_ = nullptr;
  size_t size_ = 0;
  std::atomic<int> unclaimed_ = 0;
  std::atomic<int> unfinished_ = 0;
  std::atomic<int> round_ = 0;
  std::atomic<bool> stopping_ = false;
};

}  // namespace scoria
