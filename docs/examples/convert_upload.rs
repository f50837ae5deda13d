//! Converts a stranger's upload in memory, as a web service would. The first file is the model and the others are its
//! textures and inlines. The model can reach those files and no others, and its size is limited.
//!
//! ```text
//! cargo run --example convert_upload -- tests/fixtures/models/park_v2.wrl > target/park.glb
//! ```

use std::error::Error;
use std::path::PathBuf;
use std::{fs, io};

use wrlconv::{Format, MemoryAssets, Model, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let files: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (main_file, others) = files.split_first().ok_or("usage: convert_upload MODEL [TEXTURE...]")?;
    let folder = main_file.parent().ok_or("the model has no folder")?;

    // A service would take these names and bytes from the request.
    let text = fs::read(main_file)?;
    let mut assets = MemoryAssets::default();
    for file in others {
        assets.insert(file.strip_prefix(folder)?, fs::read(file)?);
    }

    let mut options = Options::default();
    options.limits.input_bytes = 20 << 20;
    options.limits.triangles = 1_000_000;
    let model = Model::with_assets(text.as_slice(), assets, &options)?;

    for reference in model.references.iter().filter(|reference| reference.path.is_none()) {
        eprintln!("The upload lacks {:?}.", reference.name);
    }
    if let Some(bounds) = model.scene.bounds() {
        eprintln!("{} triangles, from {} to {}", model.scene.counts().triangles, bounds.min, bounds.max);
    }
    model.write(Format::Glb, io::stdout())?;
    Ok(())
}
