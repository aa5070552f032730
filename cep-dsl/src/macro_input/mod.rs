//! The front end for `cep!`: tokens in, tokens out, and diagnostics at the user's own spans.

mod flatten;
mod stubs;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::compile::{Compiled, compile};
use crate::diagnostic::Diagnostic;
use crate::generate::{Origin, Peers, generate, generate_tests};
use flatten::Flattened;

/// Expands `[path to the runtime] items`.
pub fn expand_macro(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let runtime = contents(input.next());
    let mut source = Flattened::default();
    source.append(input.collect());
    expand(&source, &runtime, &Peers::NONE, true)
}

/// Expands `[path to the runtime] { items } { items of other files } [patterns that sets list]`. build.rs has
/// given the warnings already.
pub fn expand_checked_file(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let runtime = contents(input.next());
    let mut source = Flattened::default();
    source.append(contents(input.next()));
    let imported_from = source.text.len();
    source.append(contents(input.next()));
    let name = |tree: TokenTree| Some(syn::parse2::<syn::LitStr>(tree.into()).ok()?.value());
    let listed = contents(input.next()).into_iter().filter_map(name).collect();
    expand(&source, &runtime, &Peers { imported_from, listed }, false)
}

/// Expands `[path to the runtime] [number of a test] { items } { items that are defined elsewhere }`, which an
/// earlier expansion has cut from a text without mistakes.
pub fn expand_tests(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let (runtime, number) = (contents(input.next()), contents(input.next()));
    let mut source = Flattened::default();
    source.append(contents(input.next()));
    let imported_from = source.text.len();
    source.append(contents(input.next()));
    match compile(&source.text) {
        Compiled { program: Some(program), .. } => {
            generate_tests(program, (&source, imported_from), &runtime, (&number, explainer()))
        }
        Compiled { diagnostics, .. } => diagnostics.iter().map(|it| error(it, &source)).collect(),
    }
}

/// The name that cep-dynamic has in the crate that is being compiled, if it is a dependency. Rust has no
/// way to ask that, but a macro runs inside rustc, which is given each as `--extern name=path`.
fn explainer() -> Option<Ident> {
    std::env::args_os().find_map(|argument| {
        let (name, path) = argument.to_str()?.split_once('=')?;
        let file = std::path::Path::new(path).file_name()?.to_str()?;
        file.starts_with("libcep_dynamic-").then(|| syn::parse_str(name).ok())?
    })
}

fn contents(tree: Option<TokenTree>) -> TokenStream {
    match tree {
        Some(TokenTree::Group(group)) => group.stream(),
        _ => TokenStream::new(),
    }
}

fn expand(source: &Flattened, runtime: &TokenStream, peers: &Peers, warns: bool) -> TokenStream {
    match compile(&source.text) {
        Compiled { program: Some(program), diagnostics: warnings } => {
            let mut code = generate(&program, source, runtime, peers);
            code.extend(
                warnings.iter().filter(|_| warns).map(|diagnostic| warning(diagnostic, source)),
            );
            code
        }
        Compiled { program: None, diagnostics: errors } => stubs::with_errors(
            source,
            errors.iter().map(|diagnostic| error(diagnostic, source)).collect(),
        ),
    }
}

fn full_text(diagnostic: &Diagnostic) -> String {
    let note = diagnostic.note().map(|note| format!("\nnote: {note}")).unwrap_or_default();
    format!("{}\nhelp: {}{note}", diagnostic.message, diagnostic.help)
}

fn error(diagnostic: &Diagnostic, source: &Flattened) -> TokenStream {
    // Spans cannot be joined on stable Rust, but an error can be laid over two.
    let ends = source.end_spans(diagnostic.span).map(|span| Ident::new("end", span));
    syn::Error::new_spanned(quote!(#(#ends)*), full_text(diagnostic)).into_compile_error()
}

/// A macro has no way to warn but to use something deprecated.
fn warning(diagnostic: &Diagnostic, source: &Flattened) -> TokenStream {
    let (name, note) =
        (diagnostic.warning.map_or("warning", |warning| warning.name()), full_text(diagnostic));
    let (declared, used) =
        (Ident::new(name, Span::call_site()), Ident::new(name, source.span(diagnostic.span)));
    quote! {
        const _: () = {
            #[deprecated(note = #note)]
            #[allow(non_upper_case_globals)]
            const #declared: () = ();
            #used
        };
    }
}
