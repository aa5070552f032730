//! How each part of the language is laid out.

use super::pieces::{Gap, Piece};
use super::writer::{Part, Writer};
use crate::syntax::tree::{Kind, Node};

const SPACE: Piece<'_> = Piece::Gap(Gap::Space);
const LINE: Piece<'_> = Piece::Gap(Gap::Line);

impl<'a> Writer<'a> {
    pub fn file(&mut self, root: &'a Node) {
        let mut follows_block = false;
        for part in self.parts(root) {
            let body = part.node.and_then(|it| it.children.last()).map(|it| it.kind);
            let is_block = matches!(body, Some(Kind::pattern | Kind::test_case))
                && !self.allows_short_patterns;
            self.push((is_block || follows_block).then_some(Piece::Gap(Gap::BlankLine)));
            self.comments_before(part.span.start);
            self.push([Piece::Gap(self.line_for(&part))]);
            self.part(&part);
            follows_block = is_block;
        }
        self.comments_before(usize::MAX);
    }

    fn part(&mut self, part: &Part<'a>) {
        let is_token =
            |it: &Node| it.children.is_empty() && !matches!(it.kind, Kind::on_timeout | Kind::path);
        let Some(node) = part.node.filter(|it| !is_token(it)) else {
            return self.verbatim(part.span);
        };
        self.comments_before(node.span.start);
        let parts = self.parts(node);
        match node.kind {
            Kind::attribute | Kind::inner_attribute | Kind::rust_value | Kind::wrapped => {
                self.verbatim(node.span)
            }
            Kind::path => self.path(&parts),
            Kind::count => parts.iter().for_each(|it| self.part(it)),
            Kind::expression | Kind::test => self.chain(&parts, &["||", "&&"]),
            Kind::element | Kind::unlinked | Kind::window => self.stage(node.kind, &parts),
            Kind::conditional => {
                self.push([Piece::Open]);
                self.row(node.kind, &parts);
                self.push([Piece::Close]);
            }
            Kind::branch => {
                self.part(&parts[0]);
                self.push([Piece::Indent, Piece::Break(Gap::Space, Gap::Line)]);
                self.part(&parts[1]);
                self.close(&parts[2], Gap::Space);
            }
            Kind::pattern | Kind::test_case | Kind::group | Kind::choice => {
                self.bracketed(node.kind, &parts, Self::block)
            }
            Kind::event
            | Kind::variant
            | Kind::enumeration
            | Kind::rule_set
            | Kind::emit
            | Kind::values
            | Kind::function
            | Kind::arguments
            | Kind::subscript
            | Kind::listing
            | Kind::list
            | Kind::data => self.bracketed(node.kind, &parts, Self::list),
            _ => self.row(node.kind, &parts),
        }
    }

