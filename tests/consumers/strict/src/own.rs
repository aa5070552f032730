//! Types and functions that the patterns use.

use std::time::SystemTime;

/// The side of a trade.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// A purchase.
    Buy,
    /// A sale.
    Sell,
}

/// A trade.
#[derive(Debug)]
pub struct Trade {
    /// What was traded.
    pub symbol: Box<str>,
    /// Which way.
    pub side: Side,
    /// The price and the quantity.
    pub lot: (f64, u64),
    /// Where, if that is known.
    pub venue: Option<String>,
    /// When.
    pub at: SystemTime,
}

/// What a market sends.
#[derive(Debug)]
pub enum Message {
    /// A trade.
    Trade(Trade),
    /// A pause in trading.
    Halt {
        /// Its length.
        minutes: u8,
    },
    /// A sign of life.
    Heartbeat,
}

pub(crate) fn is_round(quantity: u64, side: Side) -> bool {
    quantity.is_multiple_of(100) && side == Side::Buy
}
