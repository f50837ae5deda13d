//! Indices into the scene's lists. Each has a type of its own, so that one cannot be used with another's list.

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// The index of the item at this position in the list.
            pub fn new(position: usize) -> Self {
                Self(position as u32)
            }

            /// The item's position in the list.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

/// Lets a list of `$item` be indexed by `$id`.
macro_rules! index_by {
    ($id:ty, $item:ty) => {
        impl std::ops::Index<$id> for Vec<$item> {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for Vec<$item> {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self[id.index()]
            }
        }
    };
}

pub(super) use index_by;

id! {
    /// An index into [`Scene::meshes`](super::Scene::meshes).
    MeshId
}
id! {
    /// An index into [`Scene::materials`](super::Scene::materials).
    MaterialId
}
id! {
    /// An index into [`Scene::images`](super::Scene::images).
    ImageId
}
id! {
    /// An index into [`Scene::clocks`](super::Scene::clocks).
    ClockId
}
