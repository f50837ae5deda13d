"""Compares the scene's vertices with a file's: finds the scale of the export, and why a problem is on no mesh."""

import math
from collections.abc import Iterable, Sequence

import bpy
import numpy as np
from mathutils import Matrix

from .matching import WELD, Point, coordinates_of, in_file, level_objects, meshes_in, points_in, positions_in
from .problems import Problems, Records

# How many problems, and how many corners of each, the scale is judged by.
PROBLEMS_TRIED = 12
CORNERS_TRIED = 4

# How many of those corners suggest scales. The first may have been moved since the export.
CORNERS_THAT_SUGGEST = 3


class Cloud:
    """Positions, sorted so that one can be looked up."""

    def __init__(self, positions: Iterable[Records]) -> None:
        joined = np.concatenate([np.empty((0, 3)), *positions])
        self.positions = joined[np.argsort(joined[:, 0])]
        self.xs = np.ascontiguousarray(self.positions[:, 0])

    def has(self, point: Point, factor: float = 1) -> bool:
        """Whether a position is at the point, if all are divided by the factor."""
        place = np.multiply(point, factor)
        reach = WELD * factor
        start, end = np.searchsorted(self.xs, [place[0] - reach, place[0] + reach])
        return bool((np.abs(self.positions[start:end] - place) <= reach).all(axis=1).any())

    def factors_towards(self, point: Point) -> list[float]:
        """An export scale moves each vertex along its line from the origin, so the vertices on that line suggest it."""
        direction = np.array(point)
        factors = self.positions @ direction / (direction @ direction)
        is_on_line = np.abs(self.positions - np.outer(factors, direction)).max(axis=1) <= WELD * factors
        return np.unique(factors[is_on_line & (factors > 0)]).tolist()

    def factor_that_fits(self, points: Sequence[Point]) -> float | None:
        """The factor, other than 1, at which most of the points are among the positions."""
        # The origin fits at any scale.
        points = sorted({tuple(point) for point in points if math.hypot(*point) > 1}, key=lambda p: -math.hypot(*p))

        def count_at(factor: float) -> int:
            return sum(self.has(point, factor) for point in points)

        if len(points) < 2 or 2 * count_at(1) > len(points):
            return None
        factors = [factor for point in points[:CORNERS_THAT_SUGGEST] for factor in self.factors_towards(point)]
        best = max(factors, key=count_at, default=1)
        return best if 2 * count_at(best) > len(points) else None


def cloud_of(objects: Iterable[bpy.types.Object], file_to_world: Matrix) -> Cloud:
    return Cloud(positions_in(each, file_to_world) for each in objects)


def scale_correction(scene: bpy.types.Scene, problems: Problems, file_to_world: Matrix) -> float:
    """What Scale must be multiplied by to put the problems on the level's mesh. It is 1 if there is no telling."""
    tried = range(min(len(problems.names), PROBLEMS_TRIED))
    points = [point for index in tried for point in points_in(problems.at_fault(index))[:CORNERS_TRIED]]
    if not points:
        return 1
    return cloud_of(level_objects(scene), file_to_world).factor_that_fits(points) or 1


def why_missing(context: bpy.types.Context, points: Sequence[Point], file_to_world: Matrix) -> str | None:
    """Why some of these exported points are on no vertex of the level, unless that is due to an edit."""
    objects = level_objects(context.scene)
    if not objects:
        return "This scene has no mesh. Open the .blend that the level was exported from"
    level = cloud_of(objects, file_to_world)
    missing = [point for point in points if not level.has(point)]
    if not missing:
        return None
    graph = context.evaluated_depsgraph_get()
    for each in objects:
        if each.modifiers and any(map(evaluated_cloud(each, graph, file_to_world).has, missing)):
            return f'The problem is in what the modifiers of "{each.name}" make. Apply them, or fix the original'
    if factor := level.factor_that_fits(points):
        scale = factor * file_to_world.median_scale
        return f"No mesh is at the problem, but one would be at Scale {scale:.4g}. Set that in Options"
    for each in meshes_in(context.scene):
        if each not in objects and all(map(cloud_of([each], file_to_world).has, missing)):
            return f'Only "{each.name}" is at the problem, and it is not parented to the frame, so it is not exported'
    return None


def evaluated_cloud(each: bpy.types.Object, graph: bpy.types.Depsgraph, file_to_world: Matrix) -> Cloud:
    evaluated = each.evaluated_get(graph)
    coordinates = coordinates_of(evaluated.to_mesh())
    evaluated.to_mesh_clear()
    return Cloud([in_file(coordinates, each, file_to_world)])
