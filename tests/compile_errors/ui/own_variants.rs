struct Opened {
    user: u64,
}

enum Session {
    Open(Opened),
    Click { user: u64, at: i64 },
    Close { user: u64, at: i64 },
}

enum Side {
    Buy,
    Sell,
}

struct Method(u8);

impl Method {
    const GET: Self = Self(0);
}

enum Shape {
    Circle(f64),
}

cep_runtime::cep! {
    event Misspelled = Session { Clik { user: u64, at: i64 } }
    event NoField = Session { Click { target: u64 } }
    event NoInnerField = Session { Open(Opened) { id: u64 } }
    event NotWrapped = Session { Open { user: u64 } }
    event WrongType = Session { Click { user: u32 } }

    // Every variant needs the key and the time, so all must be listed.
    event Unlisted = Session { Click { user: u64, at: i64 }, Close { user: u64, at: i64 } }
    pattern Clicks on Unlisted { key user; time at; begin click: Click; }

    enum Typo = Side { Buy, Sel }
    enum NoEnum = Method { GET }
    enum NotPlain = Shape { Circle }

    // The value may be any variant, and is handed out.
    enum Part = Side { Buy }
    event Order { side: Part, at: i64 }
    pattern Orders on Order { time at; begin order; emit { side }; }
}

fn main() {}
