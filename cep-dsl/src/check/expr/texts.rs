//! `like`, `ilike`, `matches` and `in cidr`, and the warnings of texts that seem meant otherwise.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Typer;
use super::typed::Typed;
use crate::check::regexes;
use crate::diagnostic::{Reported, Warning, all};
use crate::limits;
use crate::model::{ExprKind, Networks, Quantifier, Scalar, Search, Value};
use crate::span::Span;
use crate::syntax::ast::{self, Literal};
use crate::vocabulary::{Name, SearchKind};

/// An address as the runtime's one number.
pub fn address_bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().to_bits(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

/// The ranges of a network. All of IPv4 lies inside IPv6 as numbers, but `::/0` does not mean it.
fn ranges(network: IpNet) -> Vec<(u128, u128)> {
    let (first, last) = (address_bits(network.network()), address_bits(network.broadcast()));
    let (before, after) = (address_bits([0; 4].into()) - 1, address_bits([255; 4].into()) + 1);
    if first <= before && after - 1 <= last {
        Vec::from_iter([(first, before), (after, last)].into_iter().filter(|it| it.0 <= it.1))
    } else {
        vec![(first, last)]
    }
}

/// Whether the escapes of a text seem to be the backslashes of a Windows path, as in "\net.exe".
fn seems_path(text: &str) -> bool {
    let is_escape = |letter| matches!(letter, '\n' | '\t' | '\r' | '\0');
    let mut escapes = text.match_indices(is_escape).map(|(at, _)| (&text[..at], &text[at + 1..]));
    let Some((before, after)) = escapes.find(|(before, after)| {
        after.starts_with(char::is_alphanumeric) && !before.ends_with(char::is_whitespace)
    }) else {
        return false;
    };
    let is_extension = |it: &str| {
        (2..=4).contains(&it.len()) && it.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let has_extension =
        after.trim_end_matches('*').rsplit_once('.').is_some_and(|(_, it)| is_extension(it));
    has_extension
        || text.contains('\\')
        || before.ends_with('*')
        || (before.len() == 2 && before.ends_with(':'))
}

impl Typer<'_, '_> {
    pub(super) fn warn_if_path(&mut self, text: &str, span: Span) {
        if seems_path(text) {
            let message = "this looks like a path, but a backslash in plain quotes starts an escape such as `\\n`";
            self.warn(
                Warning::EscapedPath,
                span,
                message,
                r#"write it as raw text, as in r"\net.exe""#,
            );
        }
    }

    /// For one side of `==`, `!=` or `in`.
    pub(super) fn warn_if_wildcard(&mut self, side: &Typed, span: Span) {
        if let ExprKind::Literal(Value::Text(text)) = &side.expr.kind
            && (text.starts_with('*') || text.ends_with('*') || text.contains("*."))
            && text.contains(char::is_alphanumeric)
        {
            self.warn(
                Warning::LiteralWildcard,
                span,
                "this compares with `*` as a character",
                "for a wildcard, use `like` or `ilike`",
            );
        }
    }

    /// A text literal where an address is wanted.
    pub(super) fn address(&mut self, text: &str, span: Span) -> Result<Typed, Reported> {
        let address = text.parse().map_err(|_| {
            let help = if text.contains(['/', '*']) {
                r#"for a network, write `x in cidr["10.0.0.0/8"]`"#
            } else {
                r#"write one as in "10.0.0.1" or "fe80::1""#
            };
            self.error(span, "this is not an IP address", help)
        })?;
        Ok(Typed::new(
            ExprKind::Literal(Value::Int(address_bits(address) as i128)),
            Scalar::Address.plain(),
        ))
    }

    /// Tests a value, or each element of a list until one passes.
    pub(super) fn for_any(
        &mut self,
        value: &ast::Expr,
        test: impl FnOnce(&mut Self, Typed) -> Result<ExprKind, Reported>,
    ) -> Result<Typed, Reported> {
        let typed = self.check_value_or_list(value)?;
        if !typed.expr.ty.is_list {
            return test(self, typed).map(Typed::condition);
        }
        let list = self.require_list(typed, value.span)?;
        self.quantified(Quantifier::Any, list, None, |typer, element| {
            Ok(Typed::condition(test(typer, element)?).expr)
        })
    }

    fn literal_texts(
        &mut self,
        members: Vec<&ast::Expr>,
        what: &str,
    ) -> Result<Vec<(String, Span)>, Reported> {
        all(members.into_iter().map(|member| match &self.written(member).kind {
            ast::ExprKind::Literal(Literal::Text(text)) => Ok((text.clone(), member.span)),
            other => {
                let explained = if let ast::ExprKind::Name(name) = other { self.cx.explained(name) } else { None };
                let help = "write it in quotes or as a `const`; for what changes, use a `table`, or `contains` and a `param`";
                Err(explained.unwrap_or_else(|| self.error(member.span, format!("{what} has to be known when the pattern is compiled"), help)))
            }
        }))
    }

    pub(super) fn search(
        &mut self,
        kind: SearchKind,
        value: &ast::Expr,
        written: &ast::Expr,
    ) -> Result<Typed, Reported> {
        let members = self.written_list(written).unwrap_or(vec![written]);
        let texts = self.literal_texts(
            members,
            if kind == SearchKind::Matches { "a regular expression" } else { "a wildcard" },
        )?;
        if kind == SearchKind::Matches {
            let trees = all(texts
                .iter()
                .map(|(text, span)| regexes::parse(text, *span, self.cx.diagnostics)))?;
            if trees.iter().map(regexes::size).fold(0, u64::saturating_add) > limits::REGEX_SIZE {
                let message = format!(
                    "with its repeats spelled out, this is larger than the limit of {}",
                    limits::REGEX_SIZE
                );
                return Err(self.error(
                    written.span,
                    message,
                    "use `+` in place of a large count, with `len` beside it",
                ));
            }
        }
        texts
            .iter()
            .filter(|_| kind != SearchKind::Matches)
            .for_each(|(text, span)| self.warn_if_path(text, *span));
        let texts = Vec::from_iter(texts.into_iter().map(|(text, _)| text));
        let known = self.searches.find(|it| it.kind == kind && it.texts == texts);
        let id =
            known.unwrap_or_else(|| self.searches.push(Search { kind, texts, span: written.span }));
        self.for_any(value, |typer, typed| {
            Ok(ExprKind::Found(typer.as_text(typed, value, kind.keyword())?.expr.into(), id))
        })
    }

    /// It leaves an optional text optional.
    pub(super) fn as_text(
        &mut self,
        typed: Typed,
        written: &ast::Expr,
        taker: &str,
    ) -> Result<Typed, Reported> {
        let help = match typed.scalar() {
            scalar if scalar.is_text() => return Ok(typed.converted(Scalar::Cased)),
            Scalar::Address => r#"test an address as in `x in cidr["10.0.0.0/8"]`"#,
            other => super::advice::for_mismatch(other, Scalar::Text),
        };
        Err(self.error(
            written.span,
            format!("`{taker}` takes a text, not {}", self.describe(&typed)),
            help,
        ))
    }

    pub(super) fn is_cidr(&self, name: &Name) -> bool {
        name.text == "cidr" && self.table(name).is_none()
    }

    /// A text is read as an address, and is in no network if it is none.
    pub(super) fn in_networks(
        &mut self,
        value: &ast::Expr,
        written: &[ast::Expr],
    ) -> Result<Typed, Reported> {
        let texts = self.literal_texts(self.spliced(written), "a network")?;
        let each = all(texts.iter().map(|(text, span)| {
            let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
            network.map(ranges).map_err(|_| {
                self.error(
                    *span,
                    "this is not a network",
                    r#"write one as in "10.0.0.0/8" or "fe80::/10""#,
                )
            })
        }))?;
        let mut ranges = each.concat();
        ranges.sort_unstable();
        ranges.dedup_by(|later, earlier| {
            let overlaps = later.0 <= earlier.1;
            earlier.1 = if overlaps { earlier.1.max(later.1) } else { earlier.1 };
            overlaps
        });
        let networks =
            Networks { written: texts.into_iter().map(|(text, _)| text).collect(), ranges };
        self.for_any(value, |typer, typed| match typed.scalar() {
            Scalar::Address | Scalar::Text => Ok(ExprKind::InNetworks(typed.expr.into(), networks)),
            _ => Err(typer.error(
                value.span,
                format!("`cidr` takes an `ip` or a `str`, not {}", typer.describe(&typed)),
                "declare the field as `ip`",
            )),
        })
    }
}
