//! Converts VRML 1.0 and 2.0 to glTF, OBJ and VRML 2.0, and explains the error files that Halo's Tool writes.
//!
//! From a file to a file:
//!
//! ```
//! use wrlconv::{Model, Options};
//!
//! # let folder = tempfile::tempdir()?;
//! # let output = folder.path().join("arena_errors.glb");
//! let model = Model::open("tests/fixtures/halo/arena_errors.wrl", &Options::default())?;
//! for problem in &model.problems {
//!     println!("{} at {:?}: {}", problem.name, problem.center, problem.fix);
//! }
//! model.save(&output)?;
//! # assert_eq!(model.problems[0].kind, "open-edge");
//! # assert!(wrlconv::is_own_output(&output));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! From memory to memory:
//!
//! ```
//! use wrlconv::{Format, Model, Options};
//!
//! let model = Model::from_bytes("#VRML V1.0 ascii\nCube { }", &Options { scale: 10.0, ..Options::default() })?;
//! assert_eq!(model.scene.bounds().unwrap().max.x, 10.0);
//!
//! let mut glb = Vec::new();
//! model.write(Format::Glb, &mut glb)?;
//! assert!(glb.starts_with(b"glTF"));
//! # Ok::<(), wrlconv::Error>(())
//! ```
//!
//! A model in memory never looks at the disk. Its textures and inlines come from [`Assets`]:
//!
//! ```
//! use wrlconv::{MemoryAssets, Model, Options};
//!
//! let mut assets = MemoryAssets::default();
//! assets.insert("parts/box.wrl", "#VRML V2.0 utf8\nShape { geometry Box { } }");
//! let text = "#VRML V2.0 utf8\nInline { url \"parts/box.wrl\" }";
//! let model = Model::with_assets(text.as_bytes(), assets, &Options::default())?;
//! assert_eq!(model.scene.counts().triangles, 12);
//! # Ok::<(), wrlconv::Error>(())
//! ```
//!
//! [`Model`] is the short way. [`Input`] tells a model from a Halo [`Report`](halo::Report) before anything is drawn,
//! [`write`](write()) and [`write_files`] take any scene with any [`WriteOptions`], and [`summary`] has the reports
//! of the command line as data.
//!
//! The default features are `cli`, which builds the `wrlconv` program, `fonts`, which text nodes need, and `parallel`,
//! which uses threads. A library wants `default-features = false, features = ["fonts", "parallel"]`.
//!
//! The library never prints, exits or uses the network. What it skips or repairs is in [`Model::warnings`], and what a
//! format cannot hold is in the warnings that each way of writing gives back. Large files are worked on in rayon's
//! global thread pool, and the output is the same bytes on any number of threads.

#![cfg_attr(not(test), deny(clippy::print_stdout, clippy::print_stderr, clippy::exit, clippy::unwrap_used))]

mod assets;
mod build;
mod choices;
mod digest;
mod grouping;
pub mod halo;
mod input;
mod limits;
mod mesh;
mod model;
pub mod names;
mod normalize;
mod options;
pub mod output;
mod parallel;
mod report;
mod resolve;
pub mod scene;
pub mod summary;
mod syntax;
mod write;

pub use assets::{AssetFolder, Assets, Lookup, MemoryAssets};
pub use encoding_rs::Encoding;
pub use input::FileInfo;
pub use limits::Limits;
pub use model::{Input, Model};
pub use options::{LightUnits, Options, Profile, Units, UpAxis, WriteOptions};
pub use output::{Files, write, write_files};
pub use report::{Error, ErrorCode, Hint, Location, OutsideFiles, Result, Warning, WarningCode};
pub use resolve::{Reference, find_file};
pub use syntax::Version;
pub use write::{Animation, Format, is_own_output};
// The scene's vectors and properties are types of these crates.
pub use {glam, serde_json};

#[cfg(fuzzing)]
#[doc(hidden)]
pub use self::syntax::assert_shortcuts_change_nothing;

// The `wrlconv` program shares these with the library. They are no part of the API.
#[cfg(feature = "parallel")]
#[doc(hidden)]
pub use parallel::start_threads_on_demand;
#[doc(hidden)]
pub use report::{counted, is_unprintable, listed, printable};
