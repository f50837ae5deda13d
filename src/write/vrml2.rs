//! VRML 2.0, in the few nodes that every reader knows.

use std::borrow::Cow;
use std::io;

use glam::{DAffine3, DQuat, DVec3, Vec3};
use image::DynamicImage;
use serde_json::Value;

use super::names::{Alphabet, Namer};
use super::text::{Text, TextFile};
use super::{Losses, Sidecars, Sink, mark, write_images};
use crate::scene::{
    Attribute, Camera, Geometry, Light, LightKind, Material, MaterialId, MeshId, Node, Primitive, Properties, Scene,
    Texture, Topology, Transform, is_convex,
};

pub(super) fn write(
    scene: &Scene,
    out: &mut Sink,
    sidecars: Option<&mut dyn Sidecars>,
    losses: &mut Losses,
) -> io::Result<()> {
    let mut uses = vec![0_usize; scene.meshes.len()];
    scene.walk().filter_map(|(node, _)| node.mesh).for_each(|mesh| uses[mesh.index()] += 1);
    let mut writer = Writer {
        scene,
        file: TextFile::new(out),
        losses,
        namer: Namer::new(Alphabet::Identifier),
        image_files: sidecars.map(|sidecars| write_images(&scene.images, sidecars)).transpose()?,
        mesh_uses: uses,
        defined: Default::default(),
    };
    writer.file.put(mark::VRML_HEADER).put("\n\n");
    writer.world_info(&scene.properties, &[]);
    // A DirectionalLight reaches only its siblings, so all cameras and lights stand at the top, in world space.
    for (node, world) in scene.walk() {
        if let Some(camera) = node.camera {
            writer.viewpoint(node, camera, world);
        }
        if let Some(light) = &node.light {
            writer.light(node, light, world);
        }
    }
    scene.roots.iter().try_for_each(|root| writer.node(root))?;
    writer.file.flush()
}

/// What is written once and then named by USE.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Mesh(MeshId),
    Material(MaterialId),
    Texture(Texture),
}

struct Writer<'w, 's> {
    scene: &'w Scene,
    file: TextFile<'w, 's>,
    losses: &'w mut Losses,
    namer: Namer,
    /// Without files, images are written as pixels.
    image_files: Option<Vec<String>>,
    mesh_uses: Vec<usize>,
    defined: rustc_hash::FxHashMap<Shared, String>,
}

impl Writer<'_, '_> {
    fn node(&mut self, node: &Node) -> io::Result<()> {
        if node.camera.is_some() || node.light.is_some() {
            return Ok(());
        }
        self.name(node);
        let transform = node.transform;
        let text = self.file.put("Transform {\n");
        if transform.translation != DVec3::ZERO {
            text.put("translation").floats(transform.translation.as_vec3()).put("\n");
        }
        if transform.rotation != DQuat::IDENTITY {
            text.put("rotation").floats(axis_angle(transform.rotation)).put("\n");
        }
        if transform.scale.as_vec3() != Vec3::ONE {
            text.put("scale").floats(transform.scale.as_vec3()).put("\n");
        }
        text.put("children [\n");
        let link = if node.properties.contains_key("url") { &["url", "description"][..] } else { &[] };
        self.world_info(&node.properties, link);
        if !link.is_empty() {
            self.file.put("Anchor {\n");
            for (field, value) in link.iter().filter_map(|field| Some((field, node.properties.get(*field)?))) {
                strings(self.file.put(field), texts(value));
            }
            self.file.put("children [\n");
        }
        node.mesh.map_or(Ok(()), |mesh| self.mesh(mesh, node))?;
        node.children.iter().try_for_each(|child| self.node(child))?;
        self.file.put(if link.is_empty() { "] }\n" } else { "] } ] }\n" });
        Ok(())
    }

    fn name(&mut self, node: &Node) {
        if node.name.is_some() {
            self.file.put("DEF ").put(&self.namer.node(node)).put(" ");
        }
    }

    /// Writes a DEF and gives true the first time, and writes a USE after that.
    fn define(&mut self, shared: Shared, name: &str) -> bool {
        if let Some(name) = self.defined.get(&shared) {
            self.file.put("USE ").put(name).put("\n");
            return false;
        }
        let name = self.namer.unique(name);
        self.file.put("DEF ").put(&name).put(" ");
        self.defined.insert(shared, name);
        true
    }

    fn world_info(&mut self, properties: &Properties, except: &[&str]) {
        let title = properties.get("title").and_then(Value::as_str);
        let others = properties
            .iter()
            .filter(|(key, _)| !except.contains(&key.as_str()) && (*key != "title" || title.is_none()));
        let labelled = |(key, value): (&String, &Value)| -> Vec<Cow<str>> {
            texts(value)
                .into_iter()
                .map(|text| if key == "info" { text.into_owned() } else { format!("{key}: {text}") }.into())
                .collect()
        };
        let info: Vec<_> = others.flat_map(labelled).collect();
        if title.is_some() || !info.is_empty() {
            self.file.put("WorldInfo {\n");
            title.into_iter().for_each(|title| strings(self.file.put("title"), vec![title.into()]));
            strings(self.file.put("info"), info);
            self.file.put("}\n");
        }
    }

