use std::fmt;

/// Why a call was refused. The call has then changed nothing.
///
/// For pattern text it displays as all of the compiler's diagnostics.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// As `Display`, so that `unwrap` and `?` in `main` show the diagnostics.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl Error {
    /// `kind` is a singular.
    pub(crate) fn unknown<'a>(
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let advice = cep_dsl::internal::suggest(name, &format!("{kind}s"), known);
        Self(format!("unknown {kind} `{name}`; {advice}"))
    }
}
