fn is_admin(user: u32) -> bool {
    user == 0
}

fn near(_: f64, _: f64) -> bool {
    true
}

fn lower(text: &str) -> String {
    text.to_lowercase()
}

fn is_known(_: String) -> bool {
    true
}

fn is_fixed(_: &'static str) -> bool {
    true
}

cep_runtime::cep! {
    event Login { user: u64, name: str, x: f64, at: i64 }

    extern fn is_admin(u64) -> bool = is_admin;
    extern fn near(f64) -> bool = near;
    extern fn lower(str) -> str = lower;
    extern fn is_known(str) -> bool = is_known;
    extern fn is_fixed(str) -> bool = is_fixed;

    pattern Odd on Login {
        time at;
        begin one where is_admin(user) && near(x) && is_known(lower(name));
        next two where is_admin(user) && is_fixed(name);
    }
}

fn main() {}
