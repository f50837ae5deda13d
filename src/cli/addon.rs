//! `wrlconv blender-addon`: packs the Python in `src/blender`, and the running program, as a Blender extension.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::io::{self, Cursor, IsTerminal, Write};
use std::path::Path;

use wrlconv::output::{Digest, Overwrite, Staged};
use wrlconv::{Error, Result};
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

use super::args::{ADDON_FILE_NAME, AddonArgs, usage_error};
use super::console::{self, GOOD, shown};
use super::inputs::STREAM;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../blender/", $name)))),*] };
}

const MODULES: &[(&str, &str)] = &embedded![
    "__init__.py",
    "attributes.py",
    "gltf.py",
    "halo/__init__.py",
    "halo/changes.py",
    "halo/displays.py",
    "halo/files.py",
    "halo/fitting.py",
    "halo/fixing.py",
    "halo/glb.py",
    "halo/keeping.py",
    "halo/loading.py",
    "halo/matching.py",
    "halo/materials.py",
    "halo/objects.py",
    "halo/operators.py",
    "halo/overlay.py",
    "halo/ownership.py",
    "halo/panel.py",
    "halo/problems.py",
    "halo/repairs.py",
    "halo/report.py",
    "halo/saved.py",
    "halo/selecting.py",
    "halo/shortcuts.py",
    "halo/steps.py",
    "halo/text.py",
    "halo/toolset.py",
    "halo/view.py",
    "halo/watch.py",
    "importing.py",
    "model/__init__.py",
    "model/animation.py",
    "model/geometry.py",
    "model/instances.py",
    "model/lighting.py",
    "model/meshes.py",
    "model/objects.py",
    "model/options.py",
    "model/world.py",
    "program.py"
];

pub fn run(args: &AddonArgs) -> bool {
    write(args).inspect_err(|error| console::say(&console::error_text(None, error))).is_ok()
}

fn write(AddonArgs { output, force }: &AddonArgs) -> Result<()> {
    if output == STREAM && io::stdout().is_terminal() {
        usage_error("standard output cannot take a zip file, since it is a terminal; name a file with -o");
    }
    let program = std::env::current_exe().map_err(|cause| Error::io("find", Path::new("this program"), cause))?;
    let content = fs::read(&program).map_err(|cause| Error::io("read", &program, cause))?;
    let archive = pack(&content).map_err(|cause| Error::io("write", output, cause))?;
    if output == STREAM {
        let written = console::Stdout.write_all(&archive).and_then(|()| console::Stdout.flush());
        return written.map_err(|cause| Error::io("write", Path::new("the output"), cause));
    }
    let is_folder = output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
    let path = if is_folder { &output.join(ADDON_FILE_NAME) } else { output };
    let is_program = |file: &Path| program.canonicalize().is_ok_and(|program| program == file);
    Overwrite { force: *force, protected: Some(&is_program), check_links: None }.check(path)?;
    Staged::bytes(path, &archive)?.commit()?;
    console::say(&format!("Wrote {GOOD}{}{GOOD:#}. Drop it on Blender's window to install it.\n", shown(path)));
    Ok(())
}

fn pack(program: &[u8]) -> io::Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    // The comment ends the file. Its digits become the checksum that every binary output ends in.
    let placeholder = Digest::of(&[]).to_string();
    archive.set_comment(format!("Written by wrlconv, checksum {placeholder}"))?;
    let mut add = |name: &str, content: &[u8], permissions| {
        let options = SimpleFileOptions::default().last_modified_time(DateTime::DEFAULT).unix_permissions(permissions);
        archive.start_file(name, options)?;
        archive.write_all(content)
    };
    add("blender_manifest.toml", manifest().as_bytes(), 0o644)?;
    for (name, text) in MODULES {
        add(name, text.as_bytes(), 0o644)?;
    }
    add("LICENSE-MIT", include_bytes!("../../LICENSE-MIT"), 0o644)?;
    add("LICENSE-APACHE", include_bytes!("../../LICENSE-APACHE"), 0o644)?;
    add("LICENSE-DEJAVU", include_bytes!("../../LICENSE-DEJAVU"), 0o644)?;
    add("THIRD-PARTY-NOTICES", include_bytes!("../../THIRD-PARTY-NOTICES"), 0o644)?;
    add(&format!("bin/wrlconv{EXE_SUFFIX}"), program, 0o755)?;
    let mut bytes = archive.finish()?.into_inner();
    bytes.truncate(bytes.len() - placeholder.len());
    bytes.extend(Digest::of(&bytes).to_string().bytes());
    Ok(bytes)
}

/// With the platforms named, Blender refuses a zip whose program it could not run.
fn manifest() -> String {
    let platforms = match (OS, ARCH) {
        // These two systems run x64 programs on Arm as well.
        ("windows" | "macos", "x86_64") => format!(r#"platforms = ["{OS}-x64", "{OS}-arm64"]"#),
        ("linux", "x86_64") => r#"platforms = ["linux-x64"]"#.into(),
        ("windows" | "macos" | "linux", "aarch64") => format!(r#"platforms = ["{OS}-arm64"]"#),
        _ => String::new(),
    };
    let rest = include_str!("../blender/blender_manifest.toml");
    format!("version = \"{}\"\n{platforms}\n{rest}", env!("CARGO_PKG_VERSION"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn modules_in(folder: &Path, prefix: &str) -> Vec<String> {
        let mut names = Vec::new();
        for entry in fs::read_dir(folder).unwrap().map(io::Result::unwrap) {
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            if entry.path().is_dir() {
                names.extend(modules_in(&entry.path(), &format!("{name}/")));
            } else if name.ends_with(".py") {
                names.push(name);
            }
        }
        names
    }

    #[test]
    fn every_python_file_is_packed() {
        let mut in_source = modules_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/blender"), "");
        in_source.sort();
        let packed: Vec<_> = MODULES.iter().map(|&(name, _)| name).collect();
        assert_eq!(packed, in_source);
    }
}
