"""What the extension knows of the Halo Asset Blender Development Toolset, the community's exporter."""

from pathlib import Path
from typing import Any

import bpy

EXPORTER = "export_scene.jms"

# An object is one of the model's nodes if its name begins with one of these.
NODE_PREFIXES = ("b ", "b_", "bone", "frame", "bip01")

# The flags in a material's `ass_jms`, by the symbol that each adds to its name in Halo 1.
FLAGS = {
    "%": "two_sided",
    "#": "transparent_1_sided",
    "!": "render_only",
    "*": "sphere_collision_only",
    "$": "fog_plane",
    "^": "ladder",
    "-": "breakable",
    "&": "ai_deafening",
    "@": "collision_only",
    ".": "portal_exact",
}


def is_installed() -> bool:
    return bpy.types.Operator.bl_rna_get_subclass_py("EXPORT_SCENE_OT_jms") is not None


def is_in_frame(each: bpy.types.Object) -> bool:
    """Whether the object is parented to a node. The Toolset exports just these, hidden or not."""
    parent = each.parent
    return parent is not None and (parent.type == "ARMATURE" or parent.name.lower().startswith(NODE_PREFIXES))


def exported_name(material: bpy.types.Material) -> str:
    """The material's name in a JMS file, but for the order of its symbols."""
    settings = getattr(material, "ass_jms", None)
    if settings is None:
        return material.name
    name = settings.name_override if settings.name_override.strip() else material.name
    if settings.is_bm:
        name += "".join(symbol for symbol, flag in FLAGS.items() if getattr(settings, flag, False))
    return name


def can_override_names() -> bool:
    return hasattr(bpy.types.Material, "ass_jms")


def export_as(material: bpy.types.Material, name: str, symbols: frozenset[str]) -> None:
    """Makes the material's settings agree with the name that it is to have, and with the symbols in that name."""
    settings = material.ass_jms
    if settings.name_override or material.name != name:
        settings.name_override = name
    for symbol, flag in FLAGS.items():
        if settings.is_bm and hasattr(settings, flag):
            setattr(settings, flag, symbol in symbols)


def last_settings(context: bpy.types.Context) -> dict[str, Any]:
    """The exporter's options as its dialog would show them, without those that are at their defaults."""
    last = context.window_manager.operator_properties_last(EXPORTER)
    settings = {name: getattr(last, name) for name in last.keys()}  # noqa: SIM118
    # Only the dialog copies these, so an export without it has to be given them.
    of_scene = context.scene.jms
    if of_scene.use_scene_properties:
        names = set(of_scene.bl_rna.properties.keys()) & set(last.bl_rna.properties.keys())
        settings |= {name: getattr(of_scene, name) for name in names - {"rna_type"}}
    # The versions on offer depend on the game, so that is set first.
    return dict(sorted(settings.items(), key=lambda setting: setting[0] != "game_title"))


def has_exported(context: bpy.types.Context, level: Path) -> bool:
    """Whether the last export was to this file. The Toolset adds the extension itself."""
    last = Path(last_settings(context).get("filepath", ""))
    return last.parent == level.parent and last.name.lower() in (level.name.lower(), level.stem.lower())


def export(context: bpy.types.Context, level: Path, scale: float, with_dialog: bool) -> set[str]:
    """`scale` is what the level was multiplied by last time. It counts if the Toolset remembers no other."""
    settings = last_settings(context) | {"filepath": str(level)}
    if "scale_enum" not in settings and not has_exported(context, level) and round(scale, 3) != 1:
        settings |= {"scale_enum": "1"} if round(scale, 3) == 100 else {"scale_enum": "2", "scale_float": scale}
    return bpy.ops.export_scene.jms("INVOKE_DEFAULT" if with_dialog else "EXEC_DEFAULT", **settings)
