//! Single tests. One holds if it does for any value of each field, and is null for an absent field.

use cep_dsl::internal::{Diagnostic, Span};

use super::concat::{self, End, Part};
use super::fields::Fields;
use super::functions::Function;
use super::kinds::{Kind, MOST_EXACT};
use super::syntax::{Case, Lookup, Node, Term};
use super::values::{Purpose, Value, Values};
use super::{lucene, searches};
use crate::output::expr::{Expr, Operator};
use crate::output::searches::Piece;

pub struct Predicate<'a, 'b> {
    values: Values<'a, 'b>,
    span: Span,
}

fn literal(member: &Node) -> Result<&str, Diagnostic> {
    member.text().ok_or_else(|| {
        let help = "to search for the value of a field, use `stringContains`";
        Diagnostic::error(member.span, "expected a text in quotes", help)
    })
}

fn length_is(operator: Operator, list: &str) -> Expr {
    Expr::call("len", [Expr::atom(list)]).binary(operator, Expr::integer(0))
}

impl<'a, 'b> Predicate<'a, 'b> {
    /// Terms that all hold exactly if the test has that outcome.
    pub fn terms(
        fields: &'a mut Fields<'b>,
        node: &Node,
        outcome: bool,
    ) -> Result<Vec<Expr>, Diagnostic> {
        let mut this = Self { values: Values::new(fields, Purpose::Test), span: node.span };
        let test = match &node.term {
            Term::Compare(operator, sides) => match (operator, &**sides) {
                (Operator::Equal, [value, null] | [null, value]) if null.is_null() => {
                    return this.presence(value, !outcome);
                }
                (_, [left, right]) => this.compare(*operator, left, right)?,
            },
            Term::Lookup { lookup, case, subject, members } => {
                this.lookup(*lookup, *case, subject, members)?
            }
            Term::Call { function, case, arguments } if function.is_test() => {
                this.search(*function, *case, &arguments[0], &arguments[1])?
            }
            _ => match this.values.whole_list(node, Kind::Bool)? {
                Some(list) => Expr::truth(true).binary(Operator::In, list.expr),
                None => this.values.value(node, Kind::Bool)?.expr,
            },
        };
        let holds = this.for_any(Expr::all([this.values.written_guards(), test]));
        let is_never_null = matches!(
            node.term,
            Term::Lookup { lookup: Lookup::Network, .. }
                | Term::Call { function: Function::StringContains, .. }
        );
        Ok(match (outcome, is_never_null) {
            (true, _) => vec![holds],
            (false, true) => vec![holds.not()],
            (false, false) => this.not_null().into_iter().chain([holds.not()]).collect(),
        })
    }

    fn for_any(&self, test: Expr) -> Expr {
        self.values.reads.iter().rev().fold(test, |test, read| match &read.variable {
            Some(variable) if test.as_truth() != Some(false) => {
                Expr::call("any", [Expr::atom(&read.list), test.of_each(variable)])
            }
            _ => test,
        })
    }

    /// Terms that all hold if no value so far is null.
    fn not_null(&self) -> Vec<Expr> {
        let Values { reads, guards, .. } = &self.values;
        let has_guards = !guards.is_empty();
        let lists = reads.iter().filter(|read| !has_guards || read.variable.is_none());
        let guarded = has_guards.then(|| self.for_any(Expr::all(guards.iter().cloned())));
        lists.map(|read| length_is(Operator::Greater, &read.list)).chain(guarded).collect()
    }

    fn presence(&mut self, node: &Node, is_present: bool) -> Result<Vec<Expr>, Diagnostic> {
        let fields = &mut *self.values.fields;
        match node.path() {
            Some(path) => {
                let operator = if is_present { Operator::Greater } else { Operator::Equal };
                return Ok(vec![length_is(
                    operator,
                    &fields.list(path, Kind::Text, node.span)?.name,
                )]);
            }
            None => match Kind::shared_by([node]).unwrap_or(Kind::Text) {
                Kind::Text => drop(concat::parts(&mut self.values, node)?),
                kind => drop(self.values.value(node, kind)?),
            },
        }
        Ok(if is_present { self.not_null() } else { vec![Expr::all(self.not_null()).not()] })
    }

    /// The kind in which some nodes are compared, if anything tells it.
    fn kind(&self, nodes: &[&Node]) -> Option<Kind> {
        Kind::shared_by(nodes.iter().copied()).or_else(|| {
            let known = nodes.iter().filter_map(|node| self.values.fields.kind(node.path()?));
            let kind = known.min_by_key(|&kind| kind == Kind::Text)?;
            Some(if kind.is_numeric() { Kind::Number } else { kind })
        })
    }

