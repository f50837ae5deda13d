//! Changes some records of a Halo 1 JMS file, and leaves every other byte as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use glam::DVec3;

use super::jms::{Layout, read_with_layout};
use super::material::split_symbols;
use super::tokens::{Expected, Tokens};
use super::{Level, Triangle};

/// What changes in the lists of a JMS file. Records keep their order, and new ones come after them.
#[derive(Default)]
pub(in crate::halo) struct Revision {
    pub materials: Vec<NewMaterial>,
    /// By their numbers. A triangle of the file that is given as `None` is deleted.
    pub triangles: BTreeMap<u32, Option<NewTriangle>>,
}

#[derive(Clone)]
pub(in crate::halo) struct NewMaterial {
    /// It differs from the original's only in its symbols.
    pub name: String,
    pub original: u32,
}

pub(in crate::halo) struct NewTriangle {
    /// The triangle of the file that it takes its region, its nodes and its texture from.
    pub origin: u32,
    pub material: u32,
    pub corners: [NewCorner; 3],
}

pub(in crate::halo) enum NewCorner {
    /// The vertex that the origin has at this corner.
    Kept(usize),
    Made(NewVertex),
}

pub(in crate::halo) struct NewVertex {
    /// The triangle and the corner of the file whose position it has, digit for digit.
    pub triangle: u32,
    pub corner: usize,
    /// The share that each corner of the origin has in its UV and its normal.
    pub weights: DVec3,
    pub shading: Shading,
}

pub(in crate::halo) enum Shading {
    Kept,
    /// The normal is reversed, unless it already points to the side that this one does.
    Facing(DVec3),
    Flat(DVec3),
}

impl Level {
    /// A level with the faces that the revised file has.
    pub(in crate::halo) fn revised(&self, revision: &Revision) -> Self {
        let mut triangles: BTreeMap<_, _> = (0..).zip(self.triangles.iter().copied()).collect();
        for (&number, new) in &revision.triangles {
            let Some(NewTriangle { origin, material, corners }) = new else {
                triangles.remove(&number);
                continue;
            };
            let origin = self.triangles[*origin as usize];
            let corners = corners.each_ref().map(|corner| match corner {
                NewCorner::Kept(corner) => origin.corners[*corner],
                NewCorner::Made(vertex) => self.triangles[vertex.triangle as usize].corners[vertex.corner],
            });
            triangles.insert(number, Triangle { corners, material: *material, ..origin });
        }
        let mut level = Self { triangles: triangles.into_values().collect(), ..self.clone() };
        level.materials.extend(revision.materials.iter().map(|material| material.name.clone()));
        level
    }
}

/// The revised file. `bytes` must be those that the level was read from, in this encoding.
pub(in crate::halo) fn rewrite(bytes: &[u8], encoding: &'static Encoding, revision: &Revision) -> Expected<Vec<u8>> {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((encoding, 0));
    let (mark, body) = bytes.split_at(mark_length);
    let file = File::new(body, encoding);
    let mut tokens = Tokens::new(&file.text);
    let version = tokens.integer()?;
    let (level, layout) = read_with_layout(version, &mut tokens)?;
    let mut editor = Editor {
        materials: file.list(layout.materials, |tokens| tokens.skip_names(2))?,
        vertices: file.list(layout.vertices, |tokens| tokens.skip(layout.vertex_fields))?,
        triangles: file.list(layout.triangles, |tokens| tokens.skip(layout.material_field + 4))?,
        file: &file,
        level,
        layout,
    };
    for material in &revision.materials {
        editor.add_material(material)?;
    }
    for (&number, triangle) in &revision.triangles {
        editor.set_triangle(number as usize, triangle.as_ref())?;
    }
    let splices = [editor.materials, editor.vertices, editor.triangles].into_iter().flat_map(|list| list.finish(&file));
    Ok([mark, &file.spliced(0..file.text.len(), splices), &body[file.text.len() * file.unit..]].concat())
}

