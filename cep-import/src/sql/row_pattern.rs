//! What stands after PATTERN, as a tree of which each node has a form as a stage or a group.

use cep_dsl::internal::{Diagnostic, Span};
use sqlparser::tokenizer::Token;

use super::Refused;
use super::reader::{Name, Reader};

const MOST_STAGES: usize = 256;

#[derive(Clone)]
pub struct Node {
    pub kind: Kind,
    pub count: Count,
    pub span: Span,
}

#[derive(Clone)]
pub enum Kind {
    Variable(Name),
    /// Without members, it is the empty pattern.
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    /// Of plain variables.
    Permutation(Vec<Node>),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Count {
    pub least: u32,
    pub most: Option<u32>,
    pub is_reluctant: bool,
}

impl Count {
    pub const ONCE: Self = Self { least: 1, most: Some(1), is_reluctant: false };

    pub fn repeats(self) -> bool {
        self.most != Some(1)
    }

    /// Whether a run has to count its repeats.
    fn is_counted(self) -> bool {
        self.repeats() && (self.least > 1 || self.most.is_some())
    }
}

impl Node {
    /// Reads a pattern in parentheses.
    pub fn read(reader: &mut Reader<'_>) -> Refused<Self> {
        let start = reader.here();
        reader.expect(&Token::LParen)?;
        let node = alternatives(reader)?;
        reader.expect(&Token::RParen)?;
        Ok(Self { span: reader.since(start), ..node })
    }

    fn new(kind: Kind, span: Span) -> Refused<Self> {
        let node = Self { kind, count: Count::ONCE, span };
        check_size(node.size(), span).map(|()| node)
    }

    pub fn members(&self) -> &[Self] {
        match &self.kind {
            Kind::Variable(_) => &[],
            Kind::Sequence(members) | Kind::Alternatives(members) | Kind::Permutation(members) => {
                members
            }
        }
    }

    fn size(&self) -> usize {
        usize::from(matches!(self.kind, Kind::Variable(_)))
            + self.members().iter().map(Self::size).sum::<usize>()
    }

    fn is_nothing(&self) -> bool {
        self.size() == 0
    }

    pub fn can_be_empty(&self) -> bool {
        self.count.least == 0
            || match &self.kind {
                Kind::Variable(_) => false,
                Kind::Alternatives(members) => members.iter().any(Self::can_be_empty),
                _ => self.members().iter().all(Self::can_be_empty),
            }
    }

    fn sequence(members: impl IntoIterator<Item = Self>, span: Span) -> Refused<Self> {
        let flattened = members.into_iter().flat_map(|member| match member.kind {
            Kind::Sequence(inner) if member.count == Count::ONCE => inner,
            _ => vec![member],
        });
        match <[Self; 1]>::try_from(Vec::from_iter(flattened)) {
            Ok([only]) => Ok(only),
            Err(members) => Self::new(Kind::Sequence(members), span),
        }
    }

    /// The empty pattern as an alternative makes its neighbour optional.
    fn alternatives(mut members: Vec<Self>, span: Span) -> Refused<Self> {
        if let Some(at) = members.iter().position(Self::is_nothing) {
            let empty = members[at].clone();
            members.retain(|it| !it.is_nothing());
            let (is_reluctant, last) = (at < members.len(), members.len().checked_sub(1));
            let Some(at) = last.map(|last| at.min(last)) else { return Ok(empty) };
            members[at] =
                members[at].clone().repeated(Count { least: 0, most: Some(1), is_reluctant })?;
        }
        let flattened = members.into_iter().flat_map(|member| match member.kind {
            Kind::Alternatives(inner) if member.count == Count::ONCE => inner,
            _ => vec![member],
        });
        match <[Self; 1]>::try_from(Vec::from_iter(flattened)) {
            Ok([only]) => Ok(only),
            Err(members) => Self::new(Kind::Alternatives(members), span),
        }
    }

