//===- Obstacles.h - What may fuse into a kernel op -------------*- C++ -*-===//

#ifndef TK_LIB_TRANSFORMS_FUSION_OBSTACLES_H
#define TK_LIB_TRANSFORMS_FUSION_OBSTACLES_H

#include "Neighbours.h"

namespace mlir::tk {

/// Why an op does not fuse; nothing if it does.
using Obstacle = std::optional<StringRef>;

constexpr StringLiteral kInAnotherBlock = "it is in another block";
constexpr StringLiteral kReadsDestination =
    "a destination would be read too late to be updated in place";
constexpr StringLiteral kReshaped =
    "a reshape between them merges or splits dimensions";

/// `body` indexes the input by `map`.
Obstacle findProducerObstacle(const Neighbour &producer, const Receiver &body,
                              AffineMap map);
Obstacle findConsumerObstacle(const Neighbour &consumer,
                              KernelOpInterface kernel);

} // namespace mlir::tk

#endif // TK_LIB_TRANSFORMS_FUSION_OBSTACLES_H
