//! The pattern that the tests run, and its messages.

use cep_connect::kafka::rdkafka::Message;
use cep_connect::kafka::rdkafka::message::BorrowedMessage;
use cep_connect::kafka::{BoxError, Decoder};
use cep_runtime::cep;

cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    pub event Order { id: i32, paid: bool, at: i64, offset: i64 }

    pub pattern Paid on Order {
        key id;
        time at in seconds;
        within 100s;
        param least_id: i32 = 0;
        begin created where !paid && id >= least_id;
        followed_by payment where paid;
    }

    pub pattern Unpaid on Order {
        key id;
        time at in seconds;
        within 3s;
        begin created where !paid;
        not_followed_by payment where paid;
    }

    pub pattern PaidSoon on Order {
        key id;
        processing_time;
        within 1s;
        begin created where !paid;
        followed_by payment where paid;
    }

    pub pattern Any on Order { key id; time at in seconds; begin order; }
}

pub fn created(id: i32, at: i64) -> (i32, String) {
    (id, format!("[{id}, false, {at}]"))
}

pub fn paid(id: i32, at: i64) -> (i32, String) {
    (id, format!("[{id}, true, {at}]"))
}

/// `null` is a message for someone else.
pub struct Orders;

impl Decoder for Orders {
    type Event = Order;

    fn decode(&mut self, message: &BorrowedMessage<'_>) -> Result<Option<Order>, BoxError> {
        let fields: Option<_> = serde_json::from_slice(message.payload().unwrap_or_default())?;
        Ok(fields.map(|(id, paid, at)| Order { id, paid, at, offset: message.offset() }))
    }

    fn offset(order: &Order) -> i64 {
        order.offset
    }
}
