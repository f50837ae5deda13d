//! The form of a table of nodes, and the types that their fields can have.
//!
//! A single value is decoded when its node is read. A list stays text until someone asks for it, so that the thread
//! which makes a shape can decode it.

use std::borrow::Cow;

use bytemuck::Pod;
use glam::{DMat4, DQuat, DVec2, DVec3, DVec4, Vec2, Vec3, Vec4};

use super::scope::{Argument, Scoped};
use super::values::axis_angle;
use crate::report::Result;
use crate::scene::far::Points;
use crate::syntax::Value;

/// Declares the nodes of one version of VRML. An entry has one of these forms:
///
/// ```text
/// Cone: Shape { "bottomRadius" bottom_radius: f64 = 1.0, "side" side: bool = true }, ignores ["bboxSize"]
/// Billboard: Grouping = Group, ignores ["axisOfRotation"]
/// ```
///
/// After the node's name comes a variant of the table's own enum `Category`. Each field has its name in the file, its
/// name in Rust, a type that implements [`Field`], and a default if that is not the type's own. A node that has the
/// fields of another names it after `=`. Fields that are legal and change nothing follow `ignores`.
///
/// The table gives an enum `Kind` with a variant for each node, and a struct for each node, whose `read` fills in every
/// field in one pass over what is written.
macro_rules! node_table {
    ($(
        $kind:ident: $category:ident $(($argument:expr))? $(= $base:ident)?
        $({ $($written:literal $field:ident: $type:ty $(= $default:expr)?),* $(,)? })?
        $(, ignores [$($ignored:literal),* $(,)?])?
    )*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[allow(clippy::upper_case_acronyms, reason = "each is named as VRML writes it")]
        pub(in crate::normalize) enum Kind { $($kind),* }

        impl Kind {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($kind) => Some(Self::$kind),)*
                    _ => None,
                }
            }

            pub(super) fn category(self) -> Category {
                match self {
                    $(Self::$kind => Category::$category $(($argument))?,)*
                }
            }

            /// The place of a field among those that this kind of node has.
            pub fn position_of(self, field: &str) -> Option<usize> {
                match self {
                    $(Self::$kind => {
                        const FIELDS: &[&str] = &[$($($written,)*)? $($($ignored,)*)?];
                        FIELDS.iter().position(|&known| known == field)
                            $(.or_else(|| Some(FIELDS.len() + Self::$base.position_of(field)?)))?
                    })*
                }
            }
        }

        $($(
            #[derive(Clone, Copy)]
            #[allow(clippy::upper_case_acronyms, reason = "each is named as VRML writes it")]
            pub(in crate::normalize) struct $kind<'a> {
                $(pub $field: $type,)*
                text: std::marker::PhantomData<&'a str>,
            }

            impl Default for $kind<'_> {
                fn default() -> Self {
                    Self { $($field: node_table!(@default $($default)?),)* text: std::marker::PhantomData }
                }
            }

            #[allow(dead_code, unused_mut, unused_variables, clippy::match_single_binding, clippy::single_match, reason = "nodes have any number of fields")]
            impl<'a> $kind<'a> {
                pub fn read(node: impl Into<$crate::normalize::scope::Scoped<'a>>) -> $crate::report::Result<Self> {
                    let node = node.into();
                    let mut fields = Self::default();
                    $($crate::normalize::table::Field::set_owner(&mut fields.$field, node, $written);)*
                    for (name, argument) in node.arguments() {
                        match name {
                            $($written => $crate::normalize::table::Field::set(&mut fields.$field, argument)?,)*
                            _ => {}
                        }
                    }
                    Ok(fields)
                }

                /// Without a node, every field has its default.
                pub fn read_or_default(node: Option<impl Into<$crate::normalize::scope::Scoped<'a>>>) -> $crate::report::Result<Self> {
                    node.map_or_else(|| Ok(Self::default()), Self::read)
                }
            }
        )?)*
    };
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

pub(super) use node_table;

/// A type that a field can have.
pub(super) trait Field<'a> {
    fn set(&mut self, argument: Argument<'a>) -> Result<()>;

    /// Tells the field its name and its node, whether or not it is written there.
    fn set_owner(&mut self, _node: Scoped<'a>, _name: &'static str) {}
}

macro_rules! single_value {
    ($type:ty, |$value:ident| $decode:expr) => {
        impl Field<'_> for $type {
            fn set(&mut self, Argument { value: $value, .. }: Argument) -> Result<()> {
                *self = $decode;
                Ok(())
            }
        }
    };
}

single_value!(bool, |value| value.boolean()?);
single_value!(i32, |value| value.integer()?);
single_value!(f64, |value| value.finite::<1>()?[0]);
single_value!(DVec2, |value| value.finite()?.into());
single_value!(DVec3, |value| value.finite()?.into());
single_value!(DQuat, |value| axis_angle(value.axis_angle()?));
// The rows of a matrix for row vectors are the columns of one for column vectors.
single_value!(DMat4, |value| DMat4::from_cols_array(&value.finite()?));

/// An angle, whatever unit X3D's UNIT statement gives it in the file.
#[derive(Clone, Copy, Default)]
pub(super) struct Angle {
    pub radians: f64,
}

impl Angle {
    fn of(value: Value) -> Result<Self> {
        Ok(Self { radians: value.finite::<1>()?[0] * value.angle_scale() })
    }
}

single_value!(Angle, |value| Angle::of(value)?);
// This is for an angle whose default depends on the file's version.
single_value!(Option<Angle>, |value| Some(Angle::of(value)?));

/// A value as it is written, for an enum, a bit mask or an image.
impl<'a> Field<'a> for Option<Value<'a>> {
    fn set(&mut self, argument: Argument<'a>) -> Result<()> {
        *self = Some(argument.value);
        Ok(())
    }
}

