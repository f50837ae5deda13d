//! Enums whose values a user picks by name.

/// Gives an enum `ALL`, `name`, `Display` and `FromStr`, so that every front end takes its names from one table.
macro_rules! choices {
    ($type:ident { $($variant:ident = $name:literal),+ $(,)? }) => {
        impl $type {
            /// Every value.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The name that options give it. Parsing takes the name in any letter case.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
                out.write_str(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::report::Error;

            fn from_str(name: &str) -> $crate::report::Result<Self> {
                let found = Self::ALL.iter().find(|choice| choice.name().eq_ignore_ascii_case(name));
                found.copied().ok_or_else(|| $crate::report::Error::unknown_choice(name, &[$($name),+]))
            }
        }
    };
}

pub(crate) use choices;
