cep_runtime::cep! {
    enum Way = Sdie { Buy, Sell }
    event Order { way: Way, at: i64 }
    pattern Orders on Order { time at; begin order where way == Way::Buy; emit { way }; }

    event Attempt = Lgoin { user: u64, name: str, at: i64 }
    extern fn is_admin(u64) -> bool = is_amdin;
    pattern Admins on Attempt { key name; time at; begin one where is_admin(user); }
}

struct Login {
    user: u64,
    name: String,
    at: i64,
}

enum Side {
    Buy,
    Sell,
}

fn is_admin(user: u64) -> bool {
    user == 0
}

fn main() {}
