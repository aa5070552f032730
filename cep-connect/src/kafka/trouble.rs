//! What an error of the client means for the run.

use rdkafka::error::{KafkaError, RDKafkaErrorCode as Code};

use super::Error;

/// librdkafka gives these the code of a wrong password, so only its words tell them apart.
const PASSING_SASL_FAILURES: [&str; 4] = [
    "handshake failed: Local: Broker transport failure",
    "handshake failed: Local: Timed out",
    "handshake failed: Local: SSL error",
    "Failed to acquire SASL OAUTHBEARER token",
];

pub(super) enum Trouble {
    /// The client gets over it by itself, and misses no message.
    Passing(KafkaError),
    /// The client has stopped reading a partition that lacks the offset asked for. It does not say which.
    OutOfRange(KafkaError),
    Fatal(Error),
}

impl Trouble {
    /// The client would pass over a batch that it cannot unpack, for one, so whatever is not listed is fatal.
    pub(super) fn of(error: KafkaError, reason: String) -> Self {
        let KafkaError::MessageConsumption(code) = error else {
            return Self::Fatal(Error::Kafka(error));
        };
        match code {
            Code::AllBrokersDown
            | Code::BrokerNotAvailable
            | Code::BrokerTransportFailure
            | Code::CoordinatorLoadInProgress
            | Code::CoordinatorNotAvailable
            | Code::IllegalGeneration
            | Code::LeaderNotAvailable
            | Code::NetworkException
            | Code::NotCoordinator
            | Code::NotLeaderForPartition
            | Code::OperationTimedOut
            | Code::PollExceeded
            | Code::RebalanceInProgress
            | Code::RequestTimedOut
            | Code::Resolve
            | Code::UnknownMemberId
            | Code::WaitingForCoordinator => Self::Passing(error),
            Code::Authentication if PASSING_SASL_FAILURES.iter().any(|it| reason.contains(it)) => {
                Self::Passing(error)
            }
            Code::Authentication => Self::Fatal(Error::Authentication(reason)),
            Code::AutoOffsetReset if !reason.contains("log truncation") => Self::OutOfRange(error),
            _ => Self::Fatal(Error::Kafka(error)),
        }
    }
}
