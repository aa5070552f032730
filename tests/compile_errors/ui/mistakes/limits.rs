// Derived from mistakes/limits.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E {
    a: u8, b: u8, c: u8, d: u8, e: u8, f: u8, g: u8, h: u8, i: u8, j: u8, k: u8, l: u8, m: u8,
}

event Far = a::b::c::d::e::f::g::h::i::j::k::l::m::n::o::p::q::r::s::t::u::v::w::x::Far {}

pattern Key on E { key a, b, c, d, e, f, g, h, i, j, k, l, m; time a; begin s; }

pattern Groups on E {
    time a;
    begin (begin (begin (begin (begin (begin (begin (begin (begin (
    begin (begin (begin (begin (begin (begin (begin (begin (
    begin s;
    );););););););););););););););););
}

pattern Sum on E {
    time a;
    begin s where a
        + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a
        + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a
        + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a
        + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a
        + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a + a
        > 0;
}
}
fn main() {}
