//! Finding the records in JSON that does not have one on each line. It is never held as a whole.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::surrogates::tolerating;
use crate::input::bytes::{BadRow, Halt, ROW_BYTES, Step, Window};

/// How deep in objects the array of records is looked for.
const DEEPEST_WRAPPER: usize = 4;

/// The names of the members that lead to the array of records.
pub type Wrapper = Vec<Vec<u8>>;

pub struct Document {
    wrapper: Wrapper,
    /// How many of the wrapper's objects are open.
    depth: usize,
    is_in_array: bool,
    /// Whether the outermost open object has had its array.
    has_array: bool,
}

pub fn reader(bytes: &[u8]) -> Jiter<'_> {
    Jiter::new(bytes).with_allow_inf_nan()
}

/// Whether more bytes could mend the error.
pub fn is_cut(error: &JiterError, length: usize) -> bool {
    use JsonErrorType::*;
    let is_eof = matches!(
        error.error_type,
        JiterErrorType::JsonError(
            EofWhileParsingList
                | EofWhileParsingObject
                | EofWhileParsingString
                | EofWhileParsingValue
        )
    );
    is_eof || error.index + 1 >= length
}

/// Calls `parse` on the unread bytes, with more of them for as long as they end too soon.
pub fn parse_unread<T>(
    window: &mut Window,
    mut parse: impl FnMut(&[u8]) -> Result<T, JiterError>,
) -> Step<T> {
    loop {
        let error = match tolerating(window.unread(), &mut parse) {
            Ok(parsed) => return Ok(parsed),
            Err(error) => error,
        };
        if !is_cut(&error, window.unread().len()) {
            let before = &window.unread()[..error.index];
            let line =
                window.line() + before.iter().filter(|&&it| it == window.line_end()).count() as u64;
            return Err(BadRow::new(line, format!("this is not JSON: {}", error.error_type))
                .fatal()
                .into());
        } else if window.unread().len() > ROW_BYTES {
            return Err(BadRow::new(window.line(), "the value is longer than the limit of 1 MiB")
                .fatal()
                .into());
        } else if !window.fill()? {
            return Err(cut_short(window));
        }
    }
}

fn cut_short(window: &mut Window) -> Halt {
    let line = window.line();
    window.consume(window.unread().len());
    BadRow::new(line, "the JSON ends too soon").into()
}

/// The first array whose first item is an object that `is_record` accepts. `json` is at an object.
pub fn find_wrapper(
    json: &mut Jiter<'_>,
    path: &mut Wrapper,
    is_record: &mut impl FnMut(&[u8]) -> bool,
) -> Result<bool, JiterError> {
    let mut name = json.next_object_bytes()?.map(<[u8]>::to_vec);
    while let Some(found) = name {
        path.push(found);
        match json.peek()? {
            Peek::Object if path.len() < DEEPEST_WRAPPER => {
                if find_wrapper(json, path, is_record)? {
                    return Ok(true);
                }
            }
            Peek::Array => {
                let (mut item, mut is_first) = (json.known_array()?, true);
                while let Some(kind) = item {
                    let start = json.current_index();
                    json.known_skip(kind)?;
                    if is_first && kind == Peek::Object && is_record(json.slice_to_current(start)) {
                        return Ok(true);
                    }
                    (item, is_first) = (json.array_step()?, false);
                }
            }
            kind => json.known_skip(kind)?,
        }
        path.pop();
        name = json.next_key_bytes()?.map(<[u8]>::to_vec);
    }
    Ok(false)
}

impl Document {
    pub fn new(wrapper: Wrapper) -> Self {
        Self { wrapper, depth: 0, is_in_array: false, has_array: false }
    }

    /// Consumes all up to the next record. False at the end.
    pub fn seek_record(&mut self, window: &mut Window) -> Step<bool> {
        loop {
            let unread = window.unread();
            window.consume(
                unread.iter().take_while(|it| it.is_ascii_whitespace() || **it == b',').count(),
            );
            let Some(&byte) = window.unread().first() else {
                if window.fill()? {
                    continue;
                }
                let is_open = std::mem::take(&mut self.depth) > 0;
                let is_open = std::mem::take(&mut self.is_in_array) || is_open;
                return if is_open { Err(cut_short(window)) } else { Ok(false) };
            };
            match (byte, self.is_in_array, self.depth) {
                (b']', true, _) => self.is_in_array = false,
                (b'[', false, 0) => self.is_in_array = true,
                (b'{', false, 0) if !self.wrapper.is_empty() => {
                    (self.depth, self.has_array) = (1, false)
                }
                (_, true, _) | (_, false, 0) => return Ok(true),
                (b'}', ..) => self.depth -= 1,
                _ => {
                    self.pass_member(window)?;
                    continue;
                }
            }
            window.consume(1);
            if byte == b'}' && self.depth == 0 && !self.has_array {
                let path =
                    String::from_utf8_lossy(&self.wrapper.join(&b'.')).escape_debug().to_string();
                let why = format!(
                    "this object has no array `{path}`, in which the first had its records"
                );
                return Err(BadRow::new(window.line(), why).into());
            }
        }
    }

    /// Enters a member of the wrapper if it leads to the records, and else passes it.
    fn pass_member(&mut self, window: &mut Window) -> Step<()> {
        let is_last = self.depth == self.wrapper.len();
        let (wanted, way_in) =
            (&self.wrapper[self.depth - 1], if is_last { Peek::Array } else { Peek::Object });
        let (length, enters) = parse_unread(window, |bytes| {
            // The reader has no way to begin in the midst of an object.
            let object = [b"{", bytes].concat();
            let mut json = reader(&object);
            let mut read = || {
                let is_wanted = json.next_object_bytes()? == Some(wanted);
                let kind = json.peek()?;
                if is_wanted && kind == way_in {
                    return Ok((json.current_index(), true));
                }
                json.known_skip(kind)?;
                // A number may go on, until something follows it.
                json.peek().map(|_| (json.current_index() - 1, false))
            };
            read().map_err(|error: JiterError| JiterError {
                index: error.index.saturating_sub(1),
                ..error
            })
        })?;
        window.consume(length);
        if enters && is_last {
            (self.is_in_array, self.has_array) = (true, true);
        } else if enters {
            self.depth += 1;
        }
        Ok(())
    }
}
