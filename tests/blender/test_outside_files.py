"""A model reads nothing outside its folder unless the user says so."""

import pytest
from PIL import Image

from install import bpy
from scene import load, names

TEXTURED = 'Shape { appearance Appearance { texture ImageTexture { url "%s" } } geometry Box { } }\n'


@pytest.fixture
def model(tmp_path):
    """It names two pictures that lie beside its folder."""
    for folder in ("pictures", "download"):
        (tmp_path / folder).mkdir()
    Image.new("RGB", (1, 1), "red").save(tmp_path / "pictures/wall.png")
    Image.new("RGB", (2, 2), "blue").save(tmp_path / "pictures/passport.png")
    path = tmp_path / "download/model.wrl"
    shapes = [TEXTURED % f"../pictures/{name}.png" for name in ("wall", "passport")]
    path.write_text("#VRML V2.0 utf8\n" + "".join(shapes))
    return path


def picture_widths():
    return sorted(image.size[0] for image in bpy.data.images if image.packed_file)


def allow(model, *pictures):
    """Presses the dialog's button."""
    outside = [{"name": str(model.parents[1] / "pictures" / name)} for name in pictures]
    return bpy.ops.wrlconv.allow_files(models=[{"name": str(model)}], outside=outside)


def test_a_script_is_refused_and_told_the_option(model, tmp_path):
    before = names()
    with pytest.raises(RuntimeError, match="Asset Folder") as refusal:
        load(model)
    assert names() == before
    assert str(refusal.value).strip().endswith(str(tmp_path))
    assert " --" not in str(refusal.value)


def test_an_asset_root_holds_for_one_import(model, tmp_path):
    load(model, asset_root=str(tmp_path))
    assert picture_widths() == [1, 2]
    assert bpy.ops.import_scene.wrlconv.get_rna_type().properties["asset_root"].is_skip_save
    with pytest.raises(RuntimeError, match="Asset Folder"):
        load(model)


def test_the_dialog_allows_just_the_listed_files(model):
    with pytest.raises(RuntimeError, match=r"passport\.png"):
        allow(model, "wall.png")
    assert picture_widths() == []
    assert allow(model, "wall.png", "passport.png") == {"FINISHED"}
    assert picture_widths() == [1, 2]


def test_a_person_is_asked_once_about_all_the_files(extension, model, monkeypatch):
    questions = []
    monkeypatch.setattr(extension.importing, "has_person", lambda _: True)
    monkeypatch.setattr(extension.importing.Importer, "ask", lambda _, *question: questions.append(question))
    assert bpy.ops.import_scene.wrlconv(filepath=str(model)) == {"CANCELLED"}
    assert questions == [
        ([model], [str(model.parents[1] / "pictures" / name) for name in ("passport.png", "wall.png")])
    ]
    assert picture_widths() == []


def test_advice_names_an_option_of_the_dialog(model):
    with pytest.raises(RuntimeError, match="set Read As to Model"):
        load(model, profile="HALO")
