// A mistake in what another macro passes on is reported where the user wrote it.
macro_rules! streak {
    ($name:ident, $count:literal, $condition:expr) => {
        cep_runtime::cep! {
            event Tick { n: i64 }
            pattern $name on Tick { time n; begin a{$count} consecutive where $condition; }
        }
    };
}

mod first {
    streak!(Rising, 70000, n > 0);
}

fn main() {
    streak!(Falling, 3, nn < 0 || n > 9);
    let _ = cep_runtime::Matcher::<Falling>::new();
    let _ = cep_runtime::Matcher::<first::Rising>::new();
}
