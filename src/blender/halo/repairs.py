"""Fix and Fix All: changes the user's objects by all of a repair's steps, or by none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy
from bmesh.types import BMesh
from mathutils import Matrix

from ..program import Json
from . import keeping
from .fitting import why_missing
from .matching import MismatchError, Part, copy_of_mesh, edit, level_objects, parts_around, points_in, why_not_editable
from .steps import ChangedError, carry_out


def repair(context: bpy.types.Context, steps: list[Json], file_to_world: Matrix) -> None:
    """Leaves the user in object mode or in edit mode, as they were."""
    context.view_layer.update()
    try:
        objects = [part.object for part in changed_parts(context.scene, steps, file_to_world)]
    except ChangedError as error:
        points = [point for step in steps for point in points_in(step)]
        raise MismatchError(why_missing(context, points, file_to_world) or str(error)) from error
    for each in objects:
        if reason := why_not_editable(context, each):
            raise MismatchError(reason)
        if each.data.users - each.data.use_fake_user > 1:
            raise MismatchError(f'"{each.name}" shares its mesh with other objects, which this would change as well')

    def mesh_of(each: bpy.types.Object) -> BMesh:
        return keeping.take_out(each) if each in objects else copy_of_mesh(each)

    with in_object_mode(context, objects):
        for part in changed_parts(context.scene, steps, file_to_world, mesh_of):
            part.slots.write(part.object.data)
            keeping.put_back(part.mesh, part.object.data)


def can_repair(scene: bpy.types.Scene, steps: list[Json], file_to_world: Matrix) -> bool:
    try:
        changed_parts(scene, steps, file_to_world)
    except MismatchError:
        return False
    return True


def changed_parts(
    scene: bpy.types.Scene,
    steps: list[Json],
    file_to_world: Matrix,
    mesh_of: Callable[[bpy.types.Object], BMesh] = copy_of_mesh,
) -> list[Part]:
    """Carries out the steps on copies of the meshes, those of hidden objects too."""
    points = [point for step in steps for point in points_in(step)]
    parts = parts_around(level_objects(scene), file_to_world, points, mesh_of)
    for step in steps:
        carry_out(parts, step)
    return [part for part in parts if part.is_changed]


@contextmanager
def in_object_mode(context: bpy.types.Context, objects: list[bpy.types.Object]) -> Iterator[None]:
    """Only object mode can set custom normals. `objects` are those that will change."""
    if context.mode == "OBJECT":
        yield
        return
    if not all(each.mode == "EDIT" for each in objects):
        edit(context, objects)
        # In edit mode, undo restores only the objects that were being edited at the step before.
        bpy.ops.ed.undo_push(message="Edit the Problem's Objects")
    edited = list(context.objects_in_mode)
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        edit(context, edited)
