//! Which symbolic links are followed. A path that the user typed may lead anywhere. A link that was only come across,
//! in a search or where an output goes, may have come with a stranger's model, and so obeys the asset root.

use std::path::Path;

use wrlconv::{AssetFolder, Error, ErrorCode, Options, Result};

use super::naming::real_folder;

/// Fails if `input` was found in the folder `searched`, and leads to a file that may not be read.
pub fn check_input(input: &Path, searched: Option<&Path>, options: &Options) -> Result<()> {
    match searched {
        Some(searched) if input.is_symlink() => {
            let root = options.asset_root.as_deref().unwrap_or(searched);
            AssetFolder::new(root, &options.allowed_files)?.check_link(input)
        }
        _ => Ok(()),
    }
}

/// Fails if a link on the way from `typed` to `file` leads out of both `typed` and the asset root.
///
/// `typed` is the file or folder that the user gave for the output, or else the folder that the input came from.
pub fn check_output(file: &Path, typed: &Path, asset_root: &Path) -> Result<()> {
    // If a file was typed, its `.mtl` and textures lie beside it.
    let typed = if file.starts_with(typed) { typed } else { folder_of(file) };
    for link in file.ancestors().take_while(|part| *part != typed).filter(|part| part.is_symlink()) {
        // Nothing is written through a link that leads nowhere.
        let Ok(target) = link.canonicalize() else { continue };
        let holds_target = |folder: &Path| real_folder(folder).is_some_and(|real| target.starts_with(real));
        if !holds_target(typed) && !holds_target(asset_root) {
            let message = format!(
                "{} is a link that leads outside the asset root; to write through it, name it with -o",
                link.display()
            );
            return Err(Error::new(ErrorCode::WouldOverwrite, message));
        }
    }
    Ok(())
}

/// The folder that a file is in, which is empty for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}
