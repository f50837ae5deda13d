//! Joints, named frames, billboards, viewpoints and the pictures of a Background.
