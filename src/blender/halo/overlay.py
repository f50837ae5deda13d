"""Draws the problems over the 3D viewports. The shapes are made once, so a frame costs a few calls for each colour."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import blf
import bpy
import gpu
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu.types import GPUBatch, GPUShader
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix, Vector

from .changes import GREEN
from .displays import display_of
from .problems import Problems, Records, vertices_of
from .report import Report, report_of, shown_report
from .saved import shown_in

Color = tuple[float, ...]
WHITE = (1.0, 1.0, 1.0)
BLACK = (0.0, 0.0, 0.0)

# A problem that covers fewer pixels than this gets a dot.
SMALL = 14

# More dots than this would bury the lines between them.
MOST_CORNER_DOTS = 24

# Lines are drawn this much of the way to the eye, or the faces that they lie on would hide them.
LIFT = 0.002


@dataclass(frozen=True)
class Style:
    line_width: float
    dot_width: float
    alpha: float
    alpha_behind_walls: float
    face_alpha: float = 0.0
    color: Color | None = None
    """Takes the place of Tool's colours."""


NONE_CHOSEN = [Style(2.5, 8, alpha=1, alpha_behind_walls=0.3, face_alpha=0.35)]
NOT_CHOSEN = [Style(1.5, 6, alpha=0.5, alpha_behind_walls=0.09, face_alpha=0.25)]
# A white and a black border set the chosen problem off from any level, and from its neighbours of the same colour.
BORDER = [
    Style(10, 19, alpha=1, alpha_behind_walls=0.3, color=BLACK),
    Style(7.5, 16, alpha=1, alpha_behind_walls=0.4, color=WHITE),
]
CHOSEN = [*BORDER, Style(3.5, 10, alpha=1, alpha_behind_walls=0.6, face_alpha=0.45)]
# After Select in Mesh, Blender's own highlight shows what is in sight.
SELECTED = [Style(2, 8, alpha=0, alpha_behind_walls=0.4)]
REPAIRED = [Style(2, 8, alpha=1, alpha_behind_walls=0.3, color=GREEN[:3])]


@functools.cache
def dot_shader() -> GPUShader:
    """Draws a round dot for each problem that looks small from here, which the graphics card decides."""
    info = gpu.types.GPUShaderCreateInfo()
    info.vertex_in(0, "VEC3", "pos")
    info.vertex_in(1, "FLOAT", "size")
    info.push_constant("MAT4", "to_screen")
    info.push_constant("VEC4", "color")
    info.push_constant("FLOAT", "smallest")
    info.push_constant("FLOAT", "width")
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(
        """void main() {
            vec4 place = to_screen * vec4(pos, 1.0);
            gl_Position = size < smallest * place.w ? place : vec4(2.0, 2.0, 2.0, 1.0);
            gl_PointSize = width;
        }"""
    )
    info.fragment_source(
        """void main() {
            float inside = (0.5 - length(gl_PointCoord - vec2(0.5))) * width;
            result = vec4(pow(color.rgb, vec3(2.2)), color.a * clamp(inside, 0.0, 1.0));
        }"""
    )
    return gpu.shader.create_from_info(info)


def by_color(records: Records) -> Iterator[tuple[Color, Records]]:
    colors = records["color"] if records["color"].dtype == np.uint8 else np.round(records["color"] * 255)
    keys = colors[:, :3].astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1], np.uint32)
    for key in np.unique(keys).tolist():
        yield tuple(byte / 255 for byte in key.to_bytes(3, "big")), records[keys == key]


def batches(shader: GPUShader, kind: str, records: Records, **fields: str) -> list[tuple[Color, GPUBatch]]:
    """`fields` names the field of the records that feeds each input of the shader."""
    return [
        (color, batch_for_shader(shader, kind, {name: np.ascontiguousarray(part[key]) for name, key in fields.items()}))
        for color, part in by_color(records)
    ]


class Shapes:
    """Some problems, on the graphics card."""

    def __init__(self, records: Records, lines: Records, triangles: Records) -> None:
        self.line_shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        self.face_shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        self.dots = batches(dot_shader(), "POINTS", records, pos="center", size="size")
        self.lines = batches(self.line_shader, "LINES", lines, pos="position")
        self.faces = batches(self.face_shader, "TRIS", triangles, pos="position")

    def draw(self, styles: list[Style], scale: float) -> None:
        """`scale` is the length in the world of one unit of the file."""
        for style in styles:
            for depth_test, alpha in (("GREATER", style.alpha_behind_walls), ("LESS_EQUAL", style.alpha)):
                gpu.state.depth_test_set(depth_test)
                self.draw_once(style, alpha, scale)

    def draw_once(self, style: Style, alpha: float, scale: float) -> None:
        # Without a window, Blender gives the interface no scale.
        pixel = bpy.context.preferences.system.ui_scale or 1
        width, height = gpu.state.viewport_get()[2:]
        projection = gpu.matrix.get_projection_matrix()
        line_inputs = {"viewportSize": (width, height), "lineWidth": style.line_width * pixel}
        dot_inputs = {
            "to_screen": projection @ gpu.matrix.get_model_view_matrix(),
            "smallest": SMALL * pixel * 2 / (height * projection[1][1] * scale),
            "width": style.dot_width * pixel,
        }
        for shader, shapes, opacity, inputs in (
            (self.face_shader, self.faces, alpha * style.face_alpha, {}),
            (self.line_shader, self.lines, alpha, line_inputs),
            (dot_shader(), self.dots, alpha, dot_inputs),
        ):
            shader.bind()
            for name, value in inputs.items():
                shader.uniform_float(name, value)
            for color, batch in shapes:
                shader.uniform_float("color", (*(style.color or color), opacity))
                batch.draw(shader)


