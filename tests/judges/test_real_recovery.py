"""Real models that once lost a part, or were warned of a loss that they did not have."""

import re
import shutil

from conftest import wrlconv

from real_models import real


def convert(model, folder, *options):
    [report] = wrlconv(model, "-o", folder / "model.glb", *options)
    return report


def codes(report):
    return {warning["code"] for warning in report["warnings"]}


def test_an_appearance_that_is_defined_among_children_is_not_called_skipped(tmp_path):
    model = real("field/tae_acc_vrml/arena.wrl")
    assert re.search(r"^DEF \w+ Appearance", model.read_text(), re.MULTILINE)
    report = convert(model, tmp_path)
    assert report["counts"]["triangles"] > 0
    assert "unknown-node" not in codes(report)


def test_a_world_has_all_that_its_inline_draws(tmp_path):
    root = real("field/titania/Library/Tests")
    world = convert(root / "Basic/IMPORT-Inline.wrl", tmp_path, "--asset-root", root)
    inline = convert(root / "Basic/Comments.wrl", tmp_path, "--asset-root", root)
    assert world["counts"]["triangles"] == inline["counts"]["triangles"] > 0
    assert "bad-file" not in codes(world)


def test_a_world_keeps_its_other_inlines_when_one_is_cut_off(tmp_path):
    whole = real("field/tae_acc_vrml/arena.wrl")
    shutil.copy(whole, tmp_path / "whole.wrl")
    text = whole.read_bytes()
    (tmp_path / "cut.wrl").write_bytes(text[: text.rindex(b"geometry")])
    (tmp_path / "world.wrl").write_text('#VRML V2.0 utf8\nInline { url "cut.wrl" } Inline { url "whole.wrl" }')
    world = convert(tmp_path / "world.wrl", tmp_path)
    assert world["counts"]["triangles"] == convert(whole, tmp_path)["counts"]["triangles"]
    assert "bad-file" in codes(world)
