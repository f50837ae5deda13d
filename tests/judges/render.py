"""Renders converted files in Blender, for looking at: `render.py OUT.png FILE.glb [X Y Z]`, seen from X Y Z."""

import sys

import bpy
from mathutils import Vector


def render(image, model, direction=(0.6, -1, 0.7), size=(1200, 700), background=0.02):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(model))
    scene = bpy.context.scene
    meshes = [each for each in scene.objects if each.type == "MESH"]
    corners = [each.matrix_world @ Vector(corner) for each in meshes for corner in each.bound_box]
    back = Vector(direction).normalized()
    turn = back.to_track_quat("Z", "Y")
    seen = [turn.inverted() @ corner for corner in corners]
    low, high = (Vector(map(pick, zip(*seen, strict=True))) for pick in (min, max))
    reach = (high - low).length

    camera = bpy.data.objects.new("view", bpy.data.cameras.new("view"))
    camera.data.type = "ORTHO"
    camera.data.ortho_scale = 1.05 * max(high.x - low.x, (high.y - low.y) * size[0] / size[1])
    camera.data.clip_start, camera.data.clip_end = reach / 100, reach * 3
    camera.location = turn @ ((low + high) / 2) + back * reach
    headlight = bpy.data.objects.new("headlight", bpy.data.lights.new("headlight", "SUN"))
    headlight.data.energy = 3
    for each in (camera, headlight):
        each.rotation_euler = turn.to_euler()
        scene.collection.objects.link(each)

    scene.camera = camera
    scene.world = bpy.data.worlds.new("world")
    scene.world.color = (background,) * 3
    scene.view_settings.view_transform = "Standard"
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.transparent_max_bounces = 32, False, 64
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.filepath = str(image)
    bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    render(*sys.argv[1:3], *([tuple(map(float, sys.argv[3:]))] if sys.argv[3:] else []))
