//! Tests of the library and the program, as one binary so that it links once.

mod assets;
mod batch;
mod batch_controls;
mod cli;
mod docs;
mod glb;
mod halo;
mod halo_source;
mod images;
mod limits;
mod looks;
mod outputs;
mod properties;
mod reading;
mod references;
mod scene_check;
mod snapshots;
mod stl;
mod support;
mod syntax;
mod vrml1_scene;
mod vrml1_surfaces;
mod vrml2;
mod watch;
mod writers;
mod written_animation;
