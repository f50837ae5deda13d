//! Cameras.

/// A camera that looks along -Z, with +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Camera {
    /// A lens.
    Perspective {
        /// The full vertical angle, between 0 and pi.
        field_of_view: f64,
    },
    /// A parallel projection.
    Orthographic {
        /// The full height of the view, above 0.
        height: f64,
    },
}
