//! `--strict`, which turns warnings into a failure.

use serde::Deserialize;
use serde::de::value::StrDeserializer;
use wrlconv::{Error, ErrorCode, Options, Result, Warning, WarningCode};

use super::console::{codes_text, counted};

#[derive(clap::Args)]
pub struct Strict {
    /// Fail on any warning, or only on those with these codes
    #[arg(long = "strict", value_name = "CODE,...", value_parser = parse_code, hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    codes: Option<Vec<WarningCode>>,
}

impl Strict {
    pub fn is_on(&self) -> bool {
        self.codes.is_some()
    }

    pub fn check(&self, warnings: &[Warning], options: &Options) -> Result<()> {
        let Some(codes) = &self.codes else { return Ok(()) };
        // With `--animation off`, the motion is left out because the user asked for that.
        let was_asked_for = |code| code == WarningCode::Animation && !options.animation;
        let is_refused = |code| if codes.is_empty() { !was_asked_for(code) } else { codes.contains(&code) };
        let refused: Vec<_> = warnings.iter().filter(|warning| is_refused(warning.code)).cloned().collect();
        if refused.is_empty() {
            return Ok(());
        }
        let count = counted(refused.len(), "warning");
        let codes = codes_text(&refused);
        Err(Error::new(ErrorCode::Strict, format!("{count} that --strict does not allow: {codes}")))
    }
}

/// Serde's error for an unknown code lists the known ones.
fn parse_code(text: &str) -> std::result::Result<WarningCode, String> {
    let code = WarningCode::deserialize(StrDeserializer::<serde::de::value::Error>::new(text.trim()));
    code.map_err(|error| error.to_string().replace("variant", "code"))
}
