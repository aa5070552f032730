struct Meta {
    sender: String,
}

struct Login {
    user: u64,
    tries: u32,
    port: Option<u16>,
    ok: bool,
    meta: Meta,
    at: i64,
}

impl Login {
    fn host(&self) -> &str {
        "home"
    }
}

cep_runtime::cep! {
    event Attempt = Login {
        usr: u64,
        tries: u64,
        port: u16,
        ok: bool?,
        sender: str = meta.snder,
        host: str,
        site: str = site(),
        at: i64,
    }

    pattern Twice on Attempt {
        key usr;
        time at;
        begin one where tries > 1 && port == 22 && ok == true;
        next two where tries > one.tries && sender == host && site == "";
        emit { usr, tries };
    }
}

fn main() {}