    /// SQL tries every way to match one order before the next order. An `all_of` does the same only if
    /// each member can match in one way, so any other is spelled out.
    fn permutation(members: Vec<Self>, span: Span) -> Refused<Self> {
        let is_plain = |it: &Self| matches!(it.kind, Kind::Variable(_)) && it.count == Count::ONCE;
        if members.len() > 1 && members.iter().all(is_plain) {
            return Self::new(Kind::Permutation(members), span);
        }
        let orders = (1..=members.len()).fold(1usize, usize::saturating_mul);
        check_size(
            orders.saturating_mul(members.iter().map(Self::size).sum::<usize>().max(1)),
            span,
        )?;
        let mut orders = vec![Vec::new()];
        for _ in &members {
            let longer = orders.iter().flat_map(|order: &Vec<usize>| {
                (0..members.len())
                    .filter(|it| !order.contains(it))
                    .map(|it| [&order[..], &[it]].concat())
            });
            orders = longer.collect();
        }
        let each = orders
            .into_iter()
            .map(|order| Self::sequence(order.into_iter().map(|it| members[it].clone()), span));
        Self::alternatives(each.collect::<Refused<_>>()?, span)
    }

    /// A run can wait for a stage in only one way. So where a loop may be all that a repeat of its group
    /// takes, the counts of both are spelled out. So is that of a group which may take nothing.
    fn repeated(mut self, mut count: Count) -> Refused<Self> {
        count.is_reluctant &= count.most != Some(count.least);
        if count.most == Some(0) || self.is_nothing() {
            return Self::sequence([], self.span);
        } else if count == Count::ONCE {
            return Ok(self);
        } else if count.most.is_none() && self.can_be_empty() {
            let message = "a repeated group that can match no row has no form here";
            return Err(Diagnostic::error(
                self.span,
                message,
                "make a variable in it required, as in `(A | B)*` for `(A? B?)*`",
            ));
        } else if count.is_counted() && (self.can_be_empty() || self.may_be_one_loop()) {
            return self.spelled_out(count);
        } else if count.repeats() {
            self = self.without_counted_loops()?;
        }
        let span = self.span;
        let body = if self.count == Count::ONCE {
            self
        } else {
            Self::new(Kind::Sequence(vec![self]), span)?
        };
        Ok(Self { count, ..body })
    }

    fn loops(&self) -> bool {
        self.count.repeats() && self.count.most != Some(self.count.least)
    }

    /// Whether a member can take all the rows of one repeat.
    fn may_be_alone(&self, member: usize) -> bool {
        let mut others = self.members().iter().enumerate().filter(|it| it.0 != member);
        matches!(self.kind, Kind::Alternatives(_)) || others.all(|it| it.1.can_be_empty())
    }

    fn may_be_one_loop(&self) -> bool {
        self.loops()
            || self
                .members()
                .iter()
                .enumerate()
                .any(|(at, it)| self.may_be_alone(at) && it.may_be_one_loop())
    }

    fn without_counted_loops(mut self) -> Refused<Self> {
        let span = self.span;
        if self.loops() && self.count.is_counted() {
            let count = std::mem::replace(&mut self.count, Count::ONCE);
            return self.spelled_out(count);
        }
        let members =
            self.members().iter().enumerate().map(|(at, member)| match self.may_be_alone(at) {
                true => member.clone().without_counted_loops(),
                false => Ok(member.clone()),
            });
        let members = members.collect::<Refused<Vec<_>>>()?;
        let kind = match self.kind {
            Kind::Sequence(_) => Kind::Sequence(members),
            Kind::Alternatives(_) => Kind::Alternatives(members),
            kind => kind,
        };
        Ok(Self { count: self.count, ..Self::new(kind, span)? })
    }

