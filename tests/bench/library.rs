//! Converts one file through the library, for `run.py` to time.

use wrlconv::{Model, Options};

fn main() -> wrlconv::Result<()> {
    let [input, output] = [1, 2].map(|nth| std::env::args_os().nth(nth).expect("usage: library INPUT OUTPUT"));
    Model::open(input, &Options::default())?.save(output).map(drop)
}
