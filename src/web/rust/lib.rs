//! wrlconv as WebAssembly. Requests and answers are JSON, and files go through the [`Host`].
//!
//! `../package/bindings.d.ts` declares these functions for TypeScript. An `Err` is a request that cannot be used.

#![cfg(target_arch = "wasm32")]

mod files;
mod request;
mod survey;
mod view;

use std::path::Path;

use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;
use wrlconv::halo::{self, Extent, SourceKind};
use wrlconv::summary::{Outcome, Status};
use wrlconv::{Format, Model, Units};

use self::files::Host;
use self::request::Request;

/// Converts a file, and gives the command line's report.
#[wasm_bindgen]
pub fn convert(request: &str, host: &Host) -> Result<String, String> {
    let request = start(request, host)?;
    let mut outcome = Outcome::new(&request.name, None);
    outcome.output = Some(request.output_name());
    let model = request.read(host).and_then(|input| input.into_model(&request.options()));
    outcome.error = model.and_then(|mut model| write(&mut model, &request, host, &mut outcome)).err();
    Ok(json(&outcome))
}

/// Converts a file for the page's viewer, and gives all that the page shows beside it.
#[wasm_bindgen]
pub fn view(request: &str, host: &Host) -> Result<String, String> {
    Ok(json(&view::describe(&start(request, host)?, host)))
}

/// Repairs a JMS file, and gives the command line's report.
#[wasm_bindgen]
pub fn repair(request: &str, host: &Host) -> Result<String, String> {
    let request = start(request, host)?;
    let path = &request.name;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extent = if request.large { Extent::Large } else { Extent::Small };
    let jms = host.read(&path.to_string_lossy());
    match halo::repair(&jms, path, SourceKind::of_path(path), extent, &request.options()) {
        Ok(repaired) => {
            host.write(&name, &repaired.jms);
            Ok(json(&repaired.summary(path, Some(Path::new(&*name)))))
        }
        Err(error) => Ok(json(&serde_json::json!({ "input": path, "error": error }))),
    }
}

/// Picks the files that can be opened from among these paths.
#[wasm_bindgen]
pub fn survey(paths: Vec<String>) -> String {
    json(&survey::inputs(&paths))
}

/// The names of the formats and of the units.
#[wasm_bindgen]
pub fn choices() -> String {
    let formats: Vec<_> = Format::ALL.iter().map(|format| format.name()).collect();
    let units: Vec<_> = Units::ALL.iter().map(|units| units.name()).collect();
    json(&serde_json::json!({ "formats": formats, "units": units }))
}

/// Reads a request. From here on the host is told of a panic, which would otherwise be a trap without a message.
fn start(request: &str, host: &Host) -> Result<Request, String> {
    let host = host.clone();
    std::panic::set_hook(Box::new(move |panic| host.panicked(&panic.to_string())));
    Request::parse(request)
}

/// Gives the model's files to the host, unless that is going to ask again with more of the referenced ones.
fn write(model: &mut Model, request: &Request, host: &Host, outcome: &mut Outcome) -> wrlconv::Result<()> {
    let options = request.write_options();
    outcome.take_findings(model, &options);
    if host.is_complete() {
        let written = wrlconv::write_files(&model.scene, request.format(), &options, &request.output_name())?;
        for (name, content) in &written.files {
            host.write(name, content);
        }
        outcome.warnings.extend(written.warnings);
        outcome.status = Status::Converted;
    }
    Ok(())
}

fn json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).expect("answers have only text for keys")
}
