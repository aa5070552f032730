//! Text with the places at which it may break, and the choice among those.

const WIDTH: usize = 100;
const INDENT: usize = 4;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Gap {
    None,
    Space,
    Line,
    BlankLine,
}

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Text(&'a str),
    /// A comment that stays on the line of the text before it.
    Remark(&'a str),
    /// One that has a line breaks all groups around it.
    Gap(Gap),
    /// The first gap if its group is on one line, and otherwise the second.
    Break(Gap, Gap),
    /// A space, or a line if the text or the group that follows does not fit.
    Fill,
    CommaIfBroken,
    /// A group is on one line if it fits.
    Open,
    Close,
    Indent,
    Dedent,
}

fn ends_line(comment: &str) -> bool {
    comment.starts_with("//")
}

fn width(text: &str) -> usize {
    text.lines().next().map_or(0, |line| line.chars().count())
}

/// Whether the pieces fit in some room, up to the first break after the `depth` open groups.
fn fits(pieces: &[Piece<'_>], mut room: usize, mut depth: usize) -> bool {
    let mut later_depth = 0;
    for piece in pieces {
        let needed = match *piece {
            Piece::Remark(comment) if ends_line(comment) => return depth == 0,
            Piece::Gap(Gap::Line | Gap::BlankLine) => return depth == 0,
            Piece::Break(..) | Piece::Fill if depth == 0 => return true,
            Piece::Text(text) => width(text),
            Piece::Remark(comment) => 1 + width(comment),
            Piece::Gap(Gap::Space) | Piece::Break(Gap::Space, _) | Piece::Fill => 1,
            Piece::CommaIfBroken => usize::from(depth == 0 && later_depth == 0),
            Piece::Open | Piece::Close => {
                let level = if depth > 0 { &mut depth } else { &mut later_depth };
                *level = if let Piece::Open = piece { *level + 1 } else { level.saturating_sub(1) };
                0
            }
            Piece::Gap(Gap::None) | Piece::Break(..) | Piece::Indent | Piece::Dedent => 0,
        };
        let Some(left) = room.checked_sub(needed) else { return false };
        room = left;
    }
    true
}

struct Page<'a> {
    text: String,
    line_end: &'a str,
    indent: usize,
    column: usize,
    /// The widest that has been asked for since the last text.
    gap: Gap,
    /// Whether the line ends in a `//` comment.
    is_closed: bool,
}

impl Page<'_> {
    fn leave(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    fn room(&self) -> usize {
        WIDTH.saturating_sub(match self.gap {
            _ if self.text.is_empty() => self.indent,
            Gap::None => self.column,
            Gap::Space => self.column + 1,
            Gap::Line | Gap::BlankLine => self.indent,
        })
    }

    fn write(&mut self, gap: Gap, text: &str) {
        let lines = usize::from(gap >= Gap::Line) + usize::from(gap == Gap::BlankLine);
        let lead = match lines {
            _ if self.text.is_empty() => " ".repeat(self.indent),
            0 => " ".repeat(usize::from(gap == Gap::Space)),
            _ => self.line_end.repeat(lines) + &" ".repeat(self.indent),
        };
        for part in [&lead, text] {
            self.text.push_str(part);
            self.column = match part.rsplit_once('\n') {
                Some((_, last)) => last.chars().count(),
                None => self.column + part.chars().count(),
            };
        }
        self.is_closed = ends_line(text);
    }
}

pub fn print(pieces: &[Piece<'_>], indent: usize, line_end: &str) -> String {
    let mut page =
        Page { text: String::new(), line_end, indent, column: 0, gap: Gap::None, is_closed: false };
    let mut are_flat = Vec::new();
    for (index, &piece) in pieces.iter().enumerate() {
        let (is_flat, rest) = (are_flat.last() == Some(&true), &pieces[index + 1..]);
        match piece {
            Piece::Text(text) => {
                let gap = std::mem::replace(&mut page.gap, Gap::None);
                page.write(gap, text);
            }
            Piece::Remark(comment) => {
                page.write(if page.is_closed { Gap::Line } else { Gap::Space }, comment);
                page.leave(Gap::Space);
            }
            Piece::Gap(gap) => page.leave(gap),
            Piece::Break(flat, broken) => page.leave(if is_flat { flat } else { broken }),
            Piece::Fill => {
                page.leave(Gap::Space);
                let depth = usize::from(matches!(rest, [Piece::Open, ..]));
                if !is_flat && !fits(&rest[depth..], page.room(), depth) {
                    page.leave(Gap::Line);
                }
            }
            Piece::CommaIfBroken if is_flat => {}
            Piece::CommaIfBroken => page.write(Gap::None, ","),
            Piece::Open => are_flat.push(is_flat || fits(rest, page.room(), 1)),
            Piece::Close => drop(are_flat.pop()),
            Piece::Indent => page.indent += INDENT,
            Piece::Dedent => page.indent -= INDENT,
        }
        if page.is_closed {
            page.leave(Gap::Line);
        }
    }
    if page.text.is_empty() { page.text } else { page.text + line_end }
}
