"""The names that materials have in a JMS file, and the copies by which some faces get other symbols."""

from dataclasses import dataclass

import bpy

from . import toolset

SYMBOLS = "".join(toolset.FLAGS)

# In bytes. Blender cuts a longer name short, and the symbols are at its end.
LONGEST_NAME = 255 if bpy.app.version >= (5, 0) else 63


@dataclass(frozen=True)
class Name:
    """What Tool makes of a material's name, in which a symbol may stand at either end."""

    shader: str
    symbols: frozenset[str]

    @classmethod
    def parse(cls, text: str) -> "Name":
        shader = text.strip(SYMBOLS + " ")
        return cls(shader.casefold(), frozenset(text.replace(shader, "", 1)) - {" "})

    @classmethod
    def of(cls, material: bpy.types.Material | None) -> "Name":
        return cls.parse(toolset.exported_name(material) if material else "<none>")


class Slots:
    """An object's material slots, and those that a repair adds. Blender's data changes only in `write`."""

    def __init__(self, each: bpy.types.Object) -> None:
        # The faces of an object without slots count as being in an empty first one.
        self.materials = [slot.material for slot in each.material_slots] or [None]
        self.names = [Name.of(material) for material in self.materials]
        self.added: dict[int, str] = {}

    def name_at(self, slot: int) -> Name:
        return self.names[min(slot, len(self.names) - 1)]

    def slot_for(self, name: str, original_slot: int) -> int:
        """The slot whose material has this name. If there is none, it is to hold a copy of the original."""
        if Name.parse(name) not in self.names:
            self.added[len(self.names)] = name
            self.materials.append(self.materials[min(original_slot, len(self.names) - 1)])
            self.names.append(Name.parse(name))
        return self.names.index(Name.parse(name))

    def write(self, mesh: bpy.types.Mesh) -> None:
        if self.added and not mesh.materials:
            mesh.materials.append(None)
        for slot, name in self.added.items():
            mesh.materials.append(exported_as(name) or copy_as(self.materials[slot], name))


def can_be_named(name: str) -> bool:
    return len(name.encode()) <= LONGEST_NAME or toolset.can_override_names()


def exported_as(name: str) -> bpy.types.Material | None:
    """A material that has the name already. A second one would get a number after its symbols, which ends them."""
    wanted = Name.parse(name)
    found = [material for material in bpy.data.materials if Name.of(material) == wanted]
    return min(found, key=lambda material: material.name != name, default=None)


def copy_as(original: bpy.types.Material | None, name: str) -> bpy.types.Material:
    material = original.copy() if original else bpy.data.materials.new(name)
    # Giving a name that is taken would rename the user's material in some versions of Blender.
    if name not in bpy.data.materials:
        material.name = name
    if toolset.can_override_names():
        toolset.export_as(material, name, Name.parse(name).symbols)
    return material
