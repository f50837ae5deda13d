//! The nodes of VRML 2.0 that make up a model at rest, and their fields.

/// The fields of a standard node. Those that X3D adds and that change nothing here are let through.
pub(super) fn fields_of(kind: &str) -> Option<&'static [&'static str]> {
    Some(match kind {
        "Group" | "StaticGroup" => &["children", "bboxCenter", "bboxSize"],
        "Transform" => {
            &["children", "translation", "rotation", "scale", "scaleOrientation", "center", "bboxCenter", "bboxSize"]
        }
        "Switch" => &["choice", "children", "whichChoice"],
        "LOD" => &["level", "children", "range", "center"],
        "Anchor" => &["children", "url", "description", "parameter", "bboxCenter", "bboxSize"],
        "Billboard" => &["children", "axisOfRotation", "bboxCenter", "bboxSize"],
        "Collision" => &["children", "collide", "enabled", "proxy", "bboxCenter", "bboxSize"],
        "Inline" => &["url", "bboxCenter", "bboxSize"],

        "Shape" => &["appearance", "geometry"],
        "Appearance" => &["material", "texture", "textureTransform"],
        "Material" => {
            &["diffuseColor", "ambientIntensity", "specularColor", "emissiveColor", "shininess", "transparency"]
        }
        "ImageTexture" => &["url", "repeatS", "repeatT"],
        "PixelTexture" => &["image", "repeatS", "repeatT"],
        "TextureTransform" => &["translation", "rotation", "scale", "center"],

        "IndexedFaceSet" => &[
            "coord",
            "coordIndex",
            "color",
            "colorIndex",
            "colorPerVertex",
            "normal",
            "normalIndex",
            "normalPerVertex",
            "texCoord",
            "texCoordIndex",
            "ccw",
            "solid",
            "convex",
            "creaseAngle",
        ],
        "IndexedLineSet" => &["coord", "coordIndex", "color", "colorIndex", "colorPerVertex"],
        "PointSet" => &["coord", "color"],
        "ElevationGrid" => &[
            "height",
            "xDimension",
            "zDimension",
            "xSpacing",
            "zSpacing",
            "color",
            "colorPerVertex",
            "normal",
            "normalPerVertex",
            "texCoord",
            "ccw",
            "solid",
            "creaseAngle",
        ],
        "Extrusion" => &[
            "crossSection",
            "spine",
            "scale",
            "orientation",
            "beginCap",
            "endCap",
            "ccw",
            "solid",
            "convex",
            "creaseAngle",
        ],
        "Box" => &["size", "solid"],
        "Sphere" => &["radius", "solid"],
        "Cone" => &["bottomRadius", "height", "side", "bottom", "solid"],
        "Cylinder" => &["radius", "height", "side", "top", "bottom", "solid"],
        "Text" => &["string", "fontStyle", "length", "maxExtent", "solid"],
        "FontStyle" => {
            &["family", "style", "size", "spacing", "justify", "horizontal", "leftToRight", "topToBottom", "language"]
        }
        // Halo 2's Tool may put coordIndex here.
        "Coordinate" => &["point", "coordIndex"],
        "TextureCoordinate" => &["point"],
        "Normal" => &["vector"],
        "Color" => &["color"],

        "Viewpoint" => &["position", "orientation", "fieldOfView", "description", "jump"],
        "DirectionalLight" => &["on", "intensity", "ambientIntensity", "color", "direction"],
        "PointLight" => &["on", "intensity", "ambientIntensity", "color", "location", "radius", "attenuation"],
        "SpotLight" => &[
            "on",
            "intensity",
            "ambientIntensity",
            "color",
            "location",
            "radius",
            "attenuation",
            "direction",
            "beamWidth",
            "cutOffAngle",
        ],
        "WorldInfo" => &["title", "info"],
        _ => return None,
    })
}