    fn viewpoint(&mut self, node: &Node, camera: Camera, world: DAffine3) {
        let Camera::Perspective { field_of_view } = camera else {
            return self.losses.add("VRML 2.0 has no orthographic cameras; they were left out", 1);
        };
        self.name(node);
        let rotation = Transform::aimed_like(world).rotation;
        let text = self.file.put("Viewpoint {\nposition").floats(world.translation.as_vec3());
        text.put("\norientation").floats(axis_angle(rotation)).put("\nfieldOfView").floats([field_of_view as f32]);
        strings(text.put("\ndescription"), vec![node.name.as_deref().unwrap_or("Camera").into()]);
        text.put("}\n");
    }

    fn light(&mut self, node: &Node, light: &Light, world: DAffine3) {
        self.name(node);
        let text = match light.kind {
            LightKind::Directional => self.file.put("DirectionalLight {"),
            LightKind::Point => self.file.put("PointLight {"),
            LightKind::Spot { inner, outer } => self
                .file
                .put("SpotLight {\nbeamWidth")
                .floats([inner.max(1e-3) as f32])
                .put("\ncutOffAngle")
                .floats([outer as f32]),
        };
        text.put("\ncolor").floats(light.color).put("\nintensity").floats([light.intensity as f32]);
        if light.kind != LightKind::Point {
            text.put("\ndirection").floats(-world.matrix3.z_axis.normalize().as_vec3());
        }
        if light.kind != LightKind::Directional {
            text.put("\nlocation").floats(world.translation.as_vec3());
            text.put("\nradius 1e30\nattenuation").floats(light.attenuation.as_vec3().min(Vec3::MAX));
        }
        text.put("\n}\n");
    }

    fn mesh(&mut self, mesh: MeshId, node: &Node) -> io::Result<()> {
        let is_shared = self.mesh_uses[mesh.index()] > 1;
        if is_shared {
            if !self.define(Shared::Mesh(mesh), &format!("{}_mesh", node.name.as_deref().unwrap_or("shared"))) {
                return Ok(());
            }
            self.file.put("Group { children [\n");
        }
        self.scene.meshes[mesh].primitives.iter().try_for_each(|primitive| self.shape(primitive))?;
        self.file.put(if is_shared { "] }\n" } else { "" });
        Ok(())
    }

    fn shape(&mut self, Primitive { geometry, material: index }: &Primitive) -> io::Result<()> {
        let material = &self.scene.materials[*index];
        let is_faces = geometry.topology == Topology::Faces;
        self.losses
            .add("VRML 2.0 has no transparency at corners; it was left out", usize::from(geometry.has_clear_corners()));
        self.losses.add(
            "VRML 2.0 has no textures on lines; they were left out",
            usize::from(!is_faces && material.texture.is_some()),
        );
        self.file.put("Shape {\nappearance Appearance {\n");
        // With no Material, a face shows its vertex colours or its texture unlit.
        let is_painted = is_faces && (geometry.colors.is_some() || material.texture.is_some());
        if !(is_painted && material.unlit && material.color == Vec3::ONE && material.alpha == 1.0) {
            self.file.put("material ");
            if material.name.as_ref().is_none_or(|name| is_painted || self.define(Shared::Material(*index), name)) {
                write_material(self.file.put("Material {"), material, material.unlit && !is_painted);
            }
        }
        if let Some(texture) = material.texture.filter(|_| is_faces) {
            self.file.put("texture ");
            if self.define(Shared::Texture(texture), "texture") {
                self.texture(texture)?;
            }
        }
        self.file.put("}\ngeometry ");
        self.geometry(geometry, material)?;
        self.file.put("}\n}\n");
        Ok(())
    }

    fn texture(&mut self, Texture { image, repeat }: Texture) -> io::Result<()> {
        match &self.image_files {
            Some(files) => strings(self.file.put("ImageTexture { url"), vec![files[image.index()].as_str().into()]),
            None => self.pixels(image::load_from_memory(&self.scene.images[image].bytes).map_err(io::Error::other)?)?,
        }
        let [s, t] = repeat.map(boolean);
        self.file.put("repeatS").put(s).put(" repeatT").put(t).put(" }\n");
        Ok(())
    }

    fn pixels(&mut self, image: DynamicImage) -> io::Result<()> {
        let (width, height, components) = (image.width(), image.height(), usize::from(image.color().channel_count()));
        let bytes = match components {
            1 => image.flipv().into_luma8().into_raw(),
            2 => image.flipv().into_luma_alpha8().into_raw(),
            3 => image.flipv().into_rgb8().into_raw(),
            _ => image.flipv().into_rgba8().into_raw(),
        };
        self.file.put(&format!("PixelTexture {{ image {width} {height} {components}\n"));
        self.file.rows(bytes.len() / components, |pixel, text| {
            let value =
                bytes[pixel * components..][..components].iter().fold(0, |value, &byte| value << 8 | u32::from(byte));
            text.put(&format!("{value:#x}\n"));
        })
    }

