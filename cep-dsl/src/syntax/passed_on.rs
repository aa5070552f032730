//! Paths and attributes, which go to Rust as they are. What would not parse there is refused here,
//! so that it cannot break the generated code around it.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser as _};
use syn::{Token, bracketed};

use super::{Pair, Parser, Rule, child};
use crate::diagnostic::Reported;
use crate::limits;
use crate::span::Span;

impl Parser<'_> {
    pub(super) fn rust_path(&mut self, pair: &Pair<'_>) -> Result<Span, Reported> {
        let span = self.span(pair);
        // syn recurses on the types among generic arguments.
        if let Some(&extra) = self.tokens.within(span).get(limits::PATH_TOKENS) {
            let message =
                format!("this path is longer than the limit of {} tokens", limits::PATH_TOKENS);
            return Err(self.diagnostics.error(
                extra,
                message,
                "give it a short name in Rust, with `use` or `type`",
            ));
        }
        let help = "write it as in `crate::events::Login`; a keyword in it takes `r#`";
        self.check_rust(span, |input| input.parse::<syn::Path>().map(drop), "path", help)
    }

    pub(super) fn rust_function(&mut self, pair: &Pair<'_>) -> Result<Span, Reported> {
        let span = self.rust_path(pair)?;
        let help = "put `::` before its generic arguments, as in `parse::<u64>`";
        self.check_rust(
            span,
            |input| input.parse::<syn::ExprPath>().map(drop),
            "path to a function",
            help,
        )
    }

    pub(super) fn rust_visibility(&mut self, pair: &Pair<'_>) -> Result<Span, Reported> {
        let help = "write `pub`, `pub(crate)`, `pub(super)` or `pub(in crate::module)`";
        let parser = |input: ParseStream<'_>| input.parse::<syn::Visibility>().map(drop);
        self.check_rust(self.span(pair), parser, "visibility", help)
    }

    pub(super) fn rust_attribute(&mut self, pair: &Pair<'_>) -> Result<Span, Reported> {
        let span = self.span(pair);
        if child(pair, Rule::doc).is_some() {
            return Ok(span);
        }
        self.check_rust(
            span,
            attribute,
            "attribute",
            "write it as in `#[derive(Clone)]` or `#[doc = \"text\"]`",
        )
    }

    fn check_rust(
        &mut self,
        span: Span,
        parser: fn(ParseStream<'_>) -> syn::Result<()>,
        what: &str,
        help: &str,
    ) -> Result<Span, Reported> {
        self.tokens.flaw_within(span).map_or(Ok(()), Err)?;
        // Only a macro's own expansion can make the one token `$crate`.
        match parser.parse_str(&self.text[span.range()].replace("$crate", "crate")) {
            Ok(()) => Ok(span),
            Err(_) => Err(self.diagnostics.error(span, format!("this is not a Rust {what}"), help)),
        }
    }
}

/// Unlike syn's own parser, this takes only a literal or a macro call after `=`, and never recurses.
fn attribute(input: ParseStream<'_>) -> syn::Result<()> {
    let inside;
    input.parse::<Token![#]>()?;
    bracketed!(inside in input);
    inside.call(syn::Path::parse_mod_style)?;
    if inside.parse::<Option<Token![=]>>()?.is_some() {
        if inside.peek(syn::Lit) {
            return inside.parse::<syn::Lit>().map(drop);
        }
        return inside.parse::<syn::Macro>().map(drop);
    }
    match &Vec::from_iter(inside.parse::<TokenStream>()?)[..] {
        [] | [TokenTree::Group(_)] => Ok(()),
        _ => Err(inside.error("expected one list")),
    }
}
