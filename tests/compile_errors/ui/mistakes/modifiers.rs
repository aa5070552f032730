// Derived from mistakes/modifiers.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: i64, at: timestamp }

pattern Counts on E {
    time at;
    begin zero{0};
    next reversed{5,2};
    next huge{65536};
    next fraction{1.5};
    next timed{3s};
}

pattern Limits on E {
    time at;
    begin first within 1s;
    next looping+ within 1s;
    next single starts_within 1s;
    next instant within 0s;
    next unitless within 10;
}

pattern Repeats on E {
    time at;
    begin a consecutive;
    next b combinations;
    next c? greedy;
    next d gap 1s;
    next e until n > 0;
    next f+ greedy combinations;
    next g+ combinations consecutive;
    next h+ greedy greedy;
}

pattern Negations on E {
    time at;
    begin a;
    not_next b{2};
    not_next c within 1s;
    not_followed_by d optional;
    not_followed_by e until n > 0;
    next f;
}

pattern Groups on E {
    time at;
    begin (begin a; next b;)+ greedy;
    next (begin c;) within 1s;
    next (begin d;){2} gap 1s;
    next (begin e;) where n > 0;
}
}
fn main() {}