    /// Parts side by side.
    fn row(&mut self, owner: Kind, parts: &[Part<'a>]) {
        for (index, part) in parts.iter().enumerate() {
            match index.checked_sub(1).map(|before| &parts[before]) {
                Some(before) if before.kind() == Some(Kind::attribute) => {
                    let is_member =
                        matches!(owner, Kind::field | Kind::variant | Kind::constant | Kind::entry);
                    self.push([if is_member && before.text.starts_with('#') {
                        Piece::Break(Gap::Space, Gap::Line)
                    } else {
                        LINE
                    }]);
                }
                Some(before) if !touch(owner, before, part) => self.push([SPACE]),
                _ => {}
            }
            self.part(part);
        }
    }

    /// Generic arguments keep the author's spaces.
    fn path(&mut self, parts: &[Part<'a>]) {
        let generics = parts.iter().position(|it| it.text.starts_with('<')).unwrap_or(parts.len());
        parts[..generics].iter().for_each(|it| self.part(it));
        if let (Some(first), Some(last)) = (parts.get(generics), parts.last()) {
            self.verbatim(first.span.to(last.span));
        }
    }

    /// An expression breaks before its loosest operators first.
    fn chain(&mut self, parts: &[Part<'a>], operators: &[&str]) {
        let is = |it: &Part<'_>, operators: &[&str]| {
            it.kind() == Some(Kind::operator) && operators.contains(&it.text)
        };
        let (breaking, tighter) = match operators.split_first() {
            Some((loosest, tighter)) if parts.iter().any(|it| is(it, &[loosest])) => {
                (&[*loosest][..], Some(tighter))
            }
            Some((_, tighter)) => return self.chain(parts, tighter),
            None if parts.iter().any(|it| is(it, &["+", "-", "??"])) => {
                (&["+", "-", "??"][..], None)
            }
            None => return self.row(Kind::expression, parts),
        };
        self.comments_before(parts[0].span.start);
        self.push([Piece::Open, Piece::Indent]);
        let mut operators = parts.iter().filter(|it| is(it, breaking));
        for (index, term) in parts.split(|it| is(it, breaking)).enumerate() {
            let operator = if index > 0 { operators.next() } else { None };
            if let Some(operator) = operator {
                self.comments_around(operator.span);
                self.push([if tighter.is_some() {
                    Piece::Break(Gap::Space, Gap::Line)
                } else {
                    Piece::Fill
                }]);
            }
            self.push([Piece::Open]);
            if let Some(operator) = operator {
                self.part(operator);
                self.push([SPACE]);
            }
            match tighter {
                Some(tighter) => self.chain(term, tighter),
                None => self.row(Kind::expression, term),
            }
            self.push([Piece::Close]);
        }
        self.push([Piece::Dedent, Piece::Close]);
    }

    /// If it is too long, its `where` and its `until` each start a line.
    fn stage(&mut self, owner: Kind, parts: &[Part<'a>]) {
        let head = parts
            .iter()
            .take_while(|it| !matches!(it.kind(), Some(Kind::condition | Kind::until)))
            .count();
        self.row(owner, &parts[..head]);
        self.push([Piece::Open, Piece::Indent]);
        for part in &parts[head..] {
            self.push([Piece::Break(Gap::Space, Gap::Line)]);
            self.part(part);
        }
        self.push([Piece::Dedent, Piece::Close]);
    }

    /// Parts of which some may stand in brackets. If the author has broken the line after the opening one,
    /// it stays broken.
    fn bracketed(
        &mut self,
        owner: Kind,
        parts: &[Part<'a>],
        inside: fn(&mut Self, Kind, &[Part<'a>], Gap),
    ) {
        let is_bracket = |it: &Part<'_>| matches!(it.text, "{" | "(" | "[" | "]" | ")" | "}");
        let mut brackets = (0..parts.len()).filter(|&it| is_bracket(&parts[it]));
        let (Some(opening), Some(closing)) = (brackets.next(), brackets.next_back()) else {
            return self.row(owner, parts);
        };
        let members = &parts[opening + 1..closing];
        let is_padded = parts[opening].text == "{" || matches!(owner, Kind::group | Kind::choice);
        let padding = if is_padded && !members.is_empty() { Gap::Space } else { Gap::None };
        self.row(owner, &parts[..=opening]);
        self.push([Piece::Open, Piece::Indent]);
        if members.first().is_some_and(|first| self.gap_before(first.span.start) >= Gap::Line) {
            self.push([LINE]);
        }
        inside(self, owner, members, padding);
        self.close(&parts[closing], padding);
        self.push([Piece::Close]);
        if let Some(after) = parts.get(closing + 1) {
            self.push((after.text != ";").then_some(SPACE));
            self.row(owner, &parts[closing + 1..]);
        }
    }

    fn close(&mut self, bracket: &Part<'a>, padding: Gap) {
        self.comments_before(bracket.span.start);
        self.push([Piece::Dedent, Piece::Break(padding, Gap::Line)]);
        self.part(bracket);
    }

    fn member(&mut self, part: &Part<'a>, flat: Gap) {
        self.comments_before(part.span.start);
        self.push([Piece::Break(flat, self.line_for(part))]);
        self.part(part);
    }

    /// Clauses or steps.
    fn block(&mut self, owner: Kind, members: &[Part<'a>], _: Gap) {
        let is_item = matches!(owner, Kind::pattern | Kind::test_case);
        self.push((is_item && !self.allows_short_patterns && !members.is_empty()).then_some(LINE));
        members.iter().for_each(|it| self.member(it, Gap::Space));
    }

    /// Members with commas between them. Literals fill their lines.
    fn list(&mut self, owner: Kind, parts: &[Part<'a>], padding: Gap) {
        let members = Vec::from_iter(parts.iter().filter(|it| it.text != ","));
        let has_fields =
            |it: &&Part<'_>| it.kind() == Some(Kind::variant) && it.text.ends_with('}');
        self.push((members.iter().any(has_fields) && !self.allows_short_patterns).then_some(LINE));
        let fills = matches!(owner, Kind::listing | Kind::list | Kind::subscript | Kind::data)
            && members.iter().all(|it| it.node.is_some_and(is_simple));
        // Attributes on nothing may follow the last member.
        let count = members.iter().filter(|it| it.kind() != Some(Kind::attribute)).count();
        for (index, member) in members.into_iter().enumerate() {
            if fills && index > 0 {
                self.comments_before(member.span.start);
                let is_broken = self.gap_before(parts[0].span.start) >= Gap::Line;
                let is_kept = is_broken && self.gap_before(member.span.start) >= Gap::Line;
                self.push([if is_kept { Piece::Gap(self.line_for(member)) } else { Piece::Fill }]);
                self.part(member);
            } else {
                self.member(member, if index == 0 { padding } else { Gap::Space });
            }
            match count.saturating_sub(index) {
                0 => {}
                1 => self.push([Piece::CommaIfBroken]),
                _ => self.push([Piece::Text(",")]),
            }
        }
    }
}

/// A literal or a name, perhaps with a sign.
fn is_simple(node: &Node) -> bool {
    match &node.children[..] {
        [] => true,
        [only] => is_simple(only),
        [sign, value] => matches!(sign.kind, Kind::prefix | Kind::minus) && is_simple(value),
        _ => false,
    }
}

/// Whether two neighbours have no space between them.
fn touch(owner: Kind, left: &Part<'_>, right: &Part<'_>) -> bool {
    use Kind::*;
    let binds_left = matches!(
        right.kind(),
        Some(
            subtype
                | count
                | format
                | question
                | tried
                | of_stage
                | of_enum
                | arguments
                | subscript
                | parens
                | through
                | wrapped
                | less
                | greater
        )
    );
    binds_left
        || matches!(left.kind(), Some(prefix | minus | less))
        || matches!(left.text, "(" | "[" | "." | "::")
        || matches!(right.text, "," | ";" | ":" | "." | ")" | "]")
        || (matches!(right.text, "(" | "[")
            && matches!(owner, function | skip | visibility | assignment))
}
