//! Patterns among items that have the names of Rust's own.

macro_rules! shadow {
    (types $($type:ident)*; values $($value:ident)*; modules $($module:ident)*; macros $($macro:ident)*) => {
        $(#[allow(dead_code, non_camel_case_types)] enum $type {})*
        $(#[allow(dead_code)] struct $value;)*
        $(mod $module {})*
        $(#[allow(unused_macros)] macro_rules! $macro { (never) => {}; })*
    };
}

shadow! {
    types Option Result String Vec Box Default Clone Copy Debug PartialEq Eq PartialOrd Ord Hash From
        Into AsRef Iterator IntoIterator Sized Send Sync Fn FnMut Drop Timestamp TimeDelta Pattern
        bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64;
    values Some None Ok Err;
    modules core std alloc cep_runtime;
    macros matches unreachable panic assert write concat stringify vec
}

patterns::cep! {
    /// How a login ended.
    pub enum Outcome {
        /// The user got in.
        Granted,
        Denied,
    }

    // Neither this event nor its enum has docs, and both are public only through `Takeover`.
    enum Device { Phone, Laptop }
    event Login {
        user: u64,
        ip: str,
        outcome: Outcome,
        device: Device?,
        score: f32,
        grade: char,
        at: timestamp,
    }

    /// Several failures in a row, then a success from another address.
    pub pattern Takeover on Login {
        /// An address that raises no alert.
        param trusted: str = "10.0.0.1";
        param least: u8? = none;
        param usual: Device = Device::Laptop;
        param patience: duration = 1m;
        let failed = outcome == Outcome::Denied;
        key user, grade;
        time at;
        ties by ip;
        out_of_order 5s;
        within 10m;
        skip past_last;
        allow quadratic_cost;

        /// The failures.
        begin fails{3,} consecutive gap 30s where failed && score >= (min(fails.score) ?? 0);
        next pause? where grade in ['x', 'y'] && ip > (max(fails.ip) ?? "");
        next success
            where !failed
                && ip != last(fails.ip)
                && ip != trusted
                && device != usual
                && count(fails) > (least ?? 0)
                && at - prev(at) < patience;

        /// What to tell the user.
        emit Alert {
            /// Whose account it is.
            user,
            tries: count(fails),
            from: success.ip,
            device,
            mean: avg(fails.score),
            share: user * user / count(fails),
            paused: pause.ip,
        };
    }

    /// What happens to an order.
    #[derive(Eq, Hash)]
    pub event Order {
        /// It was placed.
        Placed {
            /// Its number.
            id: u32,
            at: i64,
            gift: bool,
        },
        Paid { id: u32, at: i64 },
    }

    pub pattern Unpaid on Order {
        key id;
        time at in seconds;
        begin placed: Placed where !gift;
        not_followed_by paid: Paid within 15m;
    }

    pub pattern Settled on Order {
        param window: duration = 1h;
        /// How long a gift may wait.
        param grace: duration = 5m;
        time at;
        within window;
        unless is Placed && gift;
        allow overlapping_matches, quadratic_cost;
        begin all_of (
            placed: Placed+ gap grace where !(id in placed.id);
            any_of ( paid: Paid; other; );
        );
        having distinct(placed.id) > if paid is Paid { 1 } else { 2 } && seconds(grace) > 1;
        emit { gifts: sum(if placed.gift { 1 } else { 0 }), ids: distinct(placed.id % 2) };
    }

    enum Side = crate::own::Side { Buy, Sell }
    event Market = crate::own::Message {
        Trade(Trade) {
            symbol: str,
            side: Side,
            price: f64 = lot.0,
            quantity: u64 = lot.1,
            venue: str?,
            at: timestamp,
        },
        Halt { minutes: u8 },
    }
    extern fn is_round(u64, Side) -> bool = crate::own::is_round;

    pub pattern Halted on Market {
        processing_time;
        within 1h;
        allow quadratic_cost;
        begin (
            begin trades: Trade where is_round(quantity, side) && starts_with(symbol, "A");
        ){2};
        followed_by halt: Halt where minutes as f64 > abs(first(trades.price)) / 100;
        emit { side: last(trades.side), venue: last(trades.venue), volume: sum(trades.quantity) };
    }

    pub event Fill { side: Side, symbol: str }

    table barred: set<str>;
    pub pattern Barred on Login {
        key user, grade;
        time at;
        begin login where ip in barred || ip like "10.*";
    }
    pattern Repeated on Alert {
        key user;
        within 1h;
        begin alerts{2} where device == Device::Phone;
    }
    pattern Large on Market {
        processing_time;
        begin trade: Trade where price > 1e6 && side == Side::Sell;
    }

    /// Rules on two events.
    pub ruleset Shop { Takeover, Barred, Repeated, Unpaid }

    ruleset Exchange { Halted, Large }

    test a_barred_address for Barred {
        set barred = ["a"];
        given Login { user: 1, ip: "a", outcome: Granted, score: 1.5, grade: 'x', at: 1s };
        expect match;
        advance 1m;
        finish;
    }

    // Nothing uses these.
    event Spare { a: bool, b: bool, c: bool, d: bool, spare_at: u64 }
    pattern Unused on Spare {
        param on: bool = true;
        time spare_at;
        begin spare where a && on;
        emit { a, b, c, d };
    }
}
