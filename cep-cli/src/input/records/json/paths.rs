//! The paths that the records of a JSON input have, for one of which nothing is known.

use std::io::Cursor;

use jiter::{Jiter, JiterError, Peek};

use super::document::{Document, find_wrapper, reader};
use crate::input::bytes::{Step, Window};

const MOST_PATHS: usize = 500;
const DEEPEST_PATH: usize = 16;

/// Those of single values and of lists of them, in the first records. It consumes nothing.
pub fn paths(window: &mut Window) -> Step<Vec<String>> {
    while window.grow()? {}
    let (mut wrapper, mut paths, bytes) = (Vec::new(), Vec::new(), window.unread());
    // A record may have an array of objects too, but then it has more than one other member.
    let mut json = reader(bytes);
    let is_whole = collect(&mut json, &mut Vec::new(), &mut paths).is_ok();
    let may_wrap = !is_whole || paths.len() <= 1 || json.finish().is_ok();
    let is_wrapped =
        may_wrap && find_wrapper(&mut reader(bytes), &mut wrapper, &mut |_| true).unwrap_or(false);
    let mut document = Document::new(if is_wrapped { wrapper } else { Vec::new() });
    let mut sample = Window::new(Cursor::new(bytes.to_vec()));
    while sample.grow()? {}
    paths.clear();
    while let Ok(true) = document.seek_record(&mut sample) {
        let mut json = reader(sample.unread());
        if collect(&mut json, &mut Vec::new(), &mut paths).is_err() {
            break;
        }
        sample.consume(json.current_index());
    }
    Ok(paths)
}

fn collect(
    json: &mut Jiter<'_>,
    above: &mut Vec<String>,
    paths: &mut Vec<String>,
) -> Result<(), JiterError> {
    match json.peek()? {
        Peek::Object if above.len() < DEEPEST_PATH => {
            let mut name = json.known_object()?.map(str::to_owned);
            while let Some(found) = name {
                above.push(found);
                collect(json, above, paths)?;
                above.pop();
                name = json.next_key()?.map(str::to_owned);
            }
            Ok(())
        }
        kind => {
            let first = if kind == Peek::Array { json.clone().known_array()? } else { Some(kind) };
            let has_values = first.is_some_and(|it| it != Peek::Object && it != Peek::Array);
            let path = above.join(".");
            if has_values && !above.is_empty() && paths.len() < MOST_PATHS && !paths.contains(&path)
            {
                paths.push(path);
            }
            json.known_skip(kind)
        }
    }
}
