//! The comments of a query, each handed out once, in the order of the text.

use std::collections::VecDeque;

use cep_dsl::internal::Span;

pub struct Remarks<'a> {
    text: &'a str,
    left: VecDeque<Span>,
}

impl<'a> Remarks<'a> {
    pub fn new(text: &'a str, comments: Vec<Span>) -> Self {
        Self { text, left: comments.into() }
    }

    pub fn before(&mut self, offset: usize) -> Vec<String> {
        let count = self.left.partition_point(|comment| comment.start < offset);
        self.left.drain(..count).map(|comment| words(&self.text[comment.range()])).collect()
    }

    /// Those before `end`, and one that ends the line of what ends there, and so is about that.
    pub fn up_to_line_end(&mut self, end: usize) -> Vec<String> {
        let mut taken = self.before(end);
        if let Some(&next) = self.left.front() {
            let blanks = [' ', '\t'];
            let between = self.text[end..next.start].trim_start_matches(blanks);
            let joint = ["and", "or", ","].into_iter().find_map(|it| between.strip_prefix(it));
            let after = self.text[next.end..].trim_start_matches(blanks);
            if joint.unwrap_or(between).trim_start_matches(blanks).is_empty()
                && (after.is_empty() || after.starts_with('\n'))
            {
                taken.extend(self.before(next.end));
            }
        }
        taken
    }
}

/// Without the marks around it, and the stars that may start the lines of a block.
fn words(comment: &str) -> String {
    let Some(block) = comment.strip_prefix("/*") else { return comment[2..].to_owned() };
    let lines = block.trim_end_matches("*/").lines().map(str::trim);
    let lines = lines.map(|line| if line == "*" { "" } else { line.trim_start_matches("* ") });
    Vec::from_iter(lines).join("\n")
}