    fn geometry(&mut self, geometry: &Geometry, material: &Material) -> io::Result<()> {
        let Geometry { points, corners, .. } = geometry;
        let tinted = |color: glam::Vec4| (color.truncate() * material.color).to_array();
        match geometry.topology {
            Topology::Points => {
                // A PointSet has no indices, so each corner is written out.
                self.list("PointSet {\ncoord Coordinate { point", corners, |point| points[point as usize].into())?;
                let Some(colors) = &geometry.colors else { return Ok(()) };
                return self.list("color Color { color", colors.indices(corners), |index| {
                    tinted(colors.values[index as usize])
                });
            }
            Topology::Lines => _ = self.file.put("IndexedLineSet {\n"),
            Topology::Faces => {
                let convex = geometry.elements().all(|face| is_convex(points, &corners[face]));
                self.file
                    .put("IndexedFaceSet {\nsolid")
                    .put(boolean(!material.double_sided))
                    .put(" convex")
                    .put(boolean(convex))
                    .put("\n");
                self.attribute(geometry, &geometry.normals, "normal", "Normal { vector", Into::into)?;
                self.attribute(geometry, &geometry.uvs, "texCoord", "TextureCoordinate { point", Into::into)?;
            }
        }
        self.attribute(geometry, &geometry.colors, "color", "Color { color", tinted)?;
        self.list("coord Coordinate { point", points, Into::into)?;
        self.indices("coord", geometry, corners)
    }

    fn attribute<T: Copy + Sync, const N: usize>(
        &mut self,
        geometry: &Geometry,
        attribute: &Option<Attribute<T>>,
        field: &str,
        node: &str,
        numbers: impl Fn(T) -> [f32; N] + Sync,
    ) -> io::Result<()> {
        let Some(Attribute { values, indices }) = attribute else { return Ok(()) };
        self.list(&format!("{field} {node}"), values, numbers)?;
        indices.as_ref().map_or(Ok(()), |indices| self.indices(field, geometry, indices))
    }

    fn list<T: Copy + Sync, const N: usize>(
        &mut self,
        start: &str,
        values: &[T],
        numbers: impl Fn(T) -> [f32; N] + Sync,
    ) -> io::Result<()> {
        self.file.put(start).put(" [\n");
        self.file.rows(values.len(), |row, text| _ = text.floats(numbers(values[row])).put(",\n"))?;
        self.file.put("] }\n");
        Ok(())
    }

    fn indices(&mut self, field: &str, geometry: &Geometry, indices: &[u32]) -> io::Result<()> {
        self.file.put(field).put("Index [\n");
        self.file.rows(geometry.ends.len(), |element, text| {
            indices[geometry.element(element)].iter().for_each(|&index| _ = text.put(" ").integer(index));
            text.put(" -1\n");
        })?;
        self.file.put("]\n");
        Ok(())
    }
}

fn write_material(text: &mut Text, material: &Material, glows: bool) {
    const LUMINANCE: Vec3 = Vec3::new(0.299, 0.587, 0.114);
    let (diffuse, emissive) = if glows { (Vec3::ZERO, material.color) } else { (material.color, material.emissive) };
    let ambient = (material.ambient.dot(LUMINANCE) / diffuse.dot(LUMINANCE).max(f32::EPSILON)).min(1.0);
    text.put(" diffuseColor")
        .floats(diffuse)
        .put(" emissiveColor")
        .floats(emissive)
        .put(" specularColor")
        .floats(material.specular);
    text.put(" ambientIntensity").floats([ambient]).put(" shininess").floats([material.shininess]);
    text.put(" transparency").floats([1.0 - material.alpha]).put(" }\n");
}

fn texts(value: &Value) -> Vec<Cow<'_, str>> {
    match value {
        Value::String(text) => vec![text.into()],
        Value::Array(values) if values.iter().all(Value::is_string) => values.iter().flat_map(texts).collect(),
        other => vec![other.to_string().into()],
    }
}

/// One string is written without brackets, which suits a field of either one or many.
fn strings(text: &mut Text, strings: Vec<Cow<str>>) {
    let [open, close] = if strings.len() == 1 { ["", "\n"] } else { [" [", " ]\n"] };
    text.put(open);
    for string in strings {
        let safe = string.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "?");
        text.put(" \"").put(&safe.replace('\\', "\\\\").replace('"', "\\\"")).put("\"");
    }
    text.put(close);
}

fn boolean(value: bool) -> &'static str {
    if value { " TRUE" } else { " FALSE" }
}

fn axis_angle(rotation: DQuat) -> [f32; 4] {
    let (axis, angle) = rotation.to_axis_angle();
    axis.extend(angle).as_vec4().into()
}
