//! Says what was passed over or repaired, and why.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::build::FlawedShape;
use crate::report::{Error, ErrorCode, Place, Result, Warning, WarningCode, Warnings, quote};
use crate::scene::Topology;
use crate::syntax::{Document, Node, Prototype, Version};

pub(super) const SCRIPTS_LEFT_OUT: &str = "scripts are never run, so they and their routes were left out";

/// A failure names this many of the things that were dropped.
const MOST_CAUSES: usize = 8;

/// Nodes that set up a viewer, and are no part of a model.
const ENVIRONMENT: [&str; 5] = ["Background", "Fog", "NavigationInfo", "Sound", "AudioClip"];

/// The NURBS geometry of VRML97's amendment and of X3D.
pub(super) const NURBS_NODES: [&str; 9] = [
    "NurbsCurve",
    "NurbsCurve2D",
    "NurbsPatchSurface",
    "NurbsSet",
    "NurbsSurface",
    "NurbsSweptSurface",
    "NurbsSwungSurface",
    "NurbsTrimmedSurface",
    "TrimmedSurface",
];

pub(super) fn is_behaviour(kind: &str) -> bool {
    kind == "Script" || kind.ends_with("Sensor") || kind.ends_with("Interpolator")
}

/// Whether a node that is not read would probably have moved, scaled or hidden the shapes after it.
fn would_change_others(node: Node) -> bool {
    const TYPE_WORDS: [&str; 9] =
        ["Transform", "Translat", "Rotat", "Scale", "Matrix", "Units", "Squish", "Clip", "Origin"];
    const FIELDS: [&str; 4] = ["translation", "rotation", "scaleFactor", "matrix"];
    let kind = node.kind();
    !kind.contains("Texture")
        && !kind.contains("Dragger")
        && (TYPE_WORDS.iter().any(|word| kind.contains(word)) || node.fields().any(|(name, _)| FIELDS.contains(&name)))
}

/// What keeps a file from drawing anything although nothing of it was lost, if that can be told.
fn why_empty<'a>(document: &'a Document<'a>) -> Option<String> {
    let body_of = |prototype| match prototype {
        Prototype::Defined { body, .. } => Some(body),
        Prototype::External { .. } => None,
    };
    let defined = || document.prototypes().filter_map(|(name, prototype)| Some((name, body_of(prototype)?)));
    let nodes = || document.roots().chain(defined().map(|(_, body)| body)).flat_map(Node::descendants);
    let used: FxHashSet<_> = nodes().filter_map(|node| body_of(node.prototype()?)).map(Node::id).collect();
    let unused: Vec<String> =
        defined().filter(|(_, body)| !used.contains(&body.id())).map(|(name, _)| quote(name)).collect();
    let has_script = || nodes().any(|node| node.kind() == "Script");
    match &unused[..] {
        [] => has_script().then(|| "a Script may make its shapes, but scripts are never run".into()),
        [only] => Some(format!("the PROTO {only} is defined and never used")),
        [first, second] => Some(format!("the PROTOs {first} and {second} are defined and never used")),
        [first, others @ ..] => Some(format!("the PROTO {first} and {} more are defined and never used", others.len())),
    }
}

#[derive(Default)]
pub(super) struct Diagnostics {
    warnings: Warnings,
    /// How often something that might have been drawn was dropped.
    loss_count: usize,
    /// The different causes of those losses, and an error at the first.
    causes: Vec<String>,
    first_loss: Option<Error>,
    /// Whether clocks, interpolators and routes become animations.
    carries_animation: bool,
}

impl Diagnostics {
    pub fn new(carries_animation: bool) -> Self {
        Self { carries_animation, ..Self::default() }
    }

    pub fn warn(&mut self, code: WarningCode, message: impl AsRef<str>, place: Place) {
        self.warnings.add(code, message, Some(place));
    }

    pub fn warn_counted(&mut self, code: WarningCode, message: impl AsRef<str>, place: Place, count: usize) {
        self.warnings.add_counted(code, message, Some(place), count);
    }