    /// `X{2,}` as `X X+`, and `X{1,3}` as `X (X X?)?`.
    fn spelled_out(self, Count { least, most, is_reluctant }: Count) -> Refused<Self> {
        let span = self.span;
        check_size(self.size().saturating_mul(most.unwrap_or(least) as usize), span)?;
        let (copies, mut rest) = match most {
            None => (least - 1, self.clone().repeated(Count { least: 1, most, is_reluctant })?),
            Some(_) => (least, Self::sequence([], span)?),
        };
        for _ in least..most.unwrap_or(least) {
            rest = Self::sequence([self.clone(), rest], span)?.repeated(Count {
                least: 0,
                most: Some(1),
                is_reluctant,
            })?;
        }
        Self::sequence(std::iter::repeat_n(self, copies as usize).chain([rest]), span)
    }
}

fn check_size(stages: usize, span: Span) -> Refused<()> {
    let message = || format!("spelled out, this has more stages than the limit of {MOST_STAGES}");
    (stages <= MOST_STAGES)
        .then_some(())
        .ok_or_else(|| Diagnostic::error(span, message(), "simplify the pattern"))
}

fn alternatives(reader: &mut Reader<'_>) -> Refused<Node> {
    let (start, mut members) = (reader.here(), vec![sequence(reader)?]);
    while reader.takes(&Token::Pipe) {
        members.push(sequence(reader)?);
    }
    Node::alternatives(members, reader.since(start))
}

fn sequence(reader: &mut Reader<'_>) -> Refused<Node> {
    let (start, mut members) = (reader.here(), Vec::new());
    while !matches!(reader.peek(), Token::RParen | Token::Pipe | Token::Comma) {
        let (start, node) = (reader.here(), primary(reader)?);
        let count = quantifier(reader)?;
        members.push(Node { span: reader.since(start), ..node }.repeated(count)?);
    }
    Node::sequence(members, reader.since(start))
}

fn primary(reader: &mut Reader<'_>) -> Refused<Node> {
    let start = reader.here();
    let refuse =
        |what: &str, help| Err(Diagnostic::error(start, format!("{what} has no form here"), help));
    match reader.peek() {
        Token::LParen => Node::read(reader),
        Token::Caret => refuse(
            "the anchor `^`",
            "a stream has no first row; for the first that is seen, test `PREV(time) IS NULL`",
        ),
        Token::Placeholder(text) if text.starts_with('$') => {
            refuse("the anchor `$`", "a stream has no last row; remove it")
        }
        Token::LBrace => refuse(
            "an exclusion, `{- .. -}`,",
            "it changes only the output of ALL ROWS PER MATCH, so write plain parentheses",
        ),
        _ if reader.sees("PERMUTE") && reader.sees_second(&Token::LParen) => {
            (0..2).for_each(|_| reader.skip());
            let members = reader.separated(alternatives)?;
            reader.expect(&Token::RParen)?;
            Node::permutation(members, reader.since(start))
        }
        _ => Node::new(Kind::Variable(reader.name()?), start),
    }
}

fn quantifier(reader: &mut Reader<'_>) -> Refused<Count> {
    let (start, question) = (reader.here(), Token::Placeholder("?".to_owned()));
    let (least, most) = if reader.takes(&Token::Mul) {
        (0, None)
    } else if reader.takes(&Token::Plus) {
        (1, None)
    } else if reader.takes(&question) {
        (0, Some(1))
    } else if *reader.peek() == Token::LBrace && !reader.sees_second(&Token::Minus) {
        reader.skip();
        let least = bound(reader)?;
        let most = if reader.takes(&Token::Comma) {
            bound(reader)?
        } else {
            least.map_or_else(|| reader.expected("a number"), |it| Ok(Some(it)))?
        };
        reader.expect(&Token::RBrace)?;
        (least.unwrap_or(0), most)
    } else {
        return Ok(Count::ONCE);
    };
    if most.is_some_and(|most| most < least) {
        return Err(Diagnostic::error(
            reader.since(start),
            "the least count is above the greatest",
            "swap them",
        ));
    }
    Ok(Count { least, most, is_reluctant: reader.takes(&question) })
}

fn bound(reader: &mut Reader<'_>) -> Refused<Option<u32>> {
    let Token::Number(digits, _) = reader.peek() else { return Ok(None) };
    let number =
        digits.parse::<u16>().or_else(|_| reader.expected("a whole number up to 65535"))?;
    reader.skip();
    Ok(Some(number.into()))
}
