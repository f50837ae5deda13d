//! Traverses VRML 2.0, in which a node inherits nothing but its transform.

mod appearance;
mod nodes;
mod scope;
mod shapes;

use std::borrow::Cow;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

pub(super) use self::scope::Arguments;
use self::scope::{Scope, ScopeKey, Scoped};
use super::fixtures::{Mount, spot};
use super::objects::{ObjectId, Objects};
use super::{Normalizer, values};
use crate::report::Result;
use crate::scene::{Camera, LightKind};
use crate::syntax::{Document, Fields};

type Named<'a> = (Scoped<'a>, Option<Cow<'a, str>>);

#[derive(Default)]
pub(super) struct Memory<'a> {
    scopes: FxHashMap<ScopeKey<'a>, Scope<'a>>,
    /// What each node that may be drawn again became under each name, and where that stands from the node.
    objects: FxHashMap<Named<'a>, (ObjectId, DAffine3)>,
    /// The same for named geometry, under each appearance.
    geometry: FxHashMap<(Scoped<'a>, appearance::Key), ObjectId>,
}

impl<'a> Normalizer<'a, '_> {
    pub(super) fn draw_vrml2(&mut self, document: &'a Document<'a>) -> Result<()> {
        let mut roots = document.roots().map(|node| Scoped { node, scope: Scope::default() });
        roots.try_for_each(|root| self.draw_child(root, DAffine3::IDENTITY, false))
    }

    /// Draws a node that stands among children. One that is `passed_in` by IS may stand in several places.
    fn draw_child(&mut self, written: Scoped<'a>, at: DAffine3, passed_in: bool) -> Result<()> {
        let Some(scoped @ Scoped { node, .. }) = self.expand(written)? else { return Ok(()) };
        let is_instance = scoped != written;
        let name = written.node.name().or_else(|| is_instance.then(|| written.node.kind().into()));
        let mount = |name, default_position| Mount { name, default_position, at, place: node.place() };
        match node.kind() {
            "Viewpoint" => {
                let name = name.or(Some(scoped.string("description")?)).filter(|name| !name.is_empty());
                let camera = Camera::Perspective { field_of_view: scoped.float("fieldOfView", FRAC_PI_4)? };
                self.add_camera(scoped, camera, mount(name, DVec3::Z * 10.0))
            }
            "DirectionalLight" => self.add_light(scoped, LightKind::Directional, mount(name, DVec3::ZERO)),
            "PointLight" => self.add_light(scoped, LightKind::Point, mount(name, DVec3::ZERO)),
            "SpotLight" => {
                let cone = spot(scoped.float("beamWidth", FRAC_PI_2)?, scoped.float("cutOffAngle", FRAC_PI_4)?);
                self.add_light(scoped, cone, mount(name, DVec3::ZERO))
            }
            "WorldInfo" => self.add_fields_as_properties(scoped, &["title", "info"]),
            kind if name.is_some() || passed_in || kind == "Anchor" => {
                let may_return = is_instance || passed_in || node.is_shared();
                self.draw_object(scoped, name, at, may_return)
            }
            _ => self
                .inside(node, |normalizer| normalizer.draw_content(scoped, at * local_transform(scoped)?, false))
                .map(drop),
        }
    }

    fn draw_object(
        &mut self,
        scoped: Scoped<'a>,
        name: Option<Cow<'a, str>>,
        at: DAffine3,
        may_return: bool,
    ) -> Result<()> {
        let key = (scoped, name);
        if let Some(&(object, origin)) = self.vrml2.objects.get(&key) {
            return self.place_again(object, at * origin);
        }
        let Scoped { node, .. } = scoped;
        let built = self.inside(node, |normalizer| {
            let origin = local_transform(scoped)?;
            normalizer.open_object(key.1.clone())?;
            match node.kind() {
                "Anchor" => normalizer.add_fields_as_properties(scoped, &["url", "description"])?,
                "Transform" if node.name().is_some() => normalizer.change_object(Objects::keep_if_empty)?,
                _ => {}
            }
            normalizer.draw_content(scoped, DAffine3::IDENTITY, true)?;
            Ok((normalizer.close_object(node.id().0, at * origin)?, origin))
        })?;
        if let Some(built) = built.filter(|_| may_return) {
            self.vrml2.objects.insert(key, built);
        }
        Ok(())
    }

    fn draw_content(&mut self, scoped: Scoped<'a>, at: DAffine3, is_object: bool) -> Result<()> {
        let Scoped { node, .. } = scoped;
        // X3D calls every list of children by that name.
        let field = ["choice", "level"].into_iter().find(|field| scoped.value(field).is_some()).unwrap_or("children");
        let passed_in = scoped.is_passed_in(field);
        let draw = |normalizer: &mut Self, child| normalizer.draw_child(child, at, passed_in);
        match node.kind() {
            "Shape" => self.draw_vrml2_shape(scoped, at, is_object),
            "Inline" => match scoped.value("url") {
                Some(urls) => self.inline(&urls.strings()?, urls.place(), at, Default::default()),
                None => Ok(()),
            },
            "Switch" => {
                let chosen = usize::try_from(scoped.integer("whichChoice", -1)?).unwrap_or(usize::MAX);
                scoped.slots(field)?.get(chosen).copied().flatten().map_or(Ok(()), |child| draw(self, child))
            }
            "LOD" => self.draw_best_level(scoped.slots(field)?.into_iter().flatten(), draw),
            "Group" | "StaticGroup" | "Transform" | "Anchor" | "Billboard" | "Collision" => {
                scoped.slots(field)?.into_iter().flatten().try_for_each(|child| draw(self, child))
            }
            _ => {
                self.skip_node(node);
                Ok(())
            }
        }
    }

    fn add_fields_as_properties(&mut self, scoped: Scoped<'a>, fields: &[&'a str]) -> Result<()> {
        fields.iter().try_for_each(|&field| self.add_properties(field.into(), scoped.strings(field)?))
    }
}

fn local_transform(scoped: Scoped) -> Result<DAffine3> {
    if scoped.node.kind() == "Transform" { values::transform(scoped, "scale") } else { Ok(DAffine3::IDENTITY) }
}