struct File<'b> {
    /// All that follows the byte order mark.
    body: &'b [u8],
    encoding: &'static Encoding,
    /// How many bytes a code unit has.
    unit: usize,
    /// A character for each code unit, in which all that is not ASCII reads as a letter. So a place in this text is a
    /// place in the bytes, whatever the encoding.
    text: String,
}

/// Puts bytes in place of some of the text.
struct Splice {
    place: Range<usize>,
    bytes: Vec<u8>,
}

impl<'b> File<'b> {
    fn new(body: &'b [u8], encoding: &'static Encoding) -> Self {
        let unit = if encoding == UTF_16LE || encoding == UTF_16BE { 2 } else { 1 };
        let character = |code: &[u8]| match *code {
            [low @ ..0x80] => char::from(low),
            [low @ ..0x80, 0] if encoding == UTF_16LE => char::from(low),
            [0, low @ ..0x80] if encoding == UTF_16BE => char::from(low),
            _ => 'x',
        };
        Self { body, encoding, unit, text: body.chunks_exact(unit).map(character).collect() }
    }

    fn encode(&self, ascii: &str) -> Vec<u8> {
        match self.unit {
            1 => ascii.into(),
            _ if self.encoding == UTF_16LE => ascii.bytes().flat_map(|low| [low, 0]).collect(),
            _ => ascii.bytes().flat_map(|low| [0, low]).collect(),
        }
    }

    fn bytes(&self, place: Range<usize>) -> &'b [u8] {
        &self.body[place.start * self.unit..place.end * self.unit]
    }

    fn put(&self, place: Range<usize>, ascii: &str) -> Splice {
        Splice { place, bytes: self.encode(ascii) }
    }

    /// The bytes of a part of the file, with splices that are in order.
    fn spliced(&self, part: Range<usize>, splices: impl IntoIterator<Item = Splice>) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut done = part.start;
        for splice in splices {
            bytes.extend_from_slice(self.bytes(done..splice.place.start));
            bytes.extend(splice.bytes);
            done = splice.place.end;
        }
        bytes.extend_from_slice(self.bytes(done..part.end));
        bytes
    }

    fn list(&self, start: usize, skip_record: impl Fn(&mut Tokens) -> Expected<()>) -> Expected<List> {
        let mut tokens = Tokens::starting_at(&self.text, start);
        let length = tokens.count()?;
        let count = tokens.last();
        let mut record = |_| {
            let start = tokens.last().end;
            skip_record(&mut tokens).map(|()| start..tokens.last().end)
        };
        let records = (0..length).map(&mut record).collect::<Expected<_>>()?;
        Ok(List { count, records, length, splices: Vec::new(), added: Vec::new() })
    }

    /// The places of the first numbers of a record.
    fn fields(&self, record: &Range<usize>, count: usize) -> Expected<Vec<Range<usize>>> {
        let mut tokens = Tokens::starting_at(&self.text, record.start);
        (0..count).map(|_| tokens.skip(1).map(|()| tokens.last())).collect()
    }
}

/// One of the file's lists, and what has been done to it.
struct List {
    count: Range<usize>,
    /// Each has the blanks before it, so a copy has the file's own line ends.
    records: Vec<Range<usize>>,
    /// How many records it has now.
    length: usize,
    splices: Vec<Splice>,
    added: Vec<u8>,
}

impl List {
    /// Adds a changed copy of a record, and gives its number.
    fn add(&mut self, original: u32, splices: Vec<Splice>, file: &File) -> usize {
        self.added.extend(file.spliced(self.records[original as usize].clone(), splices));
        self.length += 1;
        self.length - 1
    }

    fn finish(self, file: &File) -> impl Iterator<Item = Splice> + use<> {
        let count = (self.length != self.records.len()).then(|| file.put(self.count.clone(), &self.length.to_string()));
        let end = self.records.last().unwrap_or(&self.count).end;
        count.into_iter().chain(self.splices).chain([Splice { place: end..end, bytes: self.added }])
    }
}

struct Editor<'f> {
    file: &'f File<'f>,
    level: Level,
    layout: Layout,
    materials: List,
    vertices: List,
    triangles: List,
}

