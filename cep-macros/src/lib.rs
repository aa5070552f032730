//! The procedural macros behind `cep!` and `include_cep!`. Use them through `cep-runtime`.

use proc_macro::TokenStream;

#[doc(hidden)]
#[proc_macro]
pub fn expand(input: TokenStream) -> TokenStream {
    cep_dsl::internal::expand_macro(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn expand_checked(input: TokenStream) -> TokenStream {
    cep_dsl::internal::expand_checked_file(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn expand_tests(input: TokenStream) -> TokenStream {
    cep_dsl::internal::expand_tests(input.into()).into()
}
