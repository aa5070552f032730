//! Tokens for SASL's OAUTHBEARER, which both of the runner's clients ask for.

use std::error::Error;
use std::sync::Arc;

use rdkafka::client::OAuthToken;

use super::BoxError;

type Source = dyn Fn(Option<&str>) -> Result<OAuthToken, BoxError> + Send + Sync;

#[derive(Clone, Default)]
pub(super) struct Tokens(pub(super) Option<Arc<Source>>);

impl Tokens {
    pub(super) fn next(&self, setting: Option<&str>) -> Result<OAuthToken, Box<dyn Error>> {
        let source = self.0.as_ref().ok_or("the runner has no `oauth_tokens`")?;
        source(setting).map_err(|why| why as _)
    }
}
