// rustc reports this itself, and the macro adds nothing.
cep_runtime::cep! {
    event Login { status: str, at: timestamp }
    pattern Failure on Login {
        time at;
        begin a where status == 'fail';
    }
}

fn main() {
    let _ = cep_runtime::Matcher::<Failure>::new();
}
