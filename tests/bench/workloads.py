"""The benchmark's inputs. Each takes a scale, by which its size grows in line, and gives the text in pieces."""

import math
import random
from collections.abc import Callable, Iterator

Workload = Callable[[float], Iterator[str]]

V1, V2 = "#VRML V1.0 ascii\n\n", "#VRML V2.0 utf8\n\n"
RED, GREEN, CYAN = "1.000000 0.000000 0.000000", "0.000000 1.000000 0.000000", "0.000000 1.000000 1.000000"


def red_line(a: str, b: str) -> str:
    return (
        f"Separator\n{{\n\tCoordinate3 {{ point[{a}, {b}] }}\n\tMaterialBinding {{ value PER_VERTEX }}\n"
        f"\tMaterial {{ diffuseColor[{RED}, {RED}] transparency[0.000000, 0.000000] }}\n"
        "\tIndexedLineSet { coordIndex[0,1,-1] }\n}\n"
    )


def halo(scale: float) -> Iterator[str]:
    """A badly broken level, in the three block forms that Halo 1's Tool writes."""
    yield V1
    for _ in range(int(12500 * scale)):
        centre = [random.uniform(-40000, 40000) for _ in range(3)]
        p = [" ".join(f"{c + random.uniform(-200, 200):f}" for c in centre) for _ in range(6)]
        yield from map(red_line, p, p[1:] + p[:1])
        yield (
            f"Separator\n{{\n\tCoordinate3 {{ point[{', '.join(p[:3])}] }}\n\tMaterialBinding {{ value PER_FACE }}\n"
            f"\tMaterial {{ diffuseColor[{CYAN}] transparency[0.000000] }}\n"
            "\tIndexedFaceSet { coordIndex[0,1,2,-1] }\n}\n"
        )
        points = "".join(f"\t\t\t{point},\n" for point in p)
        yield (
            f"Separator\n{{\n\tCoordinate3\n\t{{\n\t\tpoint\n\t\t[\n{points}\t\t]\n\t}}\n"
            "\tMaterialBinding\n\t{\n\t\tvalue PER_FACE\n\t}\n"
            f"\tMaterial\n\t{{\n\t\tdiffuseColor\n\t\t[\n\t\t\t{GREEN}, \n\t\t\t{RED}, \n\t\t]\n"
            "\t\ttransparency[0.000000]\n\t}\n"
            "\tIndexedFaceSet\n\t{\n\t\tcoordIndex\n\t\t[\n\t\t\t0,1,2,-1, \n\t\t\t3,4,5,-1, \n\t\t]\n\t}\n}\n"
        )


def terrain(side: int) -> Iterator[str]:
    wave = random.uniform(0.04, 0.08)
    for i in range(side):
        for j in range(side):
            height = 3 * math.sin(i * wave) * math.cos(j * wave) + random.uniform(0, 0.02)
            yield f"{i * 0.1:f} {height:f} {j * 0.1:f},\n"


def triangles(side: int) -> Iterator[str]:
    for a in (i * side + j for i in range(side - 1) for j in range(side - 1)):
        yield f"{a}, {a + 1}, {a + side}, -1,\n"
        yield f"{a + 1}, {a + side + 1}, {a + side}, -1,\n"


def randoms(count: int, width: int) -> Iterator[str]:
    return (" ".join(f"{random.random():.4f}" for _ in range(width)) + ",\n" for _ in range(count))


def scan_v1(scale: float) -> Iterator[str]:
    """One mesh of two million triangles, without normals."""
    side = int(1000 * scale**0.5)
    yield V1 + "Separator {\nMaterial { diffuseColor 0.8 0.2 0.2 }\nCoordinate3 { point [\n"
    yield from terrain(side)
    yield "] }\nIndexedFaceSet { coordIndex [\n"
    yield from triangles(side)
    yield "] }\n}\n"


def mesh_v2(side: int, appearance: str, *fields: Iterator[str] | str) -> Iterator[str]:
    yield V2 + f"Shape {{ appearance Appearance {{ material Material {{ diffuseColor 0.8 0.2 0.2 }} {appearance} }}\n"
    yield "geometry IndexedFaceSet { coord Coordinate { point [\n"
    yield from terrain(side)
    yield "] }\ncoordIndex [\n"
    yield from triangles(side)
    yield "]\n"
    yield from ("".join(field) for field in fields)
    yield " } }\n"


