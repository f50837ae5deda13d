//! Writes the JavaScript bindings of a WebAssembly file into a folder.
//!
//! This is the `wasm-bindgen` command as a library, which needs no installing and always has the locked version.

use std::env;
use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [wasm, folder] = &arguments[..] else { return Err("usage: bindings WASM FOLDER".into()) };
    Bindgen::new()
        .input_path(wasm)
        .no_modules(true)?
        .omit_default_module_path(true)
        .remove_name_section(true)
        .generate(folder)?;
    Ok(())
}
