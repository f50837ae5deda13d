//! ASS 1 to 7 (Halo 2 and later): a list of objects, and a tree of instances that place them.

use glam::{DAffine3, DVec3, Vec3, Vec4};
use rustc_hash::FxHashSet;

use super::tokens::{Expected, Tokens};
use super::{Level, Triangle};
use crate::limits::Limits;

/// Objects other than meshes have no triangles.
#[derive(Default)]
struct AssObject {
    points: Vec<Vec3>,
    triangles: Vec<Triangle>,
    bone_count: usize,
}

struct Instance<'t> {
    object: Option<&'t AssObject>,
    name: String,
    /// The parent's place in the list of instances.
    parent: Option<usize>,
    local: DAffine3,
    /// Moves the object, and not the children.
    pivot: DAffine3,
}

pub(super) fn read(version: i32, tokens: &mut Tokens, limits: &Limits) -> Expected<Level> {
    // The program, its version, the user and the machine.
    tokens.skip_names(4)?;
    let materials = tokens.list(|tokens| {
        let name = tokens.name()?;
        let _effect = tokens.name()?;
        if version >= 4 {
            tokens.skip_list(1, 0)?;
        }
        Ok(name.to_owned())
    })?;
    let objects = tokens.list(|tokens| read_object(version, tokens))?;
    let instances = tokens.list(|tokens| read_instance(version, tokens, &objects))?;

    let size = |instance: &Instance| {
        instance.object.map_or(0, |object| object.triangles.len().max(object.points.len()) as u64)
    };
    if instances.iter().map(size).sum::<u64>() > limits.triangles {
        return Err("instances with no more triangles than the limit");
    }
    let mut level = Level { materials, version, ..Level::default() };
    for instance in &instances {
        let Some(object) = instance.object else { continue };
        let matrix = world(instance, &instances, limits)? * instance.pivot;
        let first = level.points.len() as u32;
        let owner = level.objects.len() as u32;
        level.points.extend(object.points.iter().map(|point| matrix.transform_point3(point.as_dvec3()).as_vec3()));
        let placed = |triangle: &Triangle| Triangle {
            corners: triangle.corners.map(|corner| first + corner),
            object: owner,
            ..*triangle
        };
        level.triangles.extend(object.triangles.iter().map(placed));
        level.objects.push(instance.name.clone());
    }
    if level.points.iter().all(|point| point.is_finite()) { Ok(level) } else { Err("transforms of a usable size") }
}

fn world(instance: &Instance, instances: &[Instance], limits: &Limits) -> Expected<DAffine3> {
    let mut ancestors = std::iter::successors(Some(instance), |child| instances.get(child.parent?));
    let world = ancestors.by_ref().take(limits.nesting).fold(DAffine3::IDENTITY, |inner, outer| outer.local * inner);
    if ancestors.next().is_none() { Ok(world) } else { Err("instances that are not their own parents") }
}

fn read_object(version: i32, tokens: &mut Tokens) -> Expected<AssObject> {
    let class = tokens.name()?;
    let _xref_path = tokens.name()?;
    let _xref_name = tokens.name()?;
    let numbers = match class {
        "MESH" => return read_mesh(version, tokens),
        "SPHERE" => 2,
        "PILL" => 3,
        "BOX" => 4,
        "GENERIC_LIGHT" => 15,
        _ => return Err("an object of the class MESH, SPHERE, PILL, BOX or GENERIC_LIGHT"),
    };
    tokens.skip(numbers).map(|()| AssObject::default())
}

fn read_mesh(version: i32, tokens: &mut Tokens) -> Expected<AssObject> {
    let mut bones = FxHashSet::default();
    let points = tokens.list(|tokens| {
        let position = tokens.vector()?;
        // A normal and later a colour, weighted bones, and UVs.
        tokens.skip(if version >= 6 { 6 } else { 3 })?;
        tokens.list(|tokens| {
            bones.insert(tokens.integer()?);
            tokens.skip(1)
        })?;
        tokens.skip_list(0, if version >= 5 { 3 } else { 2 }).map(|()| position)
    })?;
    Ok(AssObject { triangles: tokens.triangles(0, points.len())?, points, bone_count: bones.len() })
}

fn read_instance<'o>(version: i32, tokens: &mut Tokens, objects: &'o [AssObject]) -> Expected<Instance<'o>> {
    let object = usize::try_from(tokens.integer()?)
        .ok()
        .map(|index| objects.get(index).ok_or("the number of an object"))
        .transpose()?;
    let name = tokens.name()?.to_owned();
    // An id, the parent, and a flag of inheritance.
    tokens.skip(1)?;
    let parent = tokens.integer()?;
    tokens.skip(1)?;
    let mut transform = || -> Expected<DAffine3> {
        let rotation = glam::DQuat::from_vec4(
            Vec4::from((tokens.vector()?, tokens.float()?)).as_dvec4().normalize_or(glam::DVec4::W),
        );
        let translation = tokens.vector()?.as_dvec3();
        let scale = if version == 1 { tokens.vector()?.as_dvec3() } else { DVec3::splat(tokens.float()?.into()) };
        Ok(DAffine3::from_scale_rotation_translation(scale, rotation, translation))
    };
    let local = transform()?;
    let pivot = transform()?;
    tokens.skip(object.map_or(0, |object| object.bone_count))?;
    Ok(Instance { object, name, parent: usize::try_from(parent).ok(), local, pivot })
}