def scan_v2(scale: float) -> Iterator[str]:
    return mesh_v2(int(1000 * scale**0.5), "", "creaseAngle 0.5")


def vertex_colours(scale: float) -> Iterator[str]:
    """A scan as MeshLab writes it: a colour for each point, and no crease angle."""
    side = int(700 * scale**0.5)
    return mesh_v2(side, "", "color Color { color [\n", randoms(side * side, 3), "] }")


def textures(scale: float) -> Iterator[str]:
    side, pixels = int(500 * scale**0.5), int(1024 * scale**0.5)
    image = " ".join(f"0x{x * y % 251:02X}{x % 256:02X}{y % 256:02X}" for y in range(pixels) for x in range(pixels))
    texture = f"texture PixelTexture {{ image {pixels} {pixels} 3 {image} }}"
    return mesh_v2(side, texture, "texCoord TextureCoordinate { point [\n", randoms(side * side, 2), "] }")


def cad_faces(scale: float) -> Iterator[str]:
    """A CAD export: one shape for each face, all indexing one long point list."""
    side = int(224 * scale**0.5)
    yield V1 + "Separator {\nCoordinate3 { point [\n"
    yield from terrain(side)
    yield "] }\n"
    for face in triangles(side):
        material = f"Material {{ diffuseColor 0.{random.randint(1, 8)} 0.5 0.5 }}"
        yield f"Separator {{ {material} IndexedFaceSet {{ coordIndex [ {face}] }} }}\n"
    yield "}\n"


def placed(node: str) -> str:
    return f"Transform {{ translation {next(randoms(1, 3))} children {node} }}\n"


def cad_shapes(scale: float) -> Iterator[str]:
    """A CAD export in VRML 2.0: many small shapes, each with its own points and material."""
    yield V2
    for _ in range(int(50000 * scale)):
        material = f"Material {{ diffuseColor 0.{random.randint(1, 8)} 0.5 0.5 }}"
        faces = (
            f"coord Coordinate {{ point [ {''.join(randoms(4, 3))} ] }}\n    coordIndex [ 0, 1, 2, -1, 0, 2, 3, -1 ]"
        )
        appearance = f"appearance Appearance {{\n    material {material}\n  }}"
        yield placed(f"Shape {{\n  {appearance}\n  geometry IndexedFaceSet {{\n    {faces}\n  }}\n}}")


def assembly(scale: float) -> Iterator[str]:
    """Many named parts of a thousand triangles each."""
    yield V2
    for part in range(int(1000 * scale)):
        yield f"DEF part{part} " + placed("".join(mesh_v2(24, "", "creaseAngle 0.5")).removeprefix(V2))


def creased(scale: float) -> Iterator[str]:
    """A scan whose crease angle is so small that nearly every point is split."""
    return mesh_v2(int(700 * scale**0.5), "", "creaseAngle 0.1")


def concave(scale: float) -> Iterator[str]:
    """Stars of twenty corners."""
    count = int(30000 * scale)
    yield V2 + "Shape { geometry IndexedFaceSet { convex FALSE coord Coordinate { point [\n"
    for star in range(count):
        for corner in range(20):
            radius, angle = random.uniform(0.2, 0.4) + corner % 2 / 2, corner * math.pi / 10
            yield f"{star % 200 + radius * math.cos(angle):f} {star // 200 + radius * math.sin(angle):f} 0,\n"
    yield "] } coordIndex [\n"
    yield from (" ".join(map(str, range(20 * star, 20 * star + 20))) + " -1\n" for star in range(count))
    yield "] } }\n"


def text(scale: float) -> Iterator[str]:
    yield V2
    for _ in range(int(1000 * scale)):
        label = "".join(random.choices("abcdefghijklmnopqrstuvwxyz 0123456789", k=20))
        yield placed(f'Shape {{ geometry Text {{ string "{label}" }} }}')


def extrusions(scale: float) -> Iterator[str]:
    section = ", ".join(f"{math.cos(k * math.pi / 6):.3f} {-math.sin(k * math.pi / 6):.3f}" for k in [*range(12), 0])
    yield V2
    for _ in range(int(1000 * scale)):
        spine = ", ".join(f"{random.random():f} {3 * joint} {random.random():f}" for joint in range(40))
        yield placed(f"Shape {{ geometry Extrusion {{ creaseAngle 1 crossSection [ {section} ] spine [ {spine} ] }} }}")


