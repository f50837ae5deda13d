//! The binary buffer and its accessors.
//!
//! The buffer is never whole in memory. It is a list of arrays: some are the scene's own and are written as they are,
//! and the others are computed piece by piece while earlier pieces are being written.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use bytemuck::Pod;
use byteorder::{ByteOrder, LittleEndian};
use gltf_json as json;
use json::accessor::{ComponentType, GenericComponentType, Type};
use json::buffer::Target;
use json::validation::Checked::Valid;

use crate::parallel;
use crate::write::mark::BINARY_TRAILER_BYTES;

/// How much one thread computes at a time. It is small enough to stay in the cache until it is written.
pub(super) const PIECE_BYTES: usize = 64 << 10;

pub(super) type AccessorId = json::Index<json::Accessor>;

/// One element of an accessor.
pub(super) trait Element: Pod + Sync {
    const COMPONENT: ComponentType;
    const SHAPE: Type;

    fn write(self, bytes: &mut [u8]);
}

impl Element for u16 {
    const COMPONENT: ComponentType = ComponentType::U16;
    const SHAPE: Type = Type::Scalar;

    fn write(self, bytes: &mut [u8]) {
        LittleEndian::write_u16(bytes, self);
    }
}

impl Element for u32 {
    const COMPONENT: ComponentType = ComponentType::U32;
    const SHAPE: Type = Type::Scalar;

    fn write(self, bytes: &mut [u8]) {
        LittleEndian::write_u32(bytes, self);
    }
}

impl<const N: usize> Element for [f32; N]
where
    Self: Pod,
{
    const COMPONENT: ComponentType = ComponentType::F32;
    const SHAPE: Type = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4][N - 1];

    fn write(self, bytes: &mut [u8]) {
        LittleEndian::write_f32_into(&self, bytes);
    }
}

/// The content of one accessor.
pub(super) struct Array<'s> {
    part: Part<'s>,
    count: usize,
    component: ComponentType,
    shape: Type,
    min_max: Option<[json::Value; 2]>,
}

impl<'s> Array<'s> {
    /// Elements that are already in memory.
    pub fn stored<T: Element>(elements: &'s [T]) -> Self {
        if cfg!(target_endian = "big") {
            return Self::computed(elements.len(), |index| elements[index]);
        }
        Self::of::<T>(Part::Stored(bytemuck::cast_slice(elements)), elements.len())
    }

    /// Elements that are computed when they are written.
    pub fn computed<T: Element>(count: usize, element: impl Fn(usize) -> T + Sync + 's) -> Self {
        let compute = move |indices: Range<usize>| {
            let mut bytes = vec![0; indices.len() * size_of::<T>()];
            for (index, place) in indices.zip(bytes.chunks_exact_mut(size_of::<T>())) {
                element(index).write(place);
            }
            bytes
        };
        Self::of::<T>(Part::Computed { count, width: size_of::<T>(), compute: Box::new(compute) }, count)
    }

    pub fn owned<T: Element>(elements: Vec<T>) -> Self {
        Self::computed(elements.len(), move |index| elements[index])
    }

    fn of<T: Element>(part: Part<'s>, count: usize) -> Self {
        Self { part, count, component: T::COMPONENT, shape: T::SHAPE, min_max: None }
    }

    /// States the least and greatest value of each component, as positions and key times must.
    pub fn between<const N: usize>(self, min: [f32; N], max: [f32; N]) -> Self {
        Self { min_max: Some([min.into(), max.into()]), ..self }
    }
}

