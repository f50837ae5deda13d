//! The tables in the manual say what the program does.

use std::collections::BTreeSet;

use wrlconv::Limits;
use wrlconv::halo::{HALO1_KINDS, HALO2_KINDS, KindInfo, Opening};

#[test]
fn the_halo_guide_lists_every_kind_as_the_program_has_it() {
    let guide = include_str!("../../docs/halo.md").replace("\r\n", "\n");
    let row = |kind: &&KindInfo| {
        let weight = if kind.stops_compile { "stops the compile" } else { kind.severity.word() };
        let tool = match (kind.drawn_as, kind.tool_says) {
            (drawn_as, "") => format!(" {drawn_as} |"),
            (drawn_as, says) => format!(" {drawn_as}: \"{says}\" |"),
        };
        format!("| `{}` |{tool} {weight} | {} | {} |\n", kind.name, kind.cause, kind.fix)
    };
    let opening = |opening: Opening| format!("| `{}` | {} | {} |\n", opening.word(), opening.cause(), opening.fix());
    assert!(HALO2_KINDS.iter().all(|kind| guide.contains(&format!("`{}`", kind.name)) && !kind.stops_compile));
    for table in [HALO1_KINDS.iter().map(row).collect(), Opening::ALL.map(opening).concat()] {
        assert!(guide.contains(&format!("---|\n{table}\n")), "docs/halo.md should have these rows:\n{table}");
    }
}

#[test]
fn the_pipeline_guide_lists_every_code() {
    let guide = include_str!("../../docs/pipelines.md");
    for source in [include_str!("../../src/report/warning.rs"), include_str!("../../src/report/error.rs")] {
        let variants = source.split("pub enum").nth(1).unwrap().split('}').next().unwrap();
        let variants: Vec<_> = variants
            .lines()
            .filter_map(|line| line.trim().strip_suffix(','))
            .filter(|name| !name.contains(' '))
            .collect();
        assert!(variants.len() > 5);
        for variant in variants {
            let code: String = variant
                .chars()
                .map(|c| if c.is_uppercase() { format!("-{}", c.to_lowercase()) } else { c.into() })
                .collect();
            assert!(guide.contains(&format!("| `{}` |", &code[1..])), "docs/pipelines.md lacks {variant}");
        }
    }
}

#[test]
fn each_limit_is_stated_in_a_row_that_names_it() {
    let limits = format!("{:#?}", Limits::default()).replace(',', "");
    let in_program: BTreeSet<_> = limits.lines().filter_map(|line| line.trim().split_once(": ")).collect();
    let guide = include_str!("../../docs/reference.md").replace(',', "");
    let rows = guide.split("## Limits").nth(1).unwrap().lines().filter(|line| line.starts_with("| ")).skip(1);
    let in_guide: BTreeSet<_> = rows
        .map(|row| {
            let cells: Vec<_> = row.split('|').collect();
            (cells[3].trim().trim_matches('`'), cells[2].split_whitespace().next().unwrap())
        })
        .collect();
    assert!(in_program.len() > 5);
    assert_eq!(in_guide, in_program, "docs/reference.md and `Limits` differ");
}
