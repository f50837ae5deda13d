//! Face sets, line sets and point sets.

use std::io;

use glam::{DVec3, Vec4};

use super::output::Output;
use super::routes::Values;
use super::values::boolean;
use crate::scene::{Attribute, Geometry, Material, Topology, Track, is_convex};
use crate::write::far;
use crate::write::text::TextFile;

/// `morphs` are the tracks that change the geometry's shape.
pub(super) fn write<'w>(
    out: &mut Output<'w, '_>,
    geometry: &'w Geometry,
    material: &Material,
    morphs: &[&'w Track],
) -> io::Result<()> {
    let Geometry { topology, points, corners, normals, uvs, colors, .. } = geometry;
    // VRML's vertex colours replace the material's, where the scene's multiply it.
    let tinted = |color: Vec4| (color.truncate() * material.color).to_array();
    let start_morphing_field = |out: &mut Output<'w, '_>, field: &str, values, input| {
        out.file.put(field).put(" ");
        if !morphs.is_empty() {
            let name = out.define(field);
            for track in morphs {
                out.routes.add(track, values, &name, input);
            }
        }
    };
    out.file.put("geometry ");
    match topology {
        Topology::Points => {
            // A PointSet has no indices, so each corner is written out.
            out.file.put("PointSet {\n");
            start_morphing_field(out, "coord", Values::Points(geometry), "point");
            coordinate(&mut out.file, geometry, corners.len(), |row| corners[row])?;
            if let Some(colors) = colors {
                let color = |index| tinted(colors.values[index as usize]);
                list(&mut out.file, "color Color { color", colors.indices(corners), color)?;
            }
            out.file.put("}\n");
            return Ok(());
        }
        Topology::Lines => {
            out.file.put("IndexedLineSet {\n");
        }
        Topology::Faces => {
            let convex = geometry.elements().all(|face| is_convex(points, &corners[face]));
            let text = out.file.put("IndexedFaceSet {\nsolid").put(boolean(!material.double_sided));
            text.put(" convex").put(boolean(convex)).put("\n");
            if let Some(normals) = normals {
                start_morphing_field(out, "normal", Values::Normals(geometry), "vector");
                list(&mut out.file, "Normal { vector", &normals.values, |normal| normal.to_array())?;
                own_indices(&mut out.file, "normalIndex", geometry, normals)?;
            }
            if let Some(uvs) = uvs {
                list(&mut out.file, "texCoord TextureCoordinate { point", &uvs.values, |uv| uv.to_array())?;
                own_indices(&mut out.file, "texCoordIndex", geometry, uvs)?;
            }
        }
    }
    if let Some(colors) = colors {
        list(&mut out.file, "color Color { color", &colors.values, tinted)?;
        own_indices(&mut out.file, "colorIndex", geometry, colors)?;
    }
    start_morphing_field(out, "coord", Values::Points(geometry), "point");
    coordinate(&mut out.file, geometry, points.len(), |row| row as u32)?;
    indices(&mut out.file, "coordIndex", geometry, corners)?;
    out.file.put("}\n");
    Ok(())
}

/// Writes a Coordinate node of `count` rows, each with one of the geometry's points.
fn coordinate(
    file: &mut TextFile,
    geometry: &Geometry,
    count: usize,
    point_in_row: impl Fn(usize) -> u32 + Sync,
) -> io::Result<()> {
    file.put("Coordinate { point [\n");
    file.rows(count, |row, text| {
        far::put_point(text, geometry, point_in_row(row), DVec3::ZERO).put(",\n");
    })?;
    file.put("] }\n");
    Ok(())
}

/// Writes a node that holds one list. `start` is the text up to its bracket.
fn list<T: Copy + Sync, const N: usize>(
    file: &mut TextFile,
    start: &str,
    values: &[T],
    numbers: impl Fn(T) -> [f32; N] + Sync,
) -> io::Result<()> {
    file.put(start).put(" [\n");
    file.rows(values.len(), |row, text| {
        text.floats(numbers(values[row])).put(",\n");
    })?;
    file.put("] }\n");
    Ok(())
}

/// Without indices of its own, an attribute follows `coordIndex`.
fn own_indices<T>(file: &mut TextFile, field: &str, geometry: &Geometry, attribute: &Attribute<T>) -> io::Result<()> {
    attribute.indices.as_ref().map_or(Ok(()), |own| indices(file, field, geometry, own))
}

fn indices(file: &mut TextFile, field: &str, geometry: &Geometry, indices: &[u32]) -> io::Result<()> {
    file.put(field).put(" [\n");
    file.rows(geometry.ends.len(), |element, text| {
        for &index in &indices[geometry.element(element)] {
            text.put(" ").integer(index);
        }
        text.put(" -1\n");
    })?;
    file.put("]\n");
    Ok(())
}
