//===- Prepared.h - What the schedules of prepared_matmul share -*- C++ -*-===//

#ifndef TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_PREPARED_H
#define TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_PREPARED_H

#include "Kernel/CPU/FirstFailure.h"
#include "Kernel/PreparedView.h"

namespace mlir::tk {

/// Walks the tiles of a layout. Each is checked as it comes into the cache. A
/// damaged one is left out, and fails the call afterwards.
class Tiles {
public:
  struct Bands {
    Val begin, end;
  };

  explicit Tiles(const PreparedView &view);

  const layout::Words &getWords() const { return words; }
  const layout::Geometry<Val> &getGeometry() const {
    return words.getGeometry();
  }
  /// The cost of all tiles, in entries.
  Val getCost() const;
  Bands getShare(Val share, Val numShares) const;
  /// Calls `body` for the tile of `block` in each of `bands`. Its columns are
  /// yet to be checked.
  void forEach(Bands bands, Val block,
               function_ref<void(const layout::Tile &)> body) const;
  void noteDamage(const layout::Tile &tile) const {
    damaged.record(tile.firstRow);
  }
  /// After the join.
  void report() const;

private:
  layout::Words words;
  FirstFailure damaged;
};

/// Each writes the product, whose `dense` has one column or contiguous rows.
void multiplyTilesByVector(const Machine &machine, const PreparedView &view,
                           const Tiles &tiles);
void multiplyTilesByMatrix(const Machine &machine, const PreparedView &view,
                           const Tiles &tiles);

} // namespace mlir::tk

#endif // TK_LIB_CONVERSION_TKTOVECTOR_SPARSE_PREPARED_H
