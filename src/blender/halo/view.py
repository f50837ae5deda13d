"""Moves the 3D viewports to a problem, and keeps the problems in sight."""

from collections.abc import Iterable
from contextlib import suppress

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .problems import Problems

TAB = "Halo"

# Blender's viewport pretends to a sensor this many millimetres wide.
SENSOR = 72

# The program works out its views for a lens of this many millimetres.
LENS = 50

# How much of the level is framed around the smallest problem. The player is 70 of these units tall.
SMALLEST_FRAME = 35

# Faces flicker through each other where the far clip is more than about this many times the near one.
DEPTH_RATIO = 200_000


def spaces_in(screens: Iterable[bpy.types.Screen]) -> list[bpy.types.SpaceView3D]:
    return [area.spaces.active for screen in screens for area in screen.areas if area.type == "VIEW_3D"]


def open_spaces() -> list[bpy.types.SpaceView3D]:
    return spaces_in(window.screen for window in bpy.context.window_manager.windows)


def go_to(problems: Problems, index: int | None, file_to_world: Matrix) -> None:
    """Looks at a problem in the viewport that the user is in, or else in all, from where no wall is in the way."""
    if index is None:
        return
    record = problems.records[index]
    scale = file_to_world.median_scale
    size = max(float(record["size"]), SMALLEST_FRAME) * scale
    clear = problems.detail(index).get("view")
    current = bpy.context.space_data
    for space in [current] if isinstance(current, bpy.types.SpaceView3D) else open_spaces():
        view = space.region_3d
        # Without perspective, the walls behind the eye would be drawn too.
        if clear or view.view_perspective == "CAMERA":
            view.view_perspective = "PERSP"
        view.view_location = file_to_world @ Vector(record["center"])
        # The margin is for the viewport's shorter side, and for some of the level around the problem.
        view.view_distance = 3 * size * space.lens / SENSOR
        if clear:
            view.view_rotation = (file_to_world @ Vector(clear["direction"])).to_track_quat("Z", "Y")
            view.view_distance = clear["distance"] * scale * max(space.lens / LENS, 1)
        space.clip_start = min(space.clip_start, view.view_distance / 20)
        see_as_far_as(space, 2 * (view.view_distance + size))
    redraw()


def fit_problems(problems: Problems, file_to_world: Matrix) -> None:
    reaches = np.linalg.norm(problems.records["center"].astype(float), axis=1) + problems.records["size"] / 2
    fit_clipping(float(reaches.max(initial=0)) * file_to_world.median_scale)


def fit_clipping(reach: float) -> None:
    """Lets every viewport show all that is within `reach` of the origin, from far enough away to frame it."""
    for space in spaces_in(bpy.data.screens):
        see_as_far_as(space, 6 * reach)


def see_as_far_as(space: bpy.types.SpaceView3D, distance: float) -> None:
    if space.clip_end < distance:
        space.clip_end = distance
        space.clip_start = max(space.clip_start, min(distance / DEPTH_RATIO, 1))


def add_to_local_views(objects: list[bpy.types.Object]) -> None:
    """Local view hides every new object."""
    for space in open_spaces():
        if space.local_view:
            # The objects may be in no view layer that this window shows.
            with suppress(RuntimeError):
                for each in objects:
                    each.local_view_set(space, True)


def open_sidebar() -> None:
    """Opens the Halo tab in the largest viewport."""
    areas = [area for area in getattr(bpy.context.screen, "areas", []) if area.type == "VIEW_3D"]
    if bpy.app.background or not areas:
        return
    max(areas, key=lambda area: area.width * area.height).spaces.active.show_region_ui = True
    # A sidebar has no tabs until it has been drawn.
    bpy.app.timers.register(choose_tab, first_interval=0.3)


def choose_tab() -> None:
    for window in bpy.context.window_manager.windows:
        regions = (region for area in window.screen.areas if area.type == "VIEW_3D" for region in area.regions)
        for region in (region for region in regions if region.type == "UI"):
            # Blender refuses this for a sidebar that is closed.
            with suppress(TypeError, AttributeError):
                region.active_panel_category = TAB
    redraw()


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()
