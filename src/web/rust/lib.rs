//! wrlconv as WebAssembly.

#![cfg(target_arch = "wasm32")]