/// What a [`List`] can hold.
pub(super) trait Item: Copy + Send + Sync + 'static {
    fn decode(value: Value<'_>) -> Result<Cow<'_, [Self]>>;
}

impl Item for i32 {
    fn decode(value: Value<'_>) -> Result<Cow<'_, [Self]>> {
        value.list()
    }
}

macro_rules! vector_items {
    ($($type:ty),*) => {
        $(impl Item for $type {
            fn decode(value: Value<'_>) -> Result<Cow<'_, [Self]>> {
                value.vector_list()
            }
        })*
    };
}

vector_items!(f32, Vec2, Vec3, Vec4);

/// A list of numbers or vectors. They need not be finite.
#[derive(Clone, Copy)]
pub(super) struct List<'a, T: Item> {
    pub written: Option<Value<'a>>,
    pub default: &'static [T],
}

impl<T: Item> Default for List<'_, T> {
    fn default() -> Self {
        Self::of(&[])
    }
}

impl<'a, T: Item> List<'a, T> {
    /// A list that holds these items unless the file writes others.
    pub const fn of(default: &'static [T]) -> Self {
        Self { written: None, default }
    }

    pub fn decode(self) -> Result<Vec<T>> {
        self.items().map(Cow::into_owned)
    }

    /// The items, which are borrowed if they were decoded while the file was read.
    pub fn items(self) -> Result<Cow<'a, [T]>> {
        self.written.map_or(Ok(self.default.into()), T::decode)
    }

    /// How many bytes it takes in the file.
    pub fn text_bytes(self) -> usize {
        self.written.map_or(0, Value::written_length)
    }
}

impl<T: Item + Pod> List<'_, T> {
    /// The items as vectors `V` of 64-bit numbers, in which those that are far keep their detail.
    pub fn precise<V: Pod>(self) -> Result<Vec<V>> {
        let numbers = match self.written {
            Some(value) => value.precise_groups(size_of::<V>() / size_of::<f64>())?,
            None => bytemuck::cast_slice::<T, f32>(self.default).iter().map(|&number| number.into()).collect(),
        };
        Ok(bytemuck::pod_collect_to_vec(&numbers))
    }
}

impl<'a> List<'a, Vec3> {
    pub fn points(self) -> Result<Points<'a>> {
        self.written.map_or(Ok(Points { rounded: self.default.into(), exact: None }), Value::points)
    }
}

impl<'a, T: Item> Field<'a> for List<'a, T> {
    fn set(&mut self, argument: Argument<'a>) -> Result<()> {
        self.written.set(argument)
    }
}

/// A list of angles.
#[derive(Clone, Copy, Default)]
pub(super) struct Angles<'a>(List<'a, f32>);

impl Angles<'_> {
    pub fn radians(self) -> Result<Vec<f32>> {
        let scale = self.0.written.map_or(1.0, Value::angle_scale) as f32;
        Ok(self.0.items()?.iter().map(|angle| angle * scale).collect())
    }
}

impl<'a> Field<'a> for Angles<'a> {
    fn set(&mut self, argument: Argument<'a>) -> Result<()> {
        self.0.set(argument)
    }
}

/// A list of axes, each with an angle.
#[derive(Clone, Copy, Default)]
pub(super) struct Rotations<'a>(List<'a, Vec4>);

impl Rotations<'_> {
    pub fn decode(self) -> Result<Vec<DQuat>> {
        let scale = DVec4::new(1.0, 1.0, 1.0, self.0.written.map_or(1.0, Value::angle_scale));
        Ok(self.0.items()?.iter().map(|numbers| axis_angle((numbers.as_dvec4() * scale).into())).collect())
    }
}

impl<'a> Field<'a> for Rotations<'a> {
    fn set(&mut self, argument: Argument<'a>) -> Result<()> {
        self.0.set(argument)
    }
}

/// A string, or a list of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Strings<'a>(pub Option<Value<'a>>);

impl<'a> Strings<'a> {
    pub fn decode(self) -> Result<Vec<Cow<'a, str>>> {
        self.0.map_or(Ok(Vec::new()), Value::strings)
    }
}

impl<'a> Field<'a> for Strings<'a> {
    fn set(&mut self, argument: Argument<'a>) -> Result<()> {
        self.0.set(argument)
    }
}

/// A node, or a list of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Nodes<'a> {
    pub written: Option<Argument<'a>>,
    /// The node that has this field, and the field's name.
    pub owner: Option<(Scoped<'a>, &'static str)>,
}

impl<'a> Nodes<'a> {
    /// The nodes that are written after the field's name. A USE without a DEF holds its place as `None`.
    pub fn slots(self) -> Result<impl Iterator<Item = Option<Scoped<'a>>>> {
        let slots = self.written.map(|argument| argument.value.node_slots()).transpose()?;
        let scope = self.written.map(|argument| argument.scope).unwrap_or_default();
        Ok(slots.into_iter().flatten().map(move |slot| slot.map(|node| Scoped { node, scope })))
    }

    pub fn is_passed_in(self) -> bool {
        self.written.is_some_and(|argument| argument.is_passed_in)
    }

    /// These nodes if the field is written, and otherwise the `others`.
    pub fn or(self, others: Self) -> Self {
        if self.written.is_some() { self } else { others }
    }
}

impl<'a> Field<'a> for Nodes<'a> {
    fn set(&mut self, argument: Argument<'a>) -> Result<()> {
        self.written = Some(argument);
        Ok(())
    }

    fn set_owner(&mut self, node: Scoped<'a>, name: &'static str) {
        self.owner = Some((node, name));
    }
}
