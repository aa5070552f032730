//! The nodes of conditions and values.

use cep_dsl::internal::{Diagnostic, Span};

use super::{Pair, Parser, Rule, literals, mistakes, span};
use crate::eql::functions::Callee;
use crate::eql::syntax::{Case, Lookup, Node, Term};
use crate::output::expr::Operator;

/// Each later pass follows the nodes on its stack.
const MOST_HEIGHT: usize = 64;

fn node(term: Term, span: Span) -> Result<Node, Diagnostic> {
    let height = 1 + term.operands().iter().map(|it| it.height).max().unwrap_or(0);
    if height > MOST_HEIGHT {
        let message = format!("operators are nested deeper than the limit of {MOST_HEIGHT}");
        return Err(Diagnostic::error(span, message, "simplify the condition"));
    }
    Ok(Node { term, span, remarks: Vec::new(), height })
}

fn operator(symbol: &str) -> Operator {
    match symbol {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        "%" => Operator::Remainder,
        "<" => Operator::Less,
        "<=" => Operator::LessOrEqual,
        ">" => Operator::Greater,
        ">=" => Operator::GreaterOrEqual,
        _ => Operator::Equal,
    }
}

impl Parser<'_> {
    /// With the comments before it and beside it.
    pub(super) fn remarked(&mut self, pair: Pair<'_>) -> Result<Node, Diagnostic> {
        let before = self.remarks.before(span(&pair).start);
        let mut node = self.node(pair)?;
        node.remarks.splice(..0, before);
        node.remarks.extend(self.remarks.up_to_line_end(node.span.end));
        Ok(node)
    }

    pub(super) fn node(&mut self, mut pair: Pair<'_>) -> Result<Node, Diagnostic> {
        // A level of precedence without an operator is its only part.
        while pair.as_rule() != Rule::field && pair.clone().into_inner().len() == 1 {
            pair = super::last(pair);
        }
        let place = span(&pair);
        match pair.as_rule() {
            Rule::condition => self.chain(pair, Term::Or),
            Rule::conjunction => self.chain(pair, Term::And),
            Rule::negation | Rule::operand => self.prefixed(pair),
            Rule::test => self.test(pair),
            Rule::sum | Rule::product => self.arithmetic(pair),
            Rule::group => {
                let inner = pair.into_inner().nth(1).expect("it has a condition");
                Ok(Node { span: place, ..self.node(inner)? })
            }
            Rule::call => self.call(pair),
            Rule::lineage => Err(mistakes::lineage(pair)),
            Rule::field => node(literals::field(pair), place),
            Rule::string => node(Term::Text(literals::string(&pair)?), place),
            Rule::number => node(literals::number(&pair)?, place),
            Rule::kw_null => node(Term::Null, place),
            truth => node(Term::Bool(truth == Rule::kw_true), place),
        }
    }

    fn chain(&mut self, pair: Pair<'_>, join: fn(Vec<Node>) -> Term) -> Result<Node, Diagnostic> {
        let terms = pair.into_inner().step_by(2).map(|term| self.remarked(term));
        let terms: Vec<Node> = terms.collect::<Result<_, _>>()?;
        let place = terms[0].span.to(terms[terms.len() - 1].span);
        node(join(terms), place)
    }

    fn prefixed(&mut self, pair: Pair<'_>) -> Result<Node, Diagnostic> {
        let mut parts = pair.into_inner().rev();
        let operand = self.node(parts.next().expect("it has an operand"))?;
        parts.try_fold(operand, |operand, prefix| {
            let place = span(&prefix).to(operand.span);
            let term = match (prefix.as_str(), &operand.term) {
                ("+", _) => operand.term,
                ("-", Term::Integer(value)) => Term::Integer(-value),
                ("-", Term::Float(value)) => Term::Float(-value),
                ("-", _) => Term::Negate(operand.into()),
                _ => Term::Not(operand.into()),
            };
            node(term, place)
        })
    }

    fn arithmetic(&mut self, pair: Pair<'_>) -> Result<Node, Diagnostic> {
        let mut parts = pair.into_inner();
        let mut left = self.node(parts.next().expect("it has an operand"))?;
        while let Some((symbol, right)) = parts.next().zip(parts.next()) {
            let right = self.node(right)?;
            let place = left.span.to(right.span);
            left = node(Term::Arithmetic(operator(symbol.as_str()), [left, right].into()), place)?;
        }
        Ok(left)
    }

    fn test(&mut self, pair: Pair<'_>) -> Result<Node, Diagnostic> {
        let mut parts = pair.into_inner();
        let subject = self.node(parts.next().expect("it has a subject"))?;
        let (right, word) = parts.next_back().zip(parts.next_back()).expect("it has an operator");
        let is_negated = word.as_str() == "!=" || parts.next().is_some();
        let test = if word.as_rule() == Rule::comparison {
            let right = self.node(right)?;
            let place = subject.span.to(right.span);
            node(Term::Compare(operator(word.as_str()), [subject, right].into()), place)?
        } else {
            let lookup = match word.as_str().trim_end_matches('~') {
                "in" => Lookup::In,
                "regex" => Lookup::Regex,
                _ => Lookup::Wildcard,
            };
            let (place, case) = (subject.span.to(span(&right)), Case::of(word.as_str()));
            let members = match right.as_rule() {
                Rule::string => vec![self.node(right)?],
                _ => self.members(right, Self::remarked)?,
            };
            if members.is_empty() {
                return Err(Diagnostic::error(place, "the list is empty", "give it a value"));
            }
            node(Term::Lookup { lookup, case, subject: subject.into(), members }, place)?
        };
        let place = test.span;
        if is_negated { node(Term::Not(test.into()), place) } else { Ok(test) }
    }

    fn members(
        &mut self,
        pair: Pair<'_>,
        read: fn(&mut Self, Pair<'_>) -> Result<Node, Diagnostic>,
    ) -> Result<Vec<Node>, Diagnostic> {
        let members = pair.into_inner().filter(|it| it.as_rule() == Rule::condition);
        members.map(|member| read(self, member)).collect()
    }

    fn call(&mut self, pair: Pair<'_>) -> Result<Node, Diagnostic> {
        let (place, mut parts) = (span(&pair), pair.into_inner());
        let (name, list) = parts.next().zip(parts.next()).expect("a call has both");
        let count = list.clone().into_inner().filter(|it| it.as_rule() == Rule::condition).count();
        let case = Case::of(name.as_str());
        let term = match Callee::find(name.as_str().trim_end_matches('~'), count, span(&name))? {
            Callee::Function(function) => {
                Term::Call { function, case, arguments: self.members(list, Self::node)? }
            }
            Callee::Arithmetic(operator) => {
                let sides = self.members(list, Self::node)?.try_into();
                Term::Arithmetic(operator, sides.ok().expect("the arguments were counted"))
            }
            Callee::Lookup(lookup) => {
                let mut members = self.members(list, Self::remarked)?;
                Term::Lookup { lookup, case, subject: members.remove(0).into(), members }
            }
        };
        node(term, place)
    }
}