enum Part<'s> {
    Stored(&'s [u8]),
    Computed { count: usize, width: usize, compute: Box<dyn Fn(Range<usize>) -> Vec<u8> + Sync + 's> },
}

impl Part<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Stored(bytes) => bytes.len(),
            Self::Computed { count, width, .. } => count * width,
        }
    }

    /// A stored part takes no work, so it is one piece however long it is.
    fn piece_count(&self) -> usize {
        match self {
            Self::Stored(_) => 1,
            Self::Computed { count, width, .. } => count.div_ceil(PIECE_BYTES.div_ceil(*width)),
        }
    }

    fn piece(&self, number: usize) -> Cow<'_, [u8]> {
        match self {
            Self::Stored(bytes) => Cow::Borrowed(bytes),
            Self::Computed { count, width, compute } => {
                let step = PIECE_BYTES.div_ceil(*width);
                compute(number * step..(*count).min((number + 1) * step)).into()
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Buffer<'s> {
    parts: Vec<Part<'s>>,
    length: usize,
    views: Vec<json::buffer::View>,
    accessors: Vec<json::Accessor>,
}

impl<'s> Buffer<'s> {
    /// No view covers the prefix.
    pub fn starting_with(prefix: &'static [u8]) -> Self {
        Self { parts: vec![Part::Stored(prefix)], length: prefix.len(), ..Self::default() }
    }

    /// This includes the checksum, which the caller writes after [`write`](Self::write).
    pub fn len(&self) -> usize {
        self.length + BINARY_TRAILER_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.views.is_empty()
    }

    pub fn add_image(&mut self, bytes: &'s [u8]) -> json::Index<json::buffer::View> {
        self.add_view(Part::Stored(bytes), None)
    }

    /// `target` is for vertices and indices, and not for animation.
    pub fn add(&mut self, array: Array<'s>, target: Option<Target>) -> AccessorId {
        let view = self.add_view(array.part, target);
        let [min, max] = array.min_max.map_or([None, None], |min_max| min_max.map(Some));
        let accessor = json::Accessor {
            buffer_view: Some(view),
            count: array.count.into(),
            component_type: Valid(GenericComponentType(array.component)),
            type_: Valid(array.shape),
            min,
            max,
            byte_offset: None,
            normalized: false,
            sparse: None,
            name: None,
            extensions: None,
            extras: None,
        };
        json::Index::push(&mut self.accessors, accessor)
    }

    /// Adds `count` numbers that are all zero but for the given ones, whose places must increase.
    pub fn add_sparse(&mut self, count: usize, places: Vec<u32>, values: Vec<[f32; 1]>) -> AccessorId {
        use json::accessor::sparse::{Indices, Sparse, Values};
        let stored_count = places.len().into();
        let indices = Indices {
            buffer_view: self.add_view(Array::owned(places).part, None),
            byte_offset: 0_usize.into(),
            component_type: Valid(json::accessor::IndexComponentType(ComponentType::U32)),
            extensions: None,
            extras: None,
        };
        let id = self.add(Array::owned(values), None);
        let accessor = &mut self.accessors[id.value()];
        accessor.count = count.into();
        accessor.sparse = accessor.buffer_view.take().map(|buffer_view| Sparse {
            count: stored_count,
            indices,
            values: Values { buffer_view, byte_offset: 0_usize.into(), extensions: None, extras: None },
            extensions: None,
            extras: None,
        });
        id
    }

    fn add_view(&mut self, part: Part<'s>, target: Option<Target>) -> json::Index<json::buffer::View> {
        let length = part.len();
        let view = json::buffer::View {
            buffer: json::Index::new(0),
            byte_offset: Some(self.length.into()),
            byte_length: length.into(),
            byte_stride: None,
            target: target.map(Valid),
            name: None,
            extensions: None,
            extras: None,
        };
        self.parts.push(part);
        let padding = length.next_multiple_of(4) - length;
        if padding > 0 {
            self.parts.push(Part::Stored(&[0; 3][..padding]));
        }
        self.length += length + padding;
        json::Index::push(&mut self.views, view)
    }

    /// Moves the accessors and views into the JSON, once all have been added.
    pub fn describe(&mut self, root: &mut json::Root, uri: Option<String>) {
        root.push(json::Buffer { byte_length: self.len().into(), uri, name: None, extensions: None, extras: None });
        root.accessors = std::mem::take(&mut self.accessors);
        root.buffer_views = std::mem::take(&mut self.views);
    }

    pub fn write(&self, out: &mut (impl Write + Send)) -> io::Result<()> {
        let mut pieces = self.parts.iter().flat_map(|part| (0..part.piece_count()).map(move |number| (part, number)));
        // Small parts go to a thread together, since handing one over costs more than computing it.
        let batches = std::iter::from_fn(|| {
            let mut batch = Vec::new();
            let mut bytes = 0;
            while bytes < PIECE_BYTES
                && let Some((part, number)) = pieces.next()
            {
                bytes += part.len();
                batch.push((part, number));
            }
            (!batch.is_empty()).then_some(batch)
        });
        parallel::in_order(
            batches,
            |batch| batch.into_iter().map(|(part, number)| part.piece(number)).collect::<Vec<_>>(),
            |pieces| pieces.iter().try_for_each(|piece| out.write_all(piece)),
        )
    }
}
