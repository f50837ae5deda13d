//! The nodes that hold others: which children each draws, and which changes of state it lets out.

use glam::DAffine3;

use super::nodes::{self, KIT_PARTS, Kind};
use super::state::{Attributes, State};
use super::{BuiltObject, Reader, timed, transforms, viewing};
use crate::normalize::context::{Context, source_id_of, source_id_of_file};
use crate::report::Result;
use crate::syntax::{Node, Version};

impl<'a> Reader<'a> {
    pub(super) fn visit_group(
        &mut self,
        cx: &mut Context<'a, '_>,
        kind: Kind,
        node: Node<'a>,
        state: &mut State<'a>,
    ) -> Result<()> {
        match kind {
            Kind::Separator => self.visit_all(cx, node.children(), &mut { *state }),
            Kind::TransformSeparator => {
                let before = state.transform;
                self.visit_all(cx, node.children(), state)?;
                state.transform = before;
                Ok(())
            }
            Kind::Switch => self.visit_switch(cx, node, nodes::Switch::read(node)?.which_child, state),
            Kind::Blinker => {
                let chosen = timed::first_child(node, &mut cx.diagnostics)?;
                self.visit_switch(cx, node, chosen, state)
            }
            Kind::LOD | Kind::LevelOfDetail => {
                let before = *state;
                cx.draw_best_level(node.children(), |cx, level| {
                    *state = before;
                    self.visit(cx, level, state)
                })
            }
            Kind::WWWInline | Kind::File | Kind::Array | Kind::MultipleCopy if state.attributes.cameras_only => Ok(()),
            Kind::WWWInline => self.visit_file(cx, node, &mut { *state }),
            Kind::File => self.visit_file(cx, node, state),
            Kind::Array | Kind::MultipleCopy => self.visit_copies(cx, kind, node, state),
            Kind::AppearanceKit => self.visit_kit(cx, kind, node, state),
            _ if kind.is_kit() => self.visit_kit(cx, kind, node, &mut { *state }),
            _ => self.visit_all(cx, node.children(), state),
        }
    }

    /// A ShapeKit, a LightKit and a CameraKit each have one part even if it is not written. It is read from the kit's own
    /// node, and so has the default of every field.
    fn visit_kit(&mut self, cx: &mut Context<'a, '_>, kind: Kind, kit: Node<'a>, state: &mut State<'a>) -> Result<()> {
        for part in KIT_PARTS {
            match (kit.value(part), kind, part) {
                (Some(value), ..) => self.visit_all(cx, value.node(), state)?,
                (None, Kind::CameraKit, "camera") => viewing::add_camera(cx, Kind::PerspectiveCamera, kit, state)?,
                _ if state.attributes.cameras_only => {}
                (None, Kind::ShapeKit, "shape") => self.shapes.draw(cx, Kind::Cube, kit, state)?,
                (None, Kind::LightKit, "light") => {
                    viewing::add_light(cx, Kind::DirectionalLight, kit, state.transform)?
                }
                _ => {}
            }
        }
        self.visit_all(cx, kit.children(), state)
    }

    fn visit_switch(
        &mut self,
        cx: &mut Context<'a, '_>,
        node: Node<'a>,
        mut chosen: i32,
        state: &mut State<'a>,
    ) -> Result<()> {
        const ALL: i32 = -3;
        const INHERIT: i32 = -2;
        if chosen == INHERIT {
            self.inherited_choice_count += 1;
            chosen = state.attributes.choice.unwrap_or(-1);
            // An inherited number goes round the children again.
            if chosen >= 0 {
                chosen %= node.child_slots().count().max(1) as i32;
            }
        } else {
            state.attributes.choice = Some(chosen);
        }
        let mut unchosen = *state;
        unchosen.attributes.cameras_only = true;
        let is_camera = |node: Node| node.kind().contains("Camera");
        for (number, slot) in (0..).zip(node.child_slots()) {
            let Some(child) = slot else { continue };
            if chosen == number || chosen == ALL {
                self.visit(cx, child, state)?;
            } else if *self.has_camera.entry(child).or_insert_with(|| child.descendants().any(is_camera)) {
                self.visit(cx, child, &mut { unchosen })?;
            }
        }
        Ok(())
    }

    /// Reads the file that a WWWInline or a File names. One in VRML 1.0 inherits the attributes.
    fn visit_file(&mut self, cx: &mut Context<'a, '_>, node: Node<'a>, state: &mut State<'a>) -> Result<()> {
        let Some(document) = cx.find_inline(nodes::File::read(node)?.name, node.place())? else { return Ok(()) };
        let mut unchanged = *state;
        // A file that names its own unit is not scaled by a Units node as well.
        if document.length_unit().is_some() {
            unchanged.change_unit(cx.assumed_unit(), cx.assumed_unit());
        }
        unchanged.attributes = Attributes::default();
        let state = if document.version == Version::Vrml1 { state } else { &mut unchanged };
        self.place_object(cx, source_id_of_file(document), true, state, |reader, cx, outer| {
            let mut after = State { transform: DAffine3::IDENTITY, attributes: outer.attributes };
            let offset = cx.inline_matrix(document, DAffine3::IDENTITY);
            let object =
                cx.draw_inline(document, outer.transform * offset, node.place(), |cx| match document.version {
                    Version::Vrml1 => reader.visit_all(cx, document.roots(), &mut after),
                    Version::Vrml2 => reader.vrml2.read_document(cx, document),
                })?;
            Ok(Some(BuiltObject { object, offset, after }))
        })
    }

    /// Each copy is an object. They are all the same one, unless something in them depends on their number or place.
    fn visit_copies(&mut self, cx: &mut Context<'a, '_>, kind: Kind, node: Node<'a>, state: &State<'a>) -> Result<()> {
        let limit = cx.options.limits.instances;
        let places = transforms::copies(kind, node, (self.copy_count, limit), &mut cx.diagnostics)?;
        self.copy_count += places.len() as u64;
        let mut same_for_all = None;
        for (number, place) in (0..).zip(places) {
            let at = state.transform * place;
            if let Some(object) = same_for_all {
                cx.builder.place_again(object, at)?;
                continue;
            }
            let counts_before = (self.reset_count, self.inherited_choice_count);
            let mut inner = State { transform: DAffine3::IDENTITY, attributes: state.attributes };
            inner.attributes.choice = Some(number);
            cx.builder.open(None)?;
            self.within(at, |reader| reader.visit_all(cx, node.children(), &mut inner))?;
            let object = cx.builder.close(source_id_of(node), at)?;
            if (self.reset_count, self.inherited_choice_count) == counts_before {
                same_for_all = Some(object);
            }
        }
        Ok(())
    }
}
