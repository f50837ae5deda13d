//! The 36 nodes of VRML 1.0, and their fields.

/// What a node does when it is traversed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It changes the state for the nodes after it.
    Property,
    Group,
    Shape,
    Camera,
    Light,
    Info,
}

/// The role and fields of a standard node.
pub(super) fn standard(kind: &str) -> Option<(Role, &'static [&'static str])> {
    use Role::*;
    Some(match kind {
        "Separator" => (Group, &["renderCulling"]),
        "Group" | "TransformSeparator" => (Group, &[]),
        "Switch" => (Group, &["whichChild"]),
        "LOD" => (Group, &["range", "center"]),
        "WWWAnchor" => (Group, &["name", "description", "map"]),
        "WWWInline" => (Group, &["name", "bboxSize", "bboxCenter"]),

        "Transform" => (Property, &["translation", "rotation", "scaleFactor", "scaleOrientation", "center"]),
        "Translation" => (Property, &["translation"]),
        "Rotation" => (Property, &["rotation"]),
        "Scale" => (Property, &["scaleFactor"]),
        "MatrixTransform" => (Property, &["matrix"]),
        "Coordinate3" | "TextureCoordinate2" => (Property, &["point"]),
        "Normal" => (Property, &["vector"]),
        "Material" => {
            (Property, &["diffuseColor", "transparency", "ambientColor", "specularColor", "emissiveColor", "shininess"])
        }
        "MaterialBinding" | "NormalBinding" => (Property, &["value"]),
        "ShapeHints" => (Property, &["vertexOrdering", "shapeType", "faceType", "creaseAngle"]),
        "Texture2" => (Property, &["filename", "image", "wrapS", "wrapT"]),
        "Texture2Transform" => (Property, &["translation", "rotation", "scaleFactor", "center"]),
        "FontStyle" => (Property, &["size", "family", "style"]),

        "IndexedFaceSet" | "IndexedLineSet" => {
            (Shape, &["coordIndex", "materialIndex", "normalIndex", "textureCoordIndex"])
        }
        "PointSet" => (Shape, &["startIndex", "numPoints"]),
        "Cube" => (Shape, &["width", "height", "depth"]),
        "Sphere" => (Shape, &["radius"]),
        "Cone" => (Shape, &["parts", "bottomRadius", "height"]),
        "Cylinder" => (Shape, &["parts", "radius", "height"]),
        "AsciiText" => (Shape, &["string", "spacing", "justification", "width"]),

        "PerspectiveCamera" => {
            (Camera, &["position", "orientation", "focalDistance", "heightAngle", "nearDistance", "farDistance"])
        }
        "OrthographicCamera" => {
            (Camera, &["position", "orientation", "focalDistance", "height", "nearDistance", "farDistance"])
        }
        "DirectionalLight" => (Light, &["on", "intensity", "color", "direction"]),
        "PointLight" => (Light, &["on", "intensity", "color", "location"]),
        "SpotLight" => (Light, &["on", "intensity", "color", "location", "direction", "dropOffRate", "cutOffAngle"]),
        "Info" => (Info, &["string"]),
        _ => return None,
    })
}
