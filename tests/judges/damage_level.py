"""Plants faults far from each other in a Halo 1 level that compiles, and prints one JSON line for each."""

import argparse
import itertools
import json
import math
import random
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

Point = tuple[float, ...]
KINDS = ["symbol-given", "symbol-stripped", "deleted", "flipped", "doubled", "vertex-split", "crack"]
SYMBOLS = "%#!*@$^-&.?=;)><|~({}["
APART = 300.0  # The least distance between the bounding spheres of two faults.
THINNEST = 10.0  # A thinner face is left alone, since a moved corner could turn it over.


def symbols(name: str) -> set[str]:
    return set(name[: len(name) - len(name.lstrip(SYMBOLS))] + name[len(name.rstrip(SYMBOLS)) :])


class Level:
    """A JMS of version 8200. A vertex is its 12 fields, and a face is a region, a material and three vertices."""

    def __init__(self, path: Path) -> None:
        fields = iter(filter(None, map(str.strip, re.split(r"[\t\r\n]", path.read_text("latin-1")))))
        if next(fields, None) != "8200":
            raise SystemExit(f"{path} is not a JMS of version 8200")
        self.checksum = next(fields)
        tables = [[[next(fields) for _ in range(n)] for _ in range(int(next(fields)))] for n in (10, 2, 11, 1, 12, 5)]
        self.nodes, self.materials, self.markers, self.regions, self.vertices, faces = tables
        self.faces = {number: [int(field) for field in face] for number, face in enumerate(faces)}
        self.at_edge: dict[frozenset[Point], list[int]] = defaultdict(list)
        for face in self.faces:
            for edge in self.edges(face):
                self.at_edge[edge].append(face)

    def write(self, path: Path) -> None:
        lines = ["8200", self.checksum]
        for table in self.nodes, self.materials, self.markers, self.regions, self.vertices, self.faces.values():
            lines += [str(len(table)), *("\n".join(map(str, row)) for row in table)]
        path.write_text("\n".join(lines) + "\n", "latin-1")

    def name(self, face: int) -> str:
        return self.materials[self.faces[face][1]][0] if self.faces[face][1] >= 0 else "+unused"

    def rename(self, face: int, name: str) -> None:
        if name not in (material[0] for material in self.materials):
            self.materials.append([name, "<none>"])
        self.faces[face][1] = [material[0] for material in self.materials].index(name)

    def corners(self, face: int) -> list[Point]:
        return [tuple(map(float, self.vertices[vertex][1:4])) for vertex in self.faces[face][2:]]

    def edges(self, face: int) -> list[frozenset[Point]]:
        return [frozenset(ends) for ends in itertools.combinations(self.corners(face), 2)]

    def is_plain(self, face: int) -> bool:
        a, b, c = itertools.starmap(math.dist, itertools.combinations(self.corners(face), 2))
        area = math.sqrt(max(0.0, (a + b + c) * (b + c - a) * (a + c - b) * (a + b - c))) / 4
        return 2 * area > THINNEST * max(a, b, c) and not symbols(self.name(face)) and self.name(face)[0] != "+"

    def is_sheet(self, face: int) -> bool:
        return symbols(self.name(face)) - {"-"} in ({"%"}, {"#"}, {"%", "#"}) and self.name(face)[0] != "+"

    def patch(self, seed: int, most: int, belongs: Callable[[int], bool]) -> list[int]:
        found = [seed]
        for other in (other for face in found for edge in self.edges(face) for other in self.at_edge[edge]):
            if len(found) < most and other not in found and belongs(other):
                found.append(other)
        return found

    def new_vertex(self, a: int, b: int, share: float, shift: Point = (0.0, 0.0, 0.0)) -> int:
        """Adds a vertex this share of the way from a to b, moved by `shift`."""
        row = list(self.vertices[a])
        for field, extra in zip((1, 2, 3, 9, 10), (*shift, 0.0, 0.0), strict=True):
            row[field] = f"{float(row[field]) * (1 - share) + float(self.vertices[b][field]) * share + extra:.6f}"
        self.vertices.append(row)
        return len(self.vertices) - 1


def choose(level: Level, kind: str, seed: int, rng: random.Random) -> list[int]:
    """The faces around `seed` that this kind of fault would change, or none if it does not fit there."""
    if kind == "symbol-stripped":
        sheet = level.patch(seed, 100, lambda face: level.name(face) == level.name(seed))
        # A closed shape is sound without its symbol, so the sheet must have a rim.
        has_rim = any(sum(f in sheet for f in level.at_edge[edge]) == 1 for face in sheet for edge in level.edges(face))
        return sheet if has_rim and len(sheet) < 100 else []
    most = {"symbol-given": 12, "deleted": 3, "flipped": rng.choice([1, 8])}.get(kind, 1)
    return level.patch(seed, rng.randint(1, most), level.is_plain)


def plant(level: Level, kind: str, face: int, rng: random.Random) -> None:
    region, material, *corners = level.faces[face]
    turn = rng.randrange(3)
    a, b, c = corners[turn:] + corners[:turn]
    if kind == "symbol-given":
        level.rename(face, level.name(face) + "#")
    elif kind == "symbol-stripped":
        level.rename(face, level.name(face).strip(SYMBOLS))
    elif kind == "deleted":
        del level.faces[face]
    elif kind == "flipped":
        level.faces[face][2:] = c, b, a
    elif kind == "doubled":
        level.faces[max(level.faces) + 1] = [region, material, *rng.choice([(a, b, c), (c, b, a)])]
    elif kind == "vertex-split":
        way = [rng.gauss(0, 1) for _ in range(3)]
        scale = rng.uniform(0.4, 2.0) / math.hypot(*way)  # Less than 0.4 could still be welded.
        level.faces[face][2:] = level.new_vertex(a, a, 0.0, tuple(part * scale for part in way)), b, c
    else:
        middle = level.new_vertex(a, b, rng.uniform(0.25, 0.75))
        level.faces[face][2:] = a, middle, c
        level.faces[max(level.faces) + 1] = [region, material, middle, b, c]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("good", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=10)
    args = parser.parse_args()
    level, rng = Level(args.good), random.Random(args.seed)
    plain, sheets = (list(filter(fits, level.faces)) for fits in (level.is_plain, level.is_sheet))
    faults: list[tuple[str, list[int], Point, float]] = []
    for kind in itertools.islice(itertools.cycle(rng.sample(KINDS, len(KINDS))), args.count * len(KINDS)):
        seeds = sheets if kind == "symbol-stripped" else plain
        for seed in rng.sample(seeds, min(len(seeds), 300)) if len(faults) < args.count else []:
            if faces := choose(level, kind, seed, rng):
                points = [point for face in faces for point in level.corners(face)]
                centre = tuple((min(axis) + max(axis)) / 2 for axis in zip(*points, strict=True))
                radius = max(math.dist(centre, point) for point in points)
                if all(math.dist(centre, other) > radius + reach + APART for _, _, other, reach in faults):
                    faults.append((kind, faces, centre, radius))
                    break
    if len(faults) < args.count:
        raise SystemExit(f"{args.good} has room for only {len(faults)} faults with this seed")
    for kind, faces, centre, radius in faults:
        for face in faces:
            plant(level, kind, face, rng)
        print(json.dumps({"kind": kind, "centre": [round(x, 2) for x in centre], "radius": round(radius, 2)}))
    level.write(args.out)


if __name__ == "__main__":
    main()