impl Editor<'_> {
    /// Only the symbols are written anew, so the rest of the name keeps its bytes.
    fn add_material(&mut self, material: &NewMaterial) -> Expected<()> {
        let file = self.file;
        let mut tokens = Tokens::starting_at(&file.text, self.materials.records[material.original as usize].start);
        let name = tokens.name()?;
        let start = tokens.last().start + file.text[tokens.last()].find(name).unwrap_or_default();
        let end = start + name.len();
        let [old_before, _, old_after] = split_symbols(name);
        let [before, _, after] = split_symbols(&material.name);
        let splices =
            vec![file.put(start..start + old_before.len(), before), file.put(end - old_after.len()..end, after)];
        self.materials.add(material.original, splices, file);
        Ok(())
    }

    fn set_triangle(&mut self, number: usize, triangle: Option<&NewTriangle>) -> Expected<()> {
        let place = self.triangles.records.get(number).cloned();
        let Some(triangle) = triangle else {
            self.triangles.length -= usize::from(place.is_some());
            self.triangles.splices.extend(place.map(|place| self.file.put(place, "")));
            return Ok(());
        };
        let origin = self.level.triangles[triangle.origin as usize];
        let mut values = vec![triangle.material];
        for corner in &triangle.corners {
            values.push(match corner {
                NewCorner::Kept(corner) => origin.corners[*corner],
                NewCorner::Made(vertex) => self.add_vertex(vertex, origin.corners)?,
            });
        }
        let old_values = [origin.material].into_iter().chain(origin.corners);
        let first = self.layout.material_field;
        let fields = self.file.fields(&self.triangles.records[triangle.origin as usize], first + 4)?;
        let changed =
            fields.into_iter().skip(first).zip(values.into_iter().zip(old_values)).filter(|(_, (new, old))| new != old);
        let splices: Vec<_> = changed.map(|(field, (value, _))| self.file.put(field, &value.to_string())).collect();
        // A triangle that has a place in the file is its own origin.
        if place.is_some() {
            self.triangles.splices.extend(splices);
        } else {
            self.triangles.add(triangle.origin, splices, self.file);
        }
        Ok(())
    }

    fn add_vertex(&mut self, vertex: &NewVertex, origin: [u32; 3]) -> Expected<u32> {
        let file = self.file;
        let Layout { position_field, normal_field, uv_field, vertex_fields, .. } = self.layout;
        let fields_of = |number: u32| file.fields(&self.vertices.records[number as usize], vertex_fields);
        let corners = [fields_of(origin[0])?, fields_of(origin[1])?, fields_of(origin[2])?];
        let nearest = vertex.weights.max_position();
        let own = &corners[nearest];
        // Real files hold broken normals and UVs, which count as zero here.
        let read = |field: &Range<usize>| Tokens::starting_at(&file.text, field.start).float().map_or(0.0, f64::from);
        let blend =
            |field: usize| DVec3::from(corners.each_ref().map(|corner| read(&corner[field]))).dot(vertex.weights);
        let blended_normal = DVec3::from([0, 1, 2].map(|axis| blend(normal_field + axis))).normalize_or_zero();
        let normal = match vertex.shading {
            Shading::Facing(front) if blended_normal.dot(front) < 0.0 => -blended_normal,
            Shading::Kept | Shading::Facing(_) => blended_normal,
            Shading::Flat(front) => front,
        };
        let point = if own.iter().any(|field| file.text[field.clone()].contains(',')) { "," } else { "." };
        let write =
            |field: usize, value: f64| file.put(own[field].clone(), &format!("{:.6}", value + 0.0).replace('.', point));

        let place = fields_of(self.level.triangles[vertex.triangle as usize].corners[vertex.corner])?;
        let position = (position_field..position_field + 3)
            .map(|field| file.put(own[field].clone(), &file.text[place[field].clone()]));
        let normal = (normal_field..).zip(normal.to_array()).map(|(field, value)| write(field, value));
        let uv = (uv_field..uv_field + 2).map(|field| write(field, blend(field)));
        let splices = position.chain(normal).chain(uv).collect();
        Ok(self.vertices.add(origin[nearest], splices, file) as u32)
    }
}