    fn compare(
        &mut self,
        operator: Operator,
        left: &Node,
        right: &Node,
    ) -> Result<Expr, Diagnostic> {
        let is_equality = operator == Operator::Equal;
        let kind = match self.kind(&[left, right]) {
            Some(Kind::Bool) if !is_equality => {
                let message = "`true` and `false` have no order";
                return Err(Diagnostic::error(self.span, message, "compare with `==`"));
            }
            None if !is_equality && !left.is_null() && !right.is_null() => {
                let message = "nothing tells whether these fields are numbers or texts";
                return Err(Diagnostic::error(
                    self.span,
                    message,
                    "give some events with --sample",
                ));
            }
            kind => kind.unwrap_or(Kind::Text),
        };
        for (field, other) in [(left, right), (right, left)] {
            if is_equality && let Some(list) = self.list_for(field, &[other], kind)? {
                let sought = self.values.value(other, kind)?.beside(list.is_float());
                return Ok(sought.binary(Operator::In, list.expr));
            }
        }
        if is_equality && kind == Kind::Text {
            return self.equal_texts(left, right, Case::Sensitive);
        }
        let sides = [self.values.value(left, kind)?, self.values.value(right, kind)?];
        self.refuse_inexact(&sides, &[left, right])?;
        let has_float = sides.iter().any(Value::is_float);
        let [left, right] = sides.map(|side| side.beside(has_float));
        Ok(left.binary(operator, right))
    }

    /// `number` gives a float, which cannot tell large integers apart.
    fn refuse_inexact(&self, values: &[Value], nodes: &[&Node]) -> Result<(), Diagnostic> {
        let is_large =
            |it: &&Node| matches!(it.term, Term::Integer(n) if n.unsigned_abs() >= MOST_EXACT);
        if values.iter().any(|value| value.kind == Kind::Number) && nodes.iter().any(is_large) {
            let message = "`number` without a base is not exact for an integer of this size";
            return Err(Diagnostic::error(self.span, message, "write `number(.., 10)`"));
        }
        Ok(())
    }

    /// The subject as a whole list, if it is a field in which these literals can be sought as they are.
    fn list_for(
        &mut self,
        subject: &Node,
        sought: &[&Node],
        kind: Kind,
    ) -> Result<Option<Value>, Diagnostic> {
        let has_float = sought.iter().any(|node| matches!(node.term, Term::Float(_)));
        match kind {
            _ if !sought.iter().all(|node| node.is_literal()) => Ok(None),
            Kind::Number if has_float => self.values.whole_list(subject, Kind::Float),
            Kind::Number => self.values.whole_list(subject, Kind::Integer),
            _ => self.values.whole_list(subject, kind),
        }
    }

    fn equal_texts(&mut self, left: &Node, right: &Node, case: Case) -> Result<Expr, Diagnostic> {
        let left = concat::parts(&mut self.values, left)?;
        let right = concat::parts(&mut self.values, right)?;
        match (&left[..], &right[..]) {
            ([left], [right]) => {
                Ok(left.in_case(case).binary(Operator::Equal, right.in_case(case)))
            }
            (parts, [Part::Literal(text)]) | ([Part::Literal(text)], parts) => {
                concat::fits(parts, &searches::letters(text), case, self.span)
            }
            _ => Ok(Expr::all([
                concat::length(&left).binary(Operator::Equal, concat::length(&right)),
                concat::has_affix(&left, &right, End::Start, case, self.span)?,
            ])),
        }
    }

    fn lookup(
        &mut self,
        lookup: Lookup,
        case: Case,
        subject: &Node,
        members: &[Node],
    ) -> Result<Expr, Diagnostic> {
        let write = |operator, subject: Expr, members| Ok(subject.binary(operator, members));
        match lookup {
            Lookup::In => self.among(subject, members, case),
            Lookup::Wildcard => {
                self.wildcards(subject, &Vec::from_iter(members), searches::pieces, case)
            }
            Lookup::Regex => {
                let each = members.iter().map(|it| {
                    let expression = lucene::translate(literal(it)?, case, it.span)?;
                    Ok(Expr::text(&expression).remarked(&it.remarks))
                });
                let expressions = searches::one_or_list(each.collect::<Result<_, _>>()?);
                write(Operator::Matches, self.text_or_list(subject)?, expressions)
            }
            Lookup::Network => {
                let each =
                    members.iter().map(|it| Ok(Expr::text(network(it)?).remarked(&it.remarks)));
                let networks = Expr::list(each.collect::<Result<Vec<_>, _>>()?);
                let tested = self.text_or_list(subject)?.remarked(&subject.remarks);
                write(Operator::In, tested, Expr::atom(format!("cidr{networks}")))
            }
        }
    }

