"""Halo levels whose check or repair could take time that grows faster than they do, as JMS 8200 files."""

import math
import random
from collections.abc import Callable, Iterable, Sequence

Point = tuple[float, float, float]
Face = tuple[int, int, int]

HEAD = "8200\n1\n1\nframe\n-1\n-1\n0\t0\t0\t1\n0\t0\t0\n1\nfloor\n<none>\n0\n1\nunnamed\n"


def jms(points: Sequence[Point], faces: Iterable[Face]) -> str:
    vertices = [f"0\n{x:f}\t{y:f}\t{z:f}\n0\t0\t1\n-1\n0\n0\n0\n0\n" for x, y, z in points]
    triangles = [f"0\n0\n{a}\t{b}\t{c}\n" for a, b, c in faces]
    return f"{HEAD}{len(vertices)}\n{''.join(vertices)}{len(triangles)}\n{''.join(triangles)}"


def cone_faces(rim: Sequence[int], tip: int) -> list[Face]:
    return [(tip, rim[at], rim[at - 1]) for at in range(len(rim))]


def double_cone(triangles: int) -> str:
    """A sealed room whose slivers all meet at its two tips."""
    count = triangles // 2
    angles = (math.tau * at / count for at in range(count))
    points: list[Point] = [(5000 * math.cos(angle), 5000 * math.sin(angle), 0) for angle in angles]
    faces = cone_faces(range(count), count) + cone_faces(range(count)[::-1], count + 1)
    return jms([*points, (0, 0, 3000), (0, 0, -3000)], faces)


def bumpy_floor(triangles: int, holes: int = 0) -> str:
    """A floor of 50-unit cells with heights up to 0.05, under a pointed roof. It lacks `holes` triangles."""
    side = round((triangles / 2) ** 0.5)
    row = side + 1
    points: list[Point] = [(50 * x, 50 * y, random.uniform(0, 0.05)) for y in range(row) for x in range(row)]
    firsts = (y * row + x for y in range(side) for x in range(side))
    floor = [(a, b, c) for a in firsts for b, c in ((a + 1, a + row + 1), (a + row + 1, a + row))]
    last = row * row - 1
    rim = [*range(side), *range(side, last, row), *range(last, last - side, -1), *range(last - side, 0, -row)]
    roof = cone_faces(rim, len(points))
    missing = set(random.sample(floor, holes))
    return jms([*points, (25 * side, 25 * side, 25 * side)], [face for face in floor if face not in missing] + roof)


def holed_floor(triangles: int) -> str:
    """The bumpy floor, without one triangle in 200."""
    return bumpy_floor(triangles, triangles // 200)


# Each level, with its number of triangles at full scale.
GROWING: list[tuple[Callable[[int], str], int]] = [
    (double_cone, 40_000),
    (bumpy_floor, 400_000),
    (holed_floor, 200_000),
]