def deep_use(scale: float) -> Iterator[str]:
    """Eight levels that each double the one before, placed many times."""
    yield V2 + "DEF n0 Shape { geometry Sphere { } }\n"
    yield from (f"DEF n{n + 1} Group {{ children [ USE n{n} {placed(f'USE n{n}')} ] }}\n" for n in range(8))
    yield from (placed("USE n8") for _ in range(int(100 * scale)))


def protos(scale: float) -> Iterator[str]:
    yield (
        V2 + "PROTO Atom [ field SFVec3f at 0 0 0 field SFColor hue 1 1 1 ] { Transform { translation IS at children\n"
    )
    yield "Shape { appearance Appearance { material Material { diffuseColor IS hue } } geometry Sphere { } } } }\n"
    yield from (
        f"Atom {{ at {at} hue {random.choice([RED, GREEN, CYAN])} }}\n" for at in randoms(int(20000 * scale), 3)
    )


def molecule(scale: float) -> Iterator[str]:
    """Equal spheres without USE, as PyMOL writes them."""
    yield V2
    for _ in range(int(50000 * scale)):
        material = f"Material {{ diffuseColor {random.choice([RED, GREEN, CYAN])} }}"
        yield placed(f"Shape {{ appearance Appearance {{ material {material} }} geometry Sphere {{ radius 1.5 }} }}")


def inventor(scale: float) -> Iterator[str]:
    """Triangle strips over a VertexProperty, as Open Inventor's own tools write them."""
    side = int(500 * scale**0.5)
    yield "#Inventor V2.1 ascii\n\nIndexedTriangleStripSet { vertexProperty VertexProperty { vertex [\n"
    yield from terrain(side)
    yield "] }\ncoordIndex [\n"
    for row in range(side - 1):
        yield from (f"{at}, {at + side}, " for at in range(row * side, (row + 1) * side))
        yield "-1,\n"
    yield "] }\n"


def skeletons(joints: int, keys: int) -> Iterator[str]:
    """Chains of ten joints, each turned by an interpolator of its own."""
    yield V2 + "PROTO Joint [ exposedField SFRotation rotation 0 0 1 0 exposedField MFNode children [ ] ] {\n"
    yield "Transform { translation 0 1 0 center 0 -0.5 0 rotation IS rotation children IS children } }\n"
    yield "DEF clock TimeSensor { cycleInterval 20 loop TRUE }\n"
    for first in range(0, joints, 10):
        yield from (f"DEF j{first + n} Joint {{ children [ Shape {{ geometry Box {{ }} }}\n" for n in range(10))
        yield "] }" * 10 + "\n"
    moments = " ".join(f"{key / (keys - 1):f}" for key in range(keys))
    for joint in range(joints):
        turns = "".join(f"0 0.6 0.8 {random.uniform(-0.2, 0.2):f},\n" for _ in range(keys))
        yield f"DEF i{joint} OrientationInterpolator {{ key [ {moments} ] keyValue [ {turns} ] }}\n"
        yield f"ROUTE clock.fraction_changed TO i{joint}.set_fraction\n"
        yield f"ROUTE i{joint}.value_changed TO j{joint}.set_rotation\n"


def animated_joints(scale: float) -> Iterator[str]:
    return skeletons(10 * int(500 * scale), 100)


def animated_keys(scale: float) -> Iterator[str]:
    return skeletons(100, int(5000 * scale))


def proto_fields(scale: float) -> Iterator[str]:
    """A prototype with as many fields as instances."""
    count = int(20000 * scale)
    yield V2 + "PROTO Wide [\n"
    yield from (f"field SFFloat f{n} 1\n" for n in range(count))
    yield "] { Shape { geometry Sphere { radius IS f0 } } }\n"
    yield from (f"Wide {{ f{n} 2 }}\n" for n in range(count))


def proto_mesh(scale: float) -> Iterator[str]:
    """A prototype whose mesh grows with the number of its instances, which differ only in place."""
    count = int(3000 * scale)
    yield V2 + "PROTO Tile [ field SFVec3f at 0 0 0 ] { Transform { translation IS at children\n"
    yield "".join(mesh_v2(int((5 * count) ** 0.5), "", "creaseAngle 0.5")).removeprefix(V2) + "} }\n"
    yield from (f"Tile {{ at {at} }}\n" for at in randoms(count, 3))