def shapes_of(problems: Problems, indices: Records) -> Shapes:
    is_drawn = np.zeros(len(problems.names), bool)
    is_drawn[indices] = True
    lines = problems.lines[is_drawn[problems.lines["problem"]]]
    triangles = problems.triangles[is_drawn[problems.triangles["problem"]]]
    return Shapes(problems.records[is_drawn], lines, triangles)


def shapes_with_corners(problems: Problems, index: int) -> Shapes:
    """A dot on each corner shows the vertex in the middle of a crack, where the lines lie on one another."""
    lines = vertices_of(problems.lines, index)
    corners = np.unique(lines["position"], axis=0)
    dots = problems.records[[index]]
    if 0 < len(corners) <= MOST_CORNER_DOTS:
        dots = dots.repeat(len(corners))
        dots["center"] = corners
        dots["size"] = 0
    return Shapes(dots, lines, vertices_of(problems.triangles, index))


def shows_selection(report: Report) -> bool:
    return report.is_selected and bpy.context.mode == "EDIT_MESH"


class Drawing:
    """The shapes of one report. Each is made again only when what it shows has changed."""

    def __init__(self) -> None:
        self.listed: Records | None = None
        self.left_out: list[int] = []
        self.chosen: int | None = None

    def update(self, report: Report) -> None:
        problems = report.problems
        chosen = report.chosen
        # The report makes a new `listed` whenever its problems or its filter change.
        is_new = self.listed is not report.listed
        left_out = report.ticked() + ([chosen] if chosen is not None and shows_selection(report) else [])
        if is_new or self.left_out != left_out:
            self.listed = report.listed
            self.left_out = left_out
            self.listed_shapes = shapes_of(problems, np.setdiff1d(report.listed, left_out).astype(int))
        if is_new or self.chosen != chosen:
            self.chosen = chosen
            if chosen is not None:
                self.chosen_shapes = shapes_with_corners(problems, chosen)


drawings: WeakKeyDictionary[Report, Drawing] = WeakKeyDictionary()


def draw_report(report: Report, all_styles: list[Style], chosen_styles: list[Style]) -> None:
    drawing = drawings.setdefault(report, Drawing())
    drawing.update(report)
    with gpu.matrix.push_pop():
        gpu.matrix.multiply_matrix(report.file_to_world)
        drawing.listed_shapes.draw(all_styles, report.file_to_world.median_scale)
        if report.chosen is not None:
            drawing.chosen_shapes.draw(chosen_styles, report.file_to_world.median_scale)


def styles_of_chosen(report: Report) -> list[Style]:
    if report.chosen in report.ticked():
        return REPAIRED
    return SELECTED if shows_selection(report) else CHOSEN


def styles_of_others(report: Report) -> list[Style]:
    if report.chosen is None:
        return NONE_CHOSEN
    return [] if bpy.context.window_manager.wrlconv.solo else NOT_CHOSEN


def draw_scene(scene: bpy.types.Scene, view_distance: float) -> None:
    """Draws with the view and the projection that the `gpu` module has."""
    shown = shown_in(scene)
    if not shown:
        return
    report = report_of(shown)
    others = styles_of_others(report)
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_mask_set(False)
    gpu.state.program_point_size_set(True)
    with gpu.matrix.push_pop():
        is_perspective = gpu.matrix.get_projection_matrix()[3][3] == 0
        lift = Matrix.Scale(1 - LIFT, 4) if is_perspective else Matrix.Translation((0, 0, LIFT * view_distance))
        gpu.matrix.load_matrix(lift @ gpu.matrix.get_model_view_matrix())
        for saved in scene.wrlconv_files:
            if saved != shown:
                draw_report(report_of(saved), others, [])
        # Error objects draw themselves.
        draw_report(report, others if display_of(shown).is_live else [], styles_of_chosen(report))
    gpu.state.program_point_size_set(False)
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def draw_problems() -> None:
    if bpy.context.space_data.overlay.show_overlays:
        draw_scene(bpy.context.scene, bpy.context.region_data.view_distance)


def draw_name() -> None:
    """Writes the chosen problem's name above it."""
    context = bpy.context
    report = shown_report(context.scene)
    if not report or report.chosen is None or not context.space_data.overlay.show_overlays:
        return
    region = context.region
    corners = vertices_of(report.problems.lines, report.chosen)["position"]
    points = [report.problems.records["center"][report.chosen], *corners[:: len(corners) // MOST_CORNER_DOTS + 1]]
    places = (
        location_3d_to_region_2d(region, context.region_data, report.file_to_world @ Vector(each)) for each in points
    )
    # The header lies over the top of the region.
    in_view = [each for each in places if each and 0 < each.x < region.width and 0 < each.y < 0.85 * region.height]
    if in_view:
        place = max(in_view, key=lambda each: each.y)
        name = report.problems.names[report.chosen]
        pixel = context.preferences.system.ui_scale
        blf.size(0, 15 * pixel)
        blf.color(0, *WHITE, 1)
        blf.enable(0, blf.SHADOW)
        # Level 6 is an outline.
        blf.shadow(0, 6, *BLACK, 1)
        blf.shadow_offset(0, 0, 0)
        blf.position(0, place.x - blf.dimensions(0, name)[0] / 2, place.y + 18 * pixel, 0)
        blf.draw(0, name)
        blf.disable(0, blf.SHADOW)


handles: list[Any] = []


def register() -> None:
    for draw, stage in ((draw_problems, "POST_VIEW"), (draw_name, "POST_PIXEL")):
        handles.append(bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage))


def unregister() -> None:
    while handles:
        bpy.types.SpaceView3D.draw_handler_remove(handles.pop(), "WINDOW")
    drawings.clear()
    dot_shader.cache_clear()
