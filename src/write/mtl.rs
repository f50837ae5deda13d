//! The MTL file and the images that go beside an OBJ.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use super::names::{Alphabet, Namer};
use super::text::{Text, TextFile};
use super::{Sidecars, Sink, images, mark};
use crate::report::printable;
use crate::scene::{ImageId, Material, Opacity, Scene};

pub(super) struct Library {
    pub file_name: String,
    pub material_names: Vec<String>,
}

/// The files that stand for one image.
struct Maps {
    color: String,
    alpha: Option<String>,
}

pub(super) fn write(scene: &Scene, sidecars: &mut dyn Sidecars) -> io::Result<Library> {
    // The pictures of a background are on no material.
    let used: BTreeSet<_> = scene.materials.iter().filter_map(|material| Some(material.texture?.image)).collect();
    let mut maps = BTreeMap::new();
    for id in used {
        let image = &scene.images[id];
        let color = images::write_copy(image, sidecars)?;
        let alpha = if image.opacity == Opacity::Solid { None } else { Some(images::write_alpha(image, sidecars)?) };
        maps.insert(id, Maps { color, alpha });
    }
    let mut namer = Namer::new(Alphabet::Word);
    let material_names: Vec<_> = scene.materials.iter().map(|material| namer.material(material, scene)).collect();
    let write_all = |out: &mut Sink| {
        let mut file = TextFile::new(out);
        file.put(mark::COMMENT).put("\n");
        file.rows(material_names.len(), |index, text| {
            write_material(text.put("\nnewmtl ").put(&material_names[index]), &scene.materials[index], &maps);
        })?;
        file.flush()
    };
    let file_name = sidecars.companion("mtl", &mut |out| mark::with_trailer(out, mark::Trailer::Comment, write_all))?;
    Ok(Library { file_name, material_names })
}

fn write_material(text: &mut Text, material: &Material, maps: &BTreeMap<ImageId, Maps>) {
    let &Material { color, alpha, ambient, specular, emissive, shininess, .. } = material;
    for (keyword, color) in [("\nKd", color), ("\nKa", ambient), ("\nKs", specular), ("\nKe", emissive)] {
        text.put(keyword).floats(color);
    }
    text.put("\nNs").floats([128.0 * shininess]).put("\nd").floats([alpha]);
    text.put(if material.unlit { "\nillum 0\n" } else { "\nillum 2\n" });
    if let Some(texture) = material.texture {
        let Maps { color, alpha } = &maps[&texture.image];
        let options = if texture.repeat == [false; 2] { " -clamp on " } else { " " };
        text.put("map_Kd").put(options).put(color).put("\n");
        if let Some(alpha) = alpha {
            text.put("map_d").put(options).put(alpha).put("\n");
        }
    }
    if let Some(name) = &material.missing_texture {
        // The closing quote keeps a backslash in the name from joining the next line to this one.
        text.put("# missing texture \"").put(&printable(name)).put("\"\n");
    }
}