    fn text_or_list(&mut self, node: &Node) -> Result<Expr, Diagnostic> {
        match self.values.whole_list(node, Kind::Text)? {
            Some(list) => Ok(list.expr),
            None => self.values.text(node),
        }
    }

    fn wildcards(
        &mut self,
        subject: &Node,
        members: &[&Node],
        read: fn(&str) -> Vec<Piece>,
        case: Case,
    ) -> Result<Expr, Diagnostic> {
        let each = members.iter().map(|it| Ok((read(literal(it)?), &it.remarks[..])));
        let wildcards: Vec<_> = each.collect::<Result<_, _>>()?;
        if let Some(list) = self.values.whole_list(subject, Kind::Text)? {
            return Ok(searches::wildcards(list.expr, &wildcards, case));
        }
        match &concat::parts(&mut self.values, subject)?[..] {
            [text] => Ok(searches::wildcards(text.expr(), &wildcards, case)),
            parts => {
                let each = wildcards.iter().map(|it| concat::fits(parts, &it.0, case, self.span));
                Ok(Expr::any(each.collect::<Result<Vec<_>, _>>()?))
            }
        }
    }

    fn among(&mut self, subject: &Node, members: &[Node], case: Case) -> Result<Expr, Diagnostic> {
        let members = Vec::from_iter(members.iter().filter(|member| !member.is_null()));
        if members.is_empty() || members.iter().any(|member| !member.is_literal()) {
            let message = "`in` has a form in a pattern only with a list of literals";
            return Err(Diagnostic::error(self.span, message, "write it with `==` and `or`"));
        }
        let nodes = [&[subject], &members[..]].concat();
        let kind = self.kind(&nodes).unwrap_or(Kind::Text);
        let is_joined = matches!(subject.term, Term::Call { function: Function::Concat, .. });
        if kind == Kind::Text && (case == Case::Ignored || is_joined) {
            return self.wildcards(subject, &members, searches::letters, case);
        }
        let mut values = match self.list_for(subject, &members, kind)? {
            Some(list) => vec![list],
            None => vec![self.values.value(subject, kind)?],
        };
        for member in &members {
            values.push(self.values.value(member, kind)?);
        }
        self.refuse_inexact(&values, &nodes)?;
        let has_float = values.iter().any(Value::is_float);
        let each = values.into_iter().zip(nodes);
        let mut exprs =
            Vec::from_iter(each.map(|(it, node)| it.beside(has_float).remarked(&node.remarks)));
        Ok(exprs.remove(0).binary(Operator::In, Expr::list(exprs)))
    }

    /// `startsWith`, `endsWith` and `stringContains`.
    fn search(
        &mut self,
        function: Function,
        case: Case,
        text: &Node,
        part: &Node,
    ) -> Result<Expr, Diagnostic> {
        let text = concat::parts(&mut self.values, text)?;
        let part = concat::parts(&mut self.values, part)?;
        match (function, &text[..], &part[..]) {
            // Elastic documents that no text contains the empty one.
            (Function::StringContains, _, [Part::Literal(sought)]) if sought.is_empty() => {
                Ok(Expr::truth(false))
            }
            (_, [_, _, ..], [Part::Literal(sought)]) => {
                let star = |at_end| (function != at_end).then_some(Piece::AnyText);
                let (before, after) = (star(Function::StartsWith), star(Function::EndsWith));
                let mut wildcard =
                    Vec::from_iter(before.into_iter().chain(searches::letters(sought)));
                wildcard.extend(after);
                concat::fits(&text, &wildcard, case, self.span)
            }
            (Function::StartsWith, ..) => {
                concat::has_affix(&text, &part, End::Start, case, self.span)
            }
            (Function::EndsWith, ..) => {
                concat::has_affix(&text, &part, End::Finish, case, self.span)
            }
            (_, [text], [part]) => {
                let is_filled = part.expr().binary(Operator::NotEqual, Expr::text(""));
                let found = Expr::call("contains", [text.in_case(case), part.in_case(case)]);
                Ok(Expr::all(
                    part.literal().is_none().then_some(is_filled).into_iter().chain([found]),
                ))
            }
            _ => Err(concat::misplaced(self.span)),
        }
    }
}

fn network(member: &Node) -> Result<&str, Diagnostic> {
    let text = literal(member)?.trim();
    if text.parse::<ipnet::IpNet>().is_err() && text.parse::<std::net::IpAddr>().is_err() {
        let help = r#"write one as in "10.0.0.0/8" or "fe80::/10""#;
        return Err(Diagnostic::error(member.span, "this is not a network", help));
    }
    Ok(text)
}
