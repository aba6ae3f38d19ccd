//===- PrimitiveCache.h - The primitives last used --------------*- C++ -*-===//

#ifndef TK_RUNTIME_ONEDNN_PRIMITIVECACHE_H
#define TK_RUNTIME_ONEDNN_PRIMITIVECACHE_H

#include <algorithm>
#include <array>
#include <dnnl.hpp>
#include <map>
#include <memory>
#include <mutex>

namespace tk::onednn {

/// Any number of threads may run one at once: each brings its own scratchpad.
struct Primitive {
  explicit Primitive(const dnnl::primitive_desc_base &description)
      : code(description.get()), source(description.src_desc(0)),
        weights(description.weights_desc(0)),
        destination(description.dst_desc(0)),
        scratchpad(description.scratchpad_desc()) {}

  dnnl::primitive code;
  dnnl::memory::desc source, weights, destination, scratchpad;
};

class PrimitiveCache {
public:
  /// The kind of primitive, then its sizes and strides.
  using Key = std::array<int64_t, 9>;

  /// Calls `describe` if the primitive must be made. The result stays usable
  /// after it has been evicted.
  template <typename Describe>
  std::shared_ptr<const Primitive> get(const Key &key, Describe describe) {
    std::lock_guard guard(lock);
    auto entry = entries.find(key);
    if (entry == entries.end()) {
      auto primitive = std::make_shared<const Primitive>(describe());
      if (entries.size() == kCapacity)
        evictOldest();
      entry = entries.emplace(key, Entry{primitive, 0}).first;
    }
    entry->second.lastUse = ++clock;
    return entry->second.primitive;
  }

private:
  static constexpr size_t kCapacity = 256;

  struct Entry {
    std::shared_ptr<const Primitive> primitive;
    uint64_t lastUse;
  };

  void evictOldest() {
    entries.erase(
        std::min_element(entries.begin(), entries.end(), [](auto &a, auto &b) {
          return a.second.lastUse < b.second.lastUse;
        }));
  }

  std::mutex lock;
  std::map<Key, Entry> entries;
  uint64_t clock = 0;
};

} // namespace tk::onednn

#endif // TK_RUNTIME_ONEDNN_PRIMITIVECACHE_H