    /// Warns that something was dropped which might have been drawn.
    pub fn warn_dropped(&mut self, code: WarningCode, message: impl AsRef<str>, place: Place) {
        self.note_loss(message.as_ref(), place);
        self.warn(code, message, place);
    }

    /// Warns, before all else, of a node that may have been meant to move or hide other shapes.
    pub fn warn_may_be_wrong(&mut self, cause: &str, place: Place) {
        self.warn(WarningCode::MayBeWrong, format!("the model may be wrong: {cause}"), place);
    }

    pub fn loss_count(&self) -> usize {
        self.loss_count
    }

    /// Reports what is wrong with a file as a whole.
    pub fn check_document<'a>(&mut self, document: &'a Document<'a>) -> Result<()> {
        if let Some(error) = &document.cut_off {
            return Err(error.clone());
        }
        if !document.has_header {
            let start = Place { file: document.file, text: document.text, offset: 0 };
            self.warn(WarningCode::NoHeader, format!("no header; read as {}", document.version), start);
        }
        for (name, place) in document.undefined_names() {
            self.warn_dropped(WarningCode::UndefinedName, format!("USE {} has no DEF before it", quote(name)), place);
        }
        if !self.carries_animation || document.version == Version::Vrml1 {
            self.note_behaviour(None, document.routes());
        }
        Ok(())
    }

    pub fn warn_of_repairs(&mut self, document: &Document) {
        document.warn_of_repairs(&mut self.warnings);
    }

    /// Warns of each field that the node's type lacks, that is written twice, or that holds no number.
    /// `position_of` gives a field's place in the list of those that the type has.
    pub fn check_fields(&mut self, node: Node, position_of: impl Fn(&str) -> Option<usize>) {
        let mut seen = 0_u64;
        for (name, value) in node.fields() {
            // An IS may also name an event, which is no field.
            if value.parameter().is_some() {
                continue;
            }
            let (code, what) = match position_of(name).map(|position| 1_u64.unbounded_shl(position as u32)) {
                None if name == "fields" || name == "isA" => continue,
                None => (WarningCode::UnknownField, "is not one of its own, and was skipped"),
                Some(bit) if seen & bit != 0 && node.kind() != "Info" => {
                    (WarningCode::RepeatedField, "is written twice; the last was used")
                }
                Some(_) if value.is_undefined() => (WarningCode::BadValue, "is no number; its default was used"),
                Some(bit) => {
                    seen |= bit;
                    continue;
                }
            };
            self.warn(code, format!("in {}, the field {} {what}", quote(node.kind()), quote(name)), value.place());
        }
    }

    /// Warns of a node that is unknown, or that cannot stand where it does.
    pub fn skip_node(&mut self, node: Node) {
        let kind = node.kind();
        let place = node.place();
        match kind {
            "Script" if self.carries_animation => return self.warn(WarningCode::Animation, SCRIPTS_LEFT_OUT, place),
            // What these do is either carried, or reported with their routes.
            _ if is_behaviour(kind) && self.carries_animation => return,
            _ if is_behaviour(kind) => return self.note_behaviour(Some(place), 1),
            _ => {}
        }
        if ENVIRONMENT.iter().any(|environment| kind.ends_with(environment)) {
            let message = format!("{} is no part of a model, and was left out", quote(kind));
            return self.warn(WarningCode::Environment, message, place);
        }
        if kind.contains("Nurbs") || kind.contains("NURBS") || NURBS_NODES.contains(&kind) {
            let message = format!("NURBS are not converted, so {} was skipped", quote(kind));
            return self.warn_dropped(WarningCode::UnknownNode, message, place);
        }
        let message = format!("the node {} is unknown or cannot stand here, and was skipped", quote(kind));
        // A node that declares its fields and holds no others asks to be ignored by those who do not know it.
        let may_be_ignored = node.fields().any(|(name, _)| name == "fields") && node.children().next().is_none();
        if !may_be_ignored {
            self.note_loss(&message, place);
        }
        if would_change_others(node) {
            self.warn_may_be_wrong(&format!("{message}, though it may move, scale or hide other shapes"), place);
        } else {
            self.warn(WarningCode::UnknownNode, message, place);
        }
    }

    /// Warns of the nodes that stand inside one which cannot have children.
    pub fn skip_children(&mut self, node: Node) {
        for stray in node.children() {
            self.skip_node(stray);
        }
    }

    pub fn cut_cycle(&mut self, what: &str, place: Place) {
        self.warn_dropped(WarningCode::Cycle, format!("{what}; the repeat was left out"), place);
    }

    pub fn warn_clamped(&mut self, place: Place) {
        let message = "a colour, shininess or transparency was brought into the range 0 to 1";
        self.warn(WarningCode::BadValue, message, place);
    }

    /// A radius or a length, which cannot be negative.
    pub fn positive_size(&mut self, size: f64, place: Place) -> f32 {
        if size < 0.0 {
            self.warn(WarningCode::BadValue, "a negative size was taken as positive", place);
        }
        size.abs() as f32
    }

    pub fn report_flaws(&mut self, &FlawedShape { flaws, topology, place }: &FlawedShape) {
        use WarningCode::{BadValue, TooFewValues};
        for (has_flaw, code, message) in [
            (flaws.too_few_normals, TooFewValues, "a shape has too few normals; they were generated"),
            (flaws.too_few_uvs, TooFewValues, "a shape has too few texture coordinates; the default ones were used"),
            (flaws.too_few_colors, TooFewValues, "a shape has too few colours; some were used again"),
            (flaws.null_normal, BadValue, "a normal has no direction, and a generated one stands in"),
        ] {
            if has_flaw {
                self.warn(code, message, place);
            }
        }
        let element = match topology {
            Topology::Faces => "face",
            Topology::Lines => "line",
            Topology::Points => "point",
        };
        let repairs = flaws.repairs;
        for (count, is_loss, what) in [
            (
                repairs.unplaced,
                true,
                "has an index past the last point, or a point that is no number, and was left out",
            ),
            (repairs.too_short, true, "has too few corners, and was left out"),
            (repairs.repeating, false, "names a corner twice in a row, and the repeat was dropped"),
        ] {
            if count == 0 {
                continue;
            }
            let message = format!("a {element} {what}");
            if is_loss {
                self.note_loss(&message, place);
            }
            self.warn_counted(WarningCode::BadGeometry, message, place, count);
        }
    }

    /// Reports that nothing is drawn: as an error if something was dropped on the way, and otherwise as a warning.
    pub fn report_empty<'a>(&mut self, input: &'a Document<'a>) -> Result<()> {
        let cause = why_empty(input).map(|cause| format!(": {cause}")).unwrap_or_default();
        self.warnings.add(WarningCode::Empty, format!("the file holds nothing to draw{cause}"), None);
        let Some(first_loss) = self.first_loss.take() else { return Ok(()) };
        Err(first_loss.with_message(format!("nothing is left to convert: {}", self.causes.join("; also, "))))
    }

    /// The warnings in the order of the `input`, then those in other files, and then those that have no place. Any that
    /// says the model may be wrong comes first.
    pub fn into_warnings(self, input: Option<&Path>) -> Vec<Warning> {
        let input = input.map(|path| path.display().to_string());
        let mut warnings = self.warnings.into_vec();
        warnings.sort_by_cached_key(|warning| {
            let position = warning.location.as_ref().map(|at| (at.file != input, at.file.clone(), at.line, at.column));
            (warning.code != WarningCode::MayBeWrong, position.is_none(), position)
        });
        warnings
    }

    fn note_behaviour(&mut self, place: Option<Place>, count: usize) {
        let message = "scripts, sensors, interpolators and routes were left out; the model is in its initial pose";
        self.warnings.add_counted(WarningCode::Animation, message, place, count);
    }

    /// Notes that something was dropped which might have been drawn, without a warning.
    pub fn note_loss(&mut self, cause: &str, place: Place) {
        self.loss_count += 1;
        self.first_loss.get_or_insert_with(|| Error::new(ErrorCode::NothingLeft, cause).at(place));
        if self.causes.len() < MOST_CAUSES && !self.causes.iter().any(|known| known == cause) {
            self.causes.push(cause.to_owned());
        }
    }
}