def tiny(_scale: float) -> Iterator[str]:
    yield V1 + "Cube { }\n"


LARGE: list[Workload] = [halo, scan_v1, scan_v2, cad_faces]
FEATURES: list[Workload] = [
    assembly,
    cad_shapes,
    creased,
    vertex_colours,
    textures,
    concave,
    text,
    extrusions,
    deep_use,
    protos,
    molecule,
    inventor,
    animated_joints,
    animated_keys,
    tiny,
]
# Coin makes no triangles of these as it reads them, so it is timed making them too.
GENERATED: list[Workload] = [text, extrusions, deep_use]
# These are only there to show that time and memory grow in line with the input.
GROWING: list[Workload] = [proto_fields, proto_mesh]


def flat_level(side: int) -> str:
    """A JMS 8200 file of a floor that has `side` by `side` squares of 100 units, each of two triangles."""
    head = "8200\n1\n1\nframe\n-1\n-1\n0\t0\t0\t1\n0\t0\t0\n1\nfloor\n<none>\n0\n1\nunnamed\n"
    points = [
        f"0\n{100 * x}\t{100 * y}\t0\n0\t0\t1\n-1\n0\n0\n0\n0\n" for y in range(side + 1) for x in range(side + 1)
    ]
    firsts = (y * (side + 1) + x for y in range(side) for x in range(side))
    faces = [f"0\n0\n{a}\t{b}\t{c}\n" for a in firsts for b, c in ((a + 1, a + side + 2), (a + side + 2, a + side + 1))]
    return f"{head}{len(points)}\n{''.join(points)}{len(faces)}\n{''.join(faces)}"


def long_lines(count: int) -> tuple[str, str]:
    """Errors that run right across a level, and that level, which has 20 triangles for each."""
    side = round((10 * count) ** 0.5)
    ends = ([f"{x:f} {random.uniform(0, 100 * side):f} 0.000000" for x in (0, 100 * side)] for _ in range(count))
    return V1 + "".join(red_line(*pair) for pair in ends), flat_level(side)


def one_block(count: int) -> tuple[str, str]:
    """One block of many faces, and a level that has four triangles for each."""
    side = round((2 * count) ** 0.5)
    squares = (divmod(square, side) for square in random.sample(range(side * side), count))
    points = (f"{100 * (x + u):f} {100 * (y + v):f} 0.000000" for y, x in squares for u, v in ((0, 0), (1, 0), (1, 1)))
    faces = "".join(f"{first},{first + 1},{first + 2},-1," for first in range(0, 3 * count, 3))
    block = (
        f"Separator {{ Coordinate3 {{ point[{', '.join(points)}] }} MaterialBinding {{ value PER_FACE }}\n"
        f"Material {{ diffuseColor[{CYAN}] transparency[0.000000] }} IndexedFaceSet {{ coordIndex[{faces}] }} }}\n"
    )
    return V1 + block, flat_level(side)


def repeated_level(jms: str, times: int) -> str:
    """A JMS 8200 file with copies of its level side by side, the first in its own place."""
    tokens = [token for token in jms.replace("\t", "\n").splitlines() if token]
    at = 2
    for width in (10, 2, 11, 1):  # Nodes, materials, markers and regions.
        at += 1 + width * int(tokens[at])
    head, count = tokens[:at], int(tokens[at])
    vertices = [tokens[start : start + 12] for start in range(at + 1, at + 1 + 12 * count, 12)]
    faces = [tokens[start : start + 5] for start in range(at + 2 + 12 * count, len(tokens), 5)]
    # The copies stand in a grid, since a level that is out of range is not repaired.
    shifts = [[5e4 * (n // 3**axis % 3) for axis in range(3)] for n in range(times)]
    moved = (
        [v[0], *(f"{float(v[1 + axis]) + shift[axis]:f}" for axis in range(3)), *v[4:]]
        for shift in shifts
        for v in vertices
    )
    shifted = ([*f[:2], *(str(int(corner) + n * count) for corner in f[2:])] for n in range(times) for f in faces)
    lists = [str(count * times), *map("\t".join, moved), str(len(faces) * times), *map("\t".join, shifted)]
    return "\n".join(head + lists) + "\n"
