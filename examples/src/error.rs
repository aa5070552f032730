use std::fmt;

/// Why the input could not be read.
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// As `Display`, because that is how `main` prints the error that it returns.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Input in quotes for a message, cut short: after a stray quote, one cell holds the rest of a file.
pub(crate) fn quoted(input: &[u8]) -> String {
    const LONGEST: usize = 80;
    let more = if input.len() > LONGEST { "..." } else { "" };
    format!("{:?}{more}", String::from_utf8_lossy(&input[..input.len().min(LONGEST)]))
}
